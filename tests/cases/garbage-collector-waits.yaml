# Recorded under real controllers. A ConfigMap with a finalizer and blockOwnerDeletion holds a foreground deletion;
# the dump has no ConfigMaps.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2027-01-02T16:12:12Z'
deletions:
- target: Cluster/prod
  state: STUCK
  blockers: [Cluster/prod NO_PROGRESS]
  mentions: [garbage collector, blockOwnerDeletion]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-docker, cluster.x-k8s.io/v1beta1: v1beta1, cluster.x-k8s.io/v1beta2: v1beta2}
  name: devclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    kind: DevCluster
    plural: devclusters
    shortNames: []
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: control-plane-kubeadm, cluster.x-k8s.io/v1beta1: v1beta1, cluster.x-k8s.io/v1beta2: v1beta2}
  name: kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
spec:
  group: controlplane.cluster.x-k8s.io
  names:
    kind: KubeadmControlPlane
    plural: kubeadmcontrolplanes
    shortNames: [kcp]
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  generation: 1
  labels: {cluster.x-k8s.io/provider: infrastructure-docker, control-plane: controller-manager}
  name: capd-controller-manager
  namespace: capd-system
spec:
  replicas: '1'
  template:
    spec:
      containers:
      - args: []
        image: example.com/infrastructure-docker:dev
        name: manager
status:
  availableReplicas: '1'
  observedGeneration: 1
  v1beta2:
    conditions:
    - {lastTransitionTime: '2027-01-02T15:06:23Z', message: Deployment has minimum availability., reason: MinimumReplicasAvailable,
      status: 'True', type: Available}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  generation: 1
  labels: {cluster.x-k8s.io/provider: bootstrap-kubeadm, control-plane: controller-manager}
  name: capi-kubeadm-bootstrap-controller-manager
  namespace: capi-kubeadm-bootstrap-system
spec:
  replicas: '1'
  template:
    spec:
      containers:
      - args: []
        image: example.com/bootstrap-kubeadm:dev
        name: manager
status:
  availableReplicas: '1'
  observedGeneration: 1
  v1beta2:
    conditions:
    - {lastTransitionTime: '2027-01-02T15:06:06Z', message: Deployment has minimum availability., reason: MinimumReplicasAvailable,
      status: 'True', type: Available}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  generation: 1
  labels: {cluster.x-k8s.io/provider: control-plane-kubeadm, control-plane: controller-manager}
  name: capi-kubeadm-control-plane-controller-manager
  namespace: capi-kubeadm-control-plane-system
spec:
  replicas: '1'
  template:
    spec:
      containers:
      - args: []
        image: example.com/control-plane-kubeadm:dev
        name: manager
status:
  availableReplicas: '1'
  observedGeneration: 1
  v1beta2:
    conditions:
    - {lastTransitionTime: '2027-01-02T15:06:14Z', message: Deployment has minimum availability., reason: MinimumReplicasAvailable,
      status: 'True', type: Available}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  generation: 1
  labels: {cluster.x-k8s.io/provider: cluster-api, control-plane: controller-manager}
  name: capi-controller-manager
  namespace: capi-system
spec:
  replicas: '1'
  template:
    spec:
      containers:
      - args: []
        image: example.com/cluster-api:dev
        name: manager
status:
  availableReplicas: '1'
  observedGeneration: 1
  v1beta2:
    conditions:
    - {lastTransitionTime: '2027-01-02T15:05:57Z', message: Deployment has minimum availability., reason: MinimumReplicasAvailable,
      status: 'True', type: Available}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations: {runtime.cluster.x-k8s.io/ok-to-delete: ''}
  deletionTimestamp: '2027-01-02T15:09:34Z'
  finalizers: [foregroundDeletion]
  generation: 4
  labels: {cluster.x-k8s.io/cluster-name: prod, env: prod, team: fg, topology.cluster.x-k8s.io/owned: ''}
  name: prod
  namespace: fg
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: prod-khc6n, namespace: fg}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevCluster, name: prod-69zkt, namespace: fg}
  topology:
    classRef: {name: in-memory}
status:
  deprecated:
    v1beta1:
      conditions:
      - {lastTransitionTime: '2027-01-02T15:11:29Z', reason: Deleted, severity: Info, status: 'False', type: Ready}
      - {lastTransitionTime: '2027-01-02T15:07:50Z', status: 'True', type: ControlPlaneInitialized}
      - {lastTransitionTime: '2027-01-02T15:11:29Z', reason: Deleted, severity: Info, status: 'False', type: ControlPlaneReady}
      - {lastTransitionTime: '2027-01-02T15:11:29Z', reason: Deleted, severity: Info, status: 'False', type: InfrastructureReady}
      - {lastTransitionTime: '2027-01-02T15:09:40Z', message: Cluster is deleting, reason: Deleting, severity: Info, status: 'False',
        type: TopologyReconciled}
  observedGeneration: 4
  phase: Deleting
  v1beta2:
    conditions:
    - {lastTransitionTime: '2027-01-02T15:09:34Z', message: '* Deleting: Deletion completed

        * RemoteConnectionProbe: Remote connection probe failed, probe last succeeded at 2027-01-02T15:09:30Z', observedGeneration: 4,
      reason: NotAvailable, status: 'False', type: Available}
    - {lastTransitionTime: '2027-01-02T15:10:20Z', message: 'Remote connection probe failed, probe last succeeded at 2027-01-02T15:09:30Z',
      observedGeneration: 4, reason: ProbeFailed, status: 'False', type: RemoteConnectionProbe}
    - {lastTransitionTime: '2027-01-02T15:09:39Z', message: DevCluster has been deleted, observedGeneration: 4, reason: ObjectDeleted,
      status: 'False', type: InfrastructureReady}
    - {lastTransitionTime: '2027-01-02T15:07:50Z', observedGeneration: 3, reason: Initialized, status: 'True', type: ControlPlaneInitialized}
    - {lastTransitionTime: '2027-01-02T15:11:29Z', message: KubeadmControlPlane has been deleted, observedGeneration: 4,
      reason: ObjectDeleted, status: 'False', type: ControlPlaneAvailable}
    - {lastTransitionTime: '2027-01-02T15:11:00Z', observedGeneration: 4, reason: NoWorkers, status: 'True', type: WorkersAvailable}
    - {lastTransitionTime: '2027-01-02T15:09:36Z', message: Cluster is deleting, observedGeneration: 4, reason: Deleting,
      status: 'False', type: TopologyReconciled}
    - {lastTransitionTime: '2027-01-02T15:07:12Z', observedGeneration: 4, reason: NotRollingOut, status: 'False', type: RollingOut}
    - {lastTransitionTime: '2027-01-02T15:07:10Z', observedGeneration: 4, reason: NotRemediating, status: 'False', type: Remediating}
    - {lastTransitionTime: '2027-01-02T15:11:28Z', observedGeneration: 4, reason: NotScalingDown, status: 'False', type: ScalingDown}
    - {lastTransitionTime: '2027-01-02T15:07:57Z', observedGeneration: 4, reason: NotScalingUp, status: 'False', type: ScalingUp}
    - {lastTransitionTime: '2027-01-02T15:11:28Z', observedGeneration: 4, reason: NoReplicas, status: 'True', type: ControlPlaneMachinesReady}
    - {lastTransitionTime: '2027-01-02T15:10:59Z', observedGeneration: 4, reason: NoReplicas, status: 'True', type: WorkerMachinesReady}
    - {lastTransitionTime: '2027-01-02T15:07:10Z', observedGeneration: 4, reason: NoReplicas, status: 'True', type: ControlPlaneMachinesUpToDate}
    - {lastTransitionTime: '2027-01-02T15:07:10Z', observedGeneration: 4, reason: NoReplicas, status: 'True', type: WorkerMachinesUpToDate}
    - {lastTransitionTime: '2027-01-02T15:07:08Z', observedGeneration: 4, reason: NotPaused, status: 'False', type: Paused}
    - {lastTransitionTime: '2027-01-02T15:09:34Z', message: Deletion completed, observedGeneration: 4, reason: DeletionCompleted,
      status: 'True', type: Deleting}
