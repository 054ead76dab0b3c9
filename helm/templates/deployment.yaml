{{- $scheme := include "capi-status.scheme" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # The first list of a large fleet can take minutes, and the old replicas serve until it is done.
  progressDeadlineSeconds: 1800
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "capi-status.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "capi-status.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/providers: {{ toYaml .Values.providers | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "capi-status.name" . }}
      # A Service named capi-status would put its own CAPI_STATUS_ variables among our settings.
      enableServiceLinks: false
      # 5 seconds to leave the endpoints, 5 to end open requests, and a margin.
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: capi-status
          {{- with .Values.image }}
          image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            {{- include "capi-status.args" . | nindent 12 }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: {{ $scheme }}
              containerPort: 8080
            # The Service leaves it out, so that no Ingress or load balancer can expose it.
            - name: admin
              containerPort: 8081
          # It answers throughout the first list, so no list is too long for it and no startup probe is needed.
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            timeoutSeconds: 5
            periodSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            timeoutSeconds: 5
            periodSeconds: 5
          {{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
          # Proxies go on sending new connections for a moment after a Pod starts to terminate.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      {{- if or .Values.providers .Values.tls.secretName }}
          volumeMounts:
            {{- if .Values.providers }}
            - { name: providers, mountPath: /etc/capi-status/providers, readOnly: true }
            {{- end }}
            {{- if .Values.tls.secretName }}
            - { name: tls, mountPath: /etc/capi-status/tls, readOnly: true }
            {{- end }}
      volumes:
        {{- if .Values.providers }}
        - name: providers
          configMap:
            name: {{ include "capi-status.name" . }}
        {{- end }}
        {{- with .Values.tls.secretName }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
      {{- end }}
      # No zone constraint: the scheduler would then not spread at all over Nodes that have no zone.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "capi-status.selector" . | nindent 14 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field, $value := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
