# Output of the documented `kubectl get cluster-api -o yaml` after every manifest was deleted at once; the only
# infrastructure cluster is gone.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T13:00:00Z'
dump: true
deletions:
- target: Cluster/alpha
  state: STUCK
  blockers: [StackitMachine/alpha-w1 MISSING_REFERENCE]
  mentions: ['StackitCluster alpha is gone, unless the dump merely lacks it']
  details: [INFERRED]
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
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: StackitCluster, name: alpha}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: alpha-cp}
status:
  phase: Deleting
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForWorkersDeletion, message: '*
      MachineDeployments: alpha-md

      * MachineSets: alpha-md-x1

      * Worker Machines: alpha-w1', observedGeneration: 3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: alpha-md
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [cluster.x-k8s.io/machinedeployment]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha}
spec: {clusterName: alpha}
status:
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: Deleting, message: Deleting 1
      Machine, observedGeneration: 3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata:
  name: alpha-md-x1
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [cluster.x-k8s.io/machineset]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, name: alpha-md, controller: true, blockOwnerDeletion: true}
spec: {clusterName: alpha}
status:
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: Deleting, message: Deleting 1
      Machine, observedGeneration: 3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: alpha-w1
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [machine.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineSet, name: alpha-md-x1, controller: true, blockOwnerDeletion: true}
spec:
  clusterName: alpha
  bootstrap: {dataSecretName: alpha-w1}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: StackitMachine, name: alpha-w1}
status:
  phase: Deleting
  nodeRef: {name: alpha-w1}
  conditions:
  - {type: NodeHealthy, status: Unknown, lastTransitionTime: '2026-03-04T10:00:20Z', reason: ConnectionDown, message: 'Last
      successful probe at 2026-03-04T10:00:00Z', observedGeneration: 3}
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForInfrastructureDeletion,
    message: Waiting for StackitMachine to be deleted, observedGeneration: 3}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: StackitMachine
metadata:
  name: alpha-w1
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [stackitmachine.infrastructure.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: alpha-w1, controller: true, blockOwnerDeletion: true}
status:
  ready: true
  conditions:
  - {type: Ready, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z', reason: Available, message: '', observedGeneration: 2}
  - {type: CredentialsReady, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z', reason: Available, message: '',
    observedGeneration: 2}
  - {type: InstanceReady, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z', reason: Available, message: '',
    observedGeneration: 2}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: alpha-cp
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [kubeadm.controlplane.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
status:
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:20Z', reason: WaitingForWorkersDeletion, message: 'KubeadmControlPlane
      deletion blocked because following objects still exist:

      * Machines: alpha-w1', observedGeneration: 3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: alpha-cp-1
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha, cluster.x-k8s.io/control-plane: ''}
  annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup: ''}
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, name: alpha-cp, controller: true, blockOwnerDeletion: true}
spec:
  clusterName: alpha
  bootstrap: {dataSecretName: alpha-cp-1}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: StackitMachine, name: alpha-cp-1}
status:
  phase: Running
  nodeRef: {name: alpha-cp-1}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: StackitMachine
metadata:
  name: alpha-cp-1
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [stackitmachine.infrastructure.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: alpha-cp-1, controller: true, blockOwnerDeletion: true}
