# Output of `kubectl get cluster-api -o yaml`: the control plane is gone and the Cluster says that it waits for the
# AWSCluster, which reports DependencyViolation.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T13:00:00Z'
dump: true
deletions:
- target: Cluster/alpha
  state: STUCK
  blockers: [AWSCluster/alpha PROVIDER_ERROR]
  mentions: [Waiting for AWSCluster alpha]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: alpha
  namespace: team-a
  generation: 3
  finalizers: [cluster.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: alpha}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: K0sControlPlane, name: alpha-cp}
status:
  phase: Deleting
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForInfrastructureDeletion,
    message: Waiting for AWSCluster to be deleted, observedGeneration: 3}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata:
  name: alpha
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [awscluster.infrastructure.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
status:
  conditions:
  - {type: Ready, status: 'False', lastTransitionTime: '2026-03-04T10:00:20Z', reason: DeletingFailed, message: 2 of 8
      completed, severity: Warning}
  - {type: ClusterSecurityGroupsReady, status: 'False', lastTransitionTime: '2026-03-04T12:55:00Z', reason: DeletingFailed,
    message: "failed to delete security group \"sg-0aaa\" with name \"alpha-node\": DependencyViolation: resource sg-0aaa\
      \ has a dependent object\n\tstatus code: 400", severity: Warning}
  - {type: InternetGatewayReady, status: 'False', lastTransitionTime: '2026-03-04T12:55:00Z', reason: DeletingFailed,
    message: 'failed to detach internet gateway "igw-0bbb": DependencyViolation: Network vpc-0ccc has some mapped public
      address(es). Please unmap those public address(es) before detaching the gateway.', severity: Warning}
