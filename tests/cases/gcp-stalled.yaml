# A firewall rule made from inside the workload cluster keeps the network. A GCPCluster has no conditions, so only an
# Event says so.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - {target: Cluster/prod, state: STUCK, blockers: [GCPCluster/prod PROVIDER_ERROR], upcoming: [], mentions: [k8s-fw-a1b2]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPCluster, name: prod}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [gcpcluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {credentialsRef: {name: gcp-key, namespace: team}}
---
apiVersion: v1
kind: Secret
metadata: {name: gcp-key, namespace: team}
---
apiVersion: v1
kind: Event
metadata: {name: prod.85, namespace: team}
involvedObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: GCPCluster, namespace: team, name: prod}
type: Warning
reason: GCPClusterReconcile
message: "Reconcile error - RESOURCE_IN_USE_BY_ANOTHER_RESOURCE: network prod is already being used by firewalls/k8s-fw-a1b2"
lastTimestamp: "2026-03-04T11:25:00Z"
