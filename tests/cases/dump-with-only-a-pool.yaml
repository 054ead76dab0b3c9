# Output of `kubectl get cluster-api -o yaml` on v1beta1: only a Cluster and its MachinePool remain, and the pool says
# that its infrastructure was deleted.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T13:00:00Z'
dump: true
deletions:
- target: Cluster/alpha
  state: UNKNOWN
  blockers: [AWSManagedMachinePool/alpha-pool NOT_VISIBLE]
  mentions: [Waiting for MachinePool alpha-pool to be deleted]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: alpha
  namespace: team-a
  generation: 3
  finalizers: [cluster.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
spec:
  infrastructureRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: AWSManagedControlPlane, name: alpha-cp}
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: AWSManagedControlPlane, name: alpha-cp}
status: {phase: Deleting}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata:
  name: alpha-pool
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [machinepool.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: alpha}
spec:
  clusterName: alpha
  template:
    spec:
      clusterName: alpha
      bootstrap: {dataSecretName: ''}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSManagedMachinePool, name: alpha-pool}
status:
  phase: Deleting
  nodeRefs:
  - {name: n1}
  failureReason: InvalidConfiguration
  failureMessage: MachinePool infrastructure resource infrastructure.cluster.x-k8s.io/v1beta2, Kind=AWSManagedMachinePool
    with name "alpha-pool" has been deleted after being ready
