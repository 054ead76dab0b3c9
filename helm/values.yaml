# docs/deploying.md and docs/metrics.md explain the choices here.

image:
  # A release's chart names that release's image. From a clone, build the Dockerfile and push it to your own registry.
  repository: capi-status
  # Empty for the chart's appVersion.
  tag: ""
  # Such as sha256:...; it wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

replicas: 2

# Each replica holds all that it watches. docs/performance.md has the sizing rule.
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 1Gi

# Watch clusters only in these namespaces, as one shard of a fleet. Empty for all.
namespaces: []
# Read nothing outside them, with Roles in place of the ClusterRole, as for one tenant.
# Controllers, webhooks and cluster-scoped identities are then not seen.
namespacedOnly: false

# Each of these two grants `get` on Secrets, which RBAC cannot limit to metadata.
# Look up whether the Secrets that a deletion depends on exist.
credentialChecks: false
# Look inside workload clusters, with their kubeconfig Secrets.
inspectWorkloads: false
# The controllers' namespaces in which to read logs, such as [capi-system, capa-system]. Empty reads none.
readLogsIn: []

# How long a blocker may last before it counts as stuck.
stuckAfter: 15m
# Entries to add to the provider table (docs/providers.md). Their API groups become readable.
providers: []
# More API groups to read, for kinds that clusters refer to.
extraApiGroups: []

auth:
  # kubernetes: callers send a token, and see what its RBAC allows. none: whoever can connect sees everything.
  mode: kubernetes
  # Accept only tokens for these audiences. Empty for the API server's own.
  audiences: []
  # Origins of web pages that may read the service.
  corsOrigins: []
  # With mode none: host names to answer to, beyond those of the Service, the Ingress and the HTTPRoute.
  allowedHosts: []

tls:
  # A kubernetes.io/tls Secret. Renewals need no restart.
  secretName: ""

# "[::]" where Pods have IPv6 addresses.
listenHost: 0.0.0.0

service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # An Ingress needs one of these two: a kubernetes.io/tls Secret for the host,
  tlsSecretName: ""
  # or your word that a load balancer or the ingress controller's own certificate provides TLS.
  tlsEndsElsewhere: false
  # A plain REST wait is silent until it ends, after at most a day. Other controllers have their own settings.
  annotations:
    nginx.ingress.kubernetes.io/proxy-read-timeout: "86460"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"

httpRoute:
  enabled: false
  parentRefs: []
  hostnames: []

networkPolicy:
  enabled: false
  # Who may connect. Add your pipelines and your ingress controller.
  from:
    - podSelector: {}
  # Who may read the admin port, which is usually Prometheus alone. Empty for the same as `from`.
  metricsFrom: []
  # Egress rules, which must let it reach the API server. Empty leaves egress open.
  egress: []

# A series for each cluster that needs attention, and so an alert for each. Any Pod can then read their names
# on the admin port, unless networkPolicy stops it.
clusterMetrics: false
# Labels of a Cluster to copy to its series and alerts, such as [team]. Giving one turns clusterMetrics on.
metricsLabels: []

serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s

alerts:
  # A PrometheusRule, over the series of the ServiceMonitor.
  enabled: false
  # Of the PrometheusRule itself.
  labels: {}
  severity: warning
  # Each alert's runbook_url. {alert} stands for the alert's name.
  runbookUrl: ""
  # Changes to single alerts, by name. Each takes enabled, for, severity, runbookUrl, labels and annotations:
  #   ClusterAPIDeletionStuck: { for: 15m, severity: critical }
  rules: {}

dashboard:
  # A ConfigMap with the Grafana dashboard, and the labels by which Grafana's sidecar finds it.
  enabled: false
  labels:
    grafana_dashboard: "1"

# Any flag or variable of docs/configuration.md.
extraArgs: []
extraEnv: []

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
