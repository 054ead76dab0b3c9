# An RKE2 control plane Machine whose VM is dead keeps the rke2-cleanup hook for 3 hours; removing the annotation ends
# it.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T13:00:00Z'
deletions:
- target: Machine/alpha-cp-1
  state: STUCK
  blockers: [Machine/alpha-cp-1 LIFECYCLE_HOOK]
  mentions: [quorum]
  details: [rke2-cleanup-]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: alpha
  namespace: team-a
  generation: 2
  finalizers: [cluster.cluster.x-k8s.io]
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ONECluster, name: alpha}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: RKE2ControlPlane, name: alpha-cp}
status:
  phase: Provisioned
  conditions:
  - {type: Deleting, status: 'False', lastTransitionTime: '2026-03-01T08:00:00Z', reason: NotDeleting, message: '', observedGeneration: 2}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: RKE2ControlPlane
metadata:
  name: alpha-cp
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [rke2.controlplane.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: alpha-cp-1
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha, cluster.x-k8s.io/control-plane: ''}
  annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke2-cleanup: ''}
  finalizers: [machine.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: RKE2ControlPlane, name: alpha-cp, controller: true, blockOwnerDeletion: true}
spec:
  clusterName: alpha
  bootstrap: {dataSecretName: alpha-cp-1}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ONEMachine, name: alpha-cp-1}
status:
  phase: Deleting
  nodeRef: {name: alpha-cp-1}
  conditions:
  - {type: NodeReady, status: Unknown, lastTransitionTime: '2026-03-04T09:20:00Z', reason: NodeReadyUnknown, message: '*
      Node.Ready: Kubelet stopped posting node status.', observedGeneration: 3}
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForPreTerminateHook, message: 'Waiting
      for pre-terminate hooks to succeed (hooks: pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke2-cleanup)', observedGeneration: 3}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ONEMachine
metadata:
  name: alpha-cp-1
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [onemachine.infrastructure.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: alpha-cp-1, controller: true, blockOwnerDeletion: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: ONECluster
metadata:
  name: alpha
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [onecluster.infrastructure.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rke2controlplanes.controlplane.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: control-plane-rke2}
spec:
  group: controlplane.cluster.x-k8s.io
  names: {kind: RKE2ControlPlane, plural: rke2controlplanes}
  scope: Namespaced
  versions:
  - {name: v1beta1, served: true, storage: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rke2-control-plane-controller-manager
  namespace: rke2-control-plane-system
  generation: 2
  labels: {cluster.x-k8s.io/provider: control-plane-rke2}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {name: manager, image: 'registry.example/manager:v1.11.2'}
status:
  observedGeneration: 2
  conditions:
  - {type: Available, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z', reason: MinimumReplicasAvailable}
  availableReplicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capi-controller-manager
  namespace: capi-system
  generation: 2
  labels: {cluster.x-k8s.io/provider: cluster-api}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {name: manager, image: 'registry.example/cluster-api-controller:v1.11.2'}
status:
  observedGeneration: 2
  conditions:
  - {type: Available, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z', reason: MinimumReplicasAvailable}
  availableReplicas: 1
