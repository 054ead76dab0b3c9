# HyperShift runs cluster-api and capi-provider in the cluster's namespace, with no provider label. Both are down.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T13:00:00Z"
deletions:
  - target: Cluster/alpha
    state: STUCK
    blockers: [AzureMachine/alpha-w1 CONTROLLER_UNAVAILABLE, HostedControlPlane/alpha CONTROLLER_UNAVAILABLE]
    upcoming:
      - Cluster/alpha CONTROLLER_UNAVAILABLE
      - MachineDeployment/alpha-md CONTROLLER_UNAVAILABLE
      - MachineSet/alpha-md-x1 CONTROLLER_UNAVAILABLE
      - Machine/alpha-w1 CONTROLLER_UNAVAILABLE
    mentions: [team-a/capi-provider has no available replica]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: alpha
  namespace: team-a
  uid: 94555fdc-84a1-50ed-bd01-a9cdf06782b0
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 3
  finalizers: [cluster.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureCluster, name: alpha}
  controlPlaneRef: {apiGroup: hypershift.openshift.io, kind: HostedControlPlane, name: alpha}
status:
  phase: Deleting
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForWorkersDeletion, message: '* MachineDeployments:
      alpha-md

      * MachineSets: alpha-md-x1

      * Worker Machines: alpha-w1', observedGeneration: 3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: alpha-md
  namespace: team-a
  uid: d1f48af2-3662-53e6-8627-4a8289225f51
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [cluster.x-k8s.io/machinedeployment]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, uid: 94555fdc-84a1-50ed-bd01-a9cdf06782b0}
spec: {clusterName: alpha}
status:
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: Deleting, message: Deleting 1 Machine, observedGeneration: 3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata:
  name: alpha-md-x1
  namespace: team-a
  uid: ac00264a-fcfd-59c8-b7a5-7034b25648eb
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [cluster.x-k8s.io/machineset]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, name: alpha-md, uid: d1f48af2-3662-53e6-8627-4a8289225f51, controller: true,
    blockOwnerDeletion: true}
spec: {clusterName: alpha}
status:
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: Deleting, message: Deleting 1 Machine, observedGeneration: 3}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: alpha-w1
  namespace: team-a
  uid: 2cff500f-9fb6-5b16-85d6-29a1c7bbbd13
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [machine.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineSet, name: alpha-md-x1, uid: ac00264a-fcfd-59c8-b7a5-7034b25648eb, controller: true,
    blockOwnerDeletion: true}
spec:
  clusterName: alpha
  bootstrap: {dataSecretName: alpha-w1}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachine, name: alpha-w1}
status:
  phase: Deleting
  nodeRef: {name: alpha-w1}
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForInfrastructureDeletion, message: Waiting
      for AzureMachine to be deleted, observedGeneration: 3}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachine
metadata:
  name: alpha-w1
  namespace: team-a
  uid: 9d51ef27-a981-5369-ad50-d69be937489d
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [azuremachine.infrastructure.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: alpha-w1, uid: 2cff500f-9fb6-5b16-85d6-29a1c7bbbd13, controller: true,
    blockOwnerDeletion: true}
status:
  conditions:
  - {type: Ready, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z'}
  - {type: VMRunning, status: 'True', lastTransitionTime: '2026-03-01T08:00:00Z'}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: alpha
  namespace: team-a
  uid: d0d080cd-6479-5002-ad42-60003f37cc22
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  annotations: {cluster.x-k8s.io/managed-by: external}
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, uid: 94555fdc-84a1-50ed-bd01-a9cdf06782b0, controller: true,
    blockOwnerDeletion: true}
---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedControlPlane
metadata:
  name: alpha
  namespace: team-a
  uid: ff2dd370-9ddb-5c7b-a629-b25192e535aa
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [hypershift.openshift.io/finalizer]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, uid: 94555fdc-84a1-50ed-bd01-a9cdf06782b0, controller: true,
    blockOwnerDeletion: true}
status: {externalManagedControlPlane: true}
---
apiVersion: v1
kind: Namespace
metadata: {name: team-a, uid: 8c0797aa-fffc-5043-a3a8-427da9a703e6, creationTimestamp: '2026-03-01T08:00:00Z', generation: 3, deletionTimestamp: '2026-03-04T10:00:00Z'}
status: {phase: Terminating}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capi-provider
  namespace: team-a
  uid: b453ec65-3b9e-5af6-ad22-5e61ebfa5d5a
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 2
  labels: {hypershift.openshift.io/managed-by: control-plane-operator}
  finalizers: [hypershift.openshift.io/component-finalizer]
  deletionTimestamp: '2026-03-04T10:00:00Z'
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: manager
        image: registry.example/manager:v1.11.2
        args: [--namespace, $(MY_NAMESPACE)]
status:
  observedGeneration: 2
  conditions:
  - {type: Available, status: 'False', lastTransitionTime: '2026-03-04T10:00:20Z', reason: MinimumReplicasUnavailable}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cluster-api
  namespace: team-a
  uid: 76e402b5-ae37-5184-b10a-5506fd319251
  creationTimestamp: '2026-03-01T08:00:00Z'
  generation: 2
  labels: {hypershift.openshift.io/managed-by: control-plane-operator}
  finalizers: [hypershift.openshift.io/component-finalizer]
  deletionTimestamp: '2026-03-04T10:00:00Z'
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: manager
        image: registry.example/manager:v1.11.2
        args: [--namespace, $(MY_NAMESPACE)]
status:
  observedGeneration: 2
  conditions:
  - {type: Available, status: 'False', lastTransitionTime: '2026-03-04T10:00:20Z', reason: MinimumReplicasUnavailable}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: azuremachines.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AzureMachine, plural: azuremachines}
  scope: Namespaced
  versions:
  - {name: v1beta1, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: azureclusters.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AzureCluster, plural: azureclusters}
  scope: Namespaced
  versions:
  - {name: v1beta1, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: hostedcontrolplanes.hypershift.openshift.io}
spec:
  group: hypershift.openshift.io
  names: {kind: HostedControlPlane, plural: hostedcontrolplanes}
  scope: Namespaced
  versions:
  - {name: v1beta1, served: true, storage: true}
