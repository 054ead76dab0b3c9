# A pool of a live cluster is deleted. The AzureMachinePool waits for an instance whose Machine is draining, so the
# drain is the only blocker.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - {target: MachinePool/prod-pool, state: STUCK, blockers: [Machine/prod-pool-0 DRAIN], upcoming: [], mentions: [shop/db-0]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, finalizers: [cluster.cluster.x-k8s.io]}
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: prod-cp}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureCluster, name: prod}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: prod-cp
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [kubeadm.controlplane.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-cp-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod, cluster.x-k8s.io/control-plane: ""}
  annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup: ""}
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences:
    - {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, name: prod-cp, controller: true}
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachine, name: prod-cp-a}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachine
metadata:
  name: prod-cp-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [azuremachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-cp-a, controller: true}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [azurecluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: prod-pool
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machinepool.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec:
  clusterName: prod
  template: {spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachinePool, name: prod-pool}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePool
metadata:
  name: prod-pool
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machinepool.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, name: prod-pool, controller: true}]
status: {infrastructureMachineKind: AzureMachinePoolMachine}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-pool-0
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, name: prod-pool, controller: true}]
spec:
  clusterName: prod
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachinePoolMachine, name: prod-pool-0}
status:
  nodeRef: {name: prod-pool-0}
  deletion: {nodeDrainStartTime: "2026-03-04T10:00:00Z"}
  conditions:
    - type: Deleting
      status: "True"
      reason: DrainingNode
      message: "Drain not completed yet (started at 2026-03-04T10:00:00Z):\n* Pod shop/db-0: cannot evict pod as it would violate the pod's disruption budget. The disruption budget db needs 2 healthy pods and has 2 currently"
      lastTransitionTime: "2026-03-04T10:00:00Z"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachinePoolMachine
metadata:
  name: prod-pool-0
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [azuremachinepoolmachine.infrastructure.cluster.x-k8s.io]
  ownerReferences:
    - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-pool-0, controller: true}
    - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachinePool, name: prod-pool}
