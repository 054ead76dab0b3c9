# EKS Anywhere with external etcd, which is deleted after the control plane; a control plane VM was removed in
# vCenter.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T13:00:00Z'
deletions:
- target: Cluster/alpha
  state: STUCK
  blockers: [VSphereVM/alpha-cp-1 PROVIDER_ERROR]
  mentions: [removed from infra]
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
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: VSphereCluster, name: alpha}
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: alpha-cp}
  managedExternalEtcdRef: {apiVersion: etcdcluster.cluster.x-k8s.io/v1beta1, kind: EtcdadmCluster, name: alpha-etcd}
status:
  phase: Deleting
  v1beta2:
    conditions:
    - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForControlPlaneDeletion,
      message: Waiting for KubeadmControlPlane to be deleted, observedGeneration: 3}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: alpha-cp
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [kubeadm.controlplane.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata:
  name: alpha-cp-1
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha, cluster.x-k8s.io/control-plane: ''}
  finalizers: [machine.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: alpha-cp, controller: true, blockOwnerDeletion: true}
spec:
  clusterName: alpha
  bootstrap: {dataSecretName: alpha-cp-1}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: VSphereMachine, name: alpha-cp-1}
status:
  phase: Deleting
  nodeRef: {name: alpha-cp-1}
  conditions:
  - {type: PreTerminateDeleteHookSucceeded, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z'}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachine
metadata:
  name: alpha-cp-1
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [vspheremachine.infrastructure.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, name: alpha-cp-1, controller: true, blockOwnerDeletion: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereVM
metadata:
  name: alpha-cp-1
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [vspherevm.infrastructure.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: VSphereMachine, name: alpha-cp-1}
status: {failureReason: UpdateError, failureMessage: Unable to find VM by BIOS UUID 42000000-0000-0000-0000-000000000001.
    The vm was removed from infra}
---
apiVersion: etcdcluster.cluster.x-k8s.io/v1beta1
kind: EtcdadmCluster
metadata:
  name: alpha-etcd
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [etcdcluster.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Machine
metadata:
  name: alpha-etcd-1
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha, cluster.x-k8s.io/etcd-cluster: alpha-etcd}
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: etcdcluster.cluster.x-k8s.io/v1beta1, kind: EtcdadmCluster, name: alpha-etcd, controller: true, blockOwnerDeletion: true}
spec:
  clusterName: alpha
  bootstrap: {dataSecretName: alpha-etcd-1}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: VSphereMachine, name: alpha-etcd-1}
status: {phase: Running}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereMachine
metadata:
  name: alpha-etcd-1
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [vspheremachine.infrastructure.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, name: alpha-etcd-1, controller: true, blockOwnerDeletion: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: VSphereCluster
metadata:
  name: alpha
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [vspherecluster.infrastructure.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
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
      - {name: manager, image: 'registry.example/cluster-api-controller:v1.10.2'}
status:
  observedGeneration: 2
  conditions:
  - {type: Available, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z', reason: MinimumReplicasAvailable}
  availableReplicas: 1
