# A healthy EKS teardown with foreground propagation. The AWSManagedCluster has no finalizer and goes at once.
# Node groups need only the control plane.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:03:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {cluster.x-k8s.io/provider: cluster-api}
  name: capi-controller-manager
  namespace: capi-system
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {image: 'x/y:v1.13.4', name: manager}
status:
  availableReplicas: 1
  conditions:
  - {status: 'True', type: Available}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
  name: awsmanagedclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AWSManagedCluster, plural: awsmanagedclusters}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
  name: awsmanagedmachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AWSManagedMachinePool, plural: awsmanagedmachinepools}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
  name: awsmanagedcontrolplanes.controlplane.cluster.x-k8s.io
spec:
  group: controlplane.cluster.x-k8s.io
  names: {kind: AWSManagedControlPlane, plural: awsmanagedcontrolplanes}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
  name: capa-controller-manager
  namespace: capa-system
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {image: 'x/y:v1.13.4', name: manager}
status:
  availableReplicas: 1
  conditions:
  - {status: 'True', type: Available}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [cluster.cluster.x-k8s.io, foregroundDeletion]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: AWSManagedControlPlane, name: prod}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSManagedCluster, name: prod}
status:
  conditions:
  - {lastTransitionTime: '2026-03-04T10:00:00Z', message: '', observedGeneration: 2, reason: WaitingForWorkersDeletion, status: 'True',
    type: Deleting}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [awsmanagedcontrolplane.controlplane.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Cluster, name: prod}
status: {ready: true}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [machinepool.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: pool
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Cluster, name: prod}
spec:
  clusterName: prod
  template:
    spec:
      deletion: {nodeDeletionTimeoutSeconds: 10}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSManagedMachinePool, name: pool}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [awsmanagedmachinepools.infrastructure.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: pool
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: MachinePool, name: pool}
status:
  conditions:
  - {lastTransitionTime: '2026-03-04T10:00:00Z', message: '', reason: Deleting, severity: Info, status: 'False', type: EKSNodegroupReady}
