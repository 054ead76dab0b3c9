# Every option of the chart that is off by default.
image: { tag: "1", pullSecrets: [pull] }
namespaces: [paused-cluster, paused-machine]
namespacedOnly: true
credentialChecks: true
inspectWorkloads: true
readLogsIn: [paused-cluster]
stuckAfter: 1h30m
providers:
  - name: acme
    kinds: [{ group: metal.acme.example, names: [Rack] }]
extraApiGroups: [dns.acme.example]
auth: { audiences: [capi-status], corsOrigins: ["https://portal.example.com"] }
tls: { secretName: serving }
listenHost: "[::]"
service: { type: NodePort, port: 443, annotations: { team: platform } }
ingress: { enabled: true, className: nginx, host: status.example.com, tlsSecretName: public }
httpRoute: { enabled: true, parentRefs: [{ name: gateway }], hostnames: [status.example.com] }
networkPolicy:
  enabled: true
  metricsFrom: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } } }]
  egress: [{ ports: [{ port: 6443 }] }]
clusterMetrics: true
metricsLabels: [team, example.com/cost-center]
serviceMonitor: { enabled: true, labels: { release: monitoring } }
alerts:
  enabled: true
  labels: { release: monitoring }
  runbookUrl: https://runbooks.example.com/{alert}
  rules:
    ClusterAPIChangeStuck:
      for: 20m
      severity: critical
      runbookUrl: https://runbooks.example.com/upgrades
      labels: { page: "true" }
      annotations: { dashboard: "https://grafana.example.com" }
    ClusterAPIProviderUnhealthy: { enabled: false }
dashboard: { enabled: true }
extraArgs: [--max-connections=500]
extraEnv: [{ name: CAPI_STATUS_LOG_FORMAT, value: text }]
podAnnotations: { team: platform }
podLabels: { team: platform }
nodeSelector: { kubernetes.io/os: linux }
tolerations: [{ key: node-role.kubernetes.io/control-plane, effect: NoSchedule }]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - { weight: 1, preference: { matchExpressions: [{ key: stable, operator: Exists }] } }
priorityClassName: system-cluster-critical
