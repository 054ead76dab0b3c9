# The Fleet add-on provider was uninstalled and left its finalizer, which ends in cluster.x-k8s.io and is not Cluster
# API's.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [Cluster/prod FOREIGN_FINALIZER]
    upcoming: []
    mentions: [fleet.addons.cluster.x-k8s.io]
    details: [Fleet]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: devclusters.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta2: v1beta2}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: DevCluster, plural: devclusters}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [fleet.addons.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevCluster, name: prod}}
status: {conditions: [{type: Deleting, status: "True", reason: DeletionCompleted, lastTransitionTime: "2026-03-04T10:00:00Z"}]}
