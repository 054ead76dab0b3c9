# The GCPCluster is going. Its one Warning dates from before the deletion.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:14:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:10:00Z", finalizers: [cluster.cluster.x-k8s.io]}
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
  deletionTimestamp: "2026-03-04T10:11:00Z"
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
metadata: {name: prod.2, namespace: team}
involvedObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: GCPCluster, namespace: team, name: prod}
type: Warning
reason: GCPClusterReconcile
message: "Reconcile error - googleapi: Error 503: backend error"
lastTimestamp: "2026-03-04T10:02:00Z"
