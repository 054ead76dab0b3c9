# The AWS credentials are invalid; the provider writes the failure of the machine as an Event on the AWSCluster, which
# is not deleting yet.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T13:00:00Z'
deletions:
- target: Cluster/alpha
  state: STUCK
  blockers: [AWSMachine/alpha-w1 PROVIDER_ERROR]
  mentions: ['AWSCluster alpha, whose credentials it uses']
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
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachine, name: alpha-w1}
status:
  phase: Deleting
  nodeRef: {name: alpha-w1}
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForInfrastructureDeletion,
    message: Waiting for AWSMachine to be deleted, observedGeneration: 3}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachine
metadata:
  name: alpha-w1
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [awsmachine.infrastructure.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: alpha-w1, controller: true, blockOwnerDeletion: true}
status:
  instanceState: running
  conditions:
  - {type: InstanceReady, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z'}
  - {type: Ready, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z'}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata:
  name: alpha
  namespace: team-a
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [awscluster.infrastructure.cluster.x-k8s.io]
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
status:
  conditions:
  - {type: Ready, status: 'False', lastTransitionTime: '2026-03-04T09:20:00Z', reason: VpcReconciliationFailed, message: 7
      of 8 completed, severity: Error}
  - {type: VpcReady, status: 'False', lastTransitionTime: '2026-03-04T09:20:00Z', reason: VpcReconciliationFailed, message: 'failed
      to describe VPCs: AuthFailure: AWS was not able to validate the provided access credentials', severity: Error}
---
apiVersion: v1
kind: Event
metadata: {name: alpha.faileddescribeinstances1, namespace: team-a}
involvedObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSCluster, name: alpha, namespace: team-a}
type: Normal
reason: FailedDescribeInstances
message: 'failed to describe instance "i-0aaa": AuthFailure: AWS was not able to validate the provided access credentials'
count: 40
firstTimestamp: '2026-03-04T10:00:20Z'
lastTimestamp: '2026-03-04T12:55:00Z'
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsclusters.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AWSCluster, plural: awsclusters}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsmachines.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AWSMachine, plural: awsmachines}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: control-plane-kubeadm}
spec:
  group: controlplane.cluster.x-k8s.io
  names: {kind: KubeadmControlPlane, plural: kubeadmcontrolplanes}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capa-controller-manager
  namespace: capa-system
  generation: 2
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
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
