# An interrupted clusterctl move left the source copy paused and deleting. Unpausing it would tear down the cluster
# that was moved.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:02:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [Cluster/prod PAUSED]
    upcoming: []
    mentions: [paused]
    details: [clusterctl move, destroy]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: prod
  namespace: team
  annotations: {clusterctl.cluster.x-k8s.io/delete-for-move: ""}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [cluster.cluster.x-k8s.io]
spec: {paused: true, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPCluster, name: prod}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [gcpcluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
