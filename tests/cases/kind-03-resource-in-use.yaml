# A load balancer made from inside the workload cluster still uses a subnet. The specific condition names it; Ready
# does not.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [AWSCluster/prod PROVIDER_ERROR]
    upcoming: []
    mentions: [DependencyViolation, subnet-0a1b2c3d]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: awsmachines.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta1: v1beta2}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: AWSMachine, plural: awsmachines}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: prod}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [awscluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
status:
  conditions:
    - type: Ready
      status: "False"
      severity: Warning
      reason: DeletingFailed
      message: 3 of 8 completed
      lastTransitionTime: "2026-03-04T10:03:00Z"
    - {type: LoadBalancerReady, status: "False", severity: Info, reason: Deleted, lastTransitionTime: "2026-03-04T10:02:00Z"}
    - type: SubnetsReady
      status: "False"
      severity: Warning
      reason: DeletingFailed
      message: 'failed to delete subnet "subnet-0a1b2c3d": DependencyViolation: The subnet has dependencies and cannot be deleted.'
      lastTransitionTime: "2026-03-04T10:03:00Z"
