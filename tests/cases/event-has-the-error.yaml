# An OCI subnet is still in use; the condition has no message, and the Warning Event has the whole error.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T13:00:00Z'
deletions:
- target: Cluster/alpha
  state: STUCK
  blockers: [OCIManagedCluster/alpha PROVIDER_ERROR]
  mentions: [references the VNIC]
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
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIManagedCluster, name: alpha}
  controlPlaneRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OCIManagedControlPlane, name: alpha}
status:
  phase: Deleting
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForInfrastructureDeletion,
    message: Waiting for OCIManagedCluster to be deleted, observedGeneration: 3}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OCIManagedCluster
metadata:
  name: alpha
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [ocimanagedcluster.infrastructure.cluster.x-k8s.io]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
status:
  conditions:
  - {type: Ready, status: 'False', lastTransitionTime: '2026-03-04T10:00:20Z', reason: SubnetReconciliationFailed, severity: Error}
  - {type: ClusterReady, status: 'False', lastTransitionTime: '2026-03-04T10:00:20Z', reason: SubnetReconciliationFailed,
    severity: Error}
---
apiVersion: v1
kind: Event
metadata: {name: alpha.reconcileerror1, namespace: team-a}
involvedObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: OCIManagedCluster, name: alpha, namespace: team-a}
type: Warning
reason: ReconcileError
message: 'failed to delete Subnet: failed to delete subnet: Error returned by VirtualNetwork Service. Http Status Code:
  409. Error Code: Conflict. Message: The Subnet ocid1.subnet.example references the VNIC ocid1.vnic.example. You must
  remove the reference to proceed with this operation.'
count: 40
firstTimestamp: '2026-03-04T10:00:20Z'
lastTimestamp: '2026-03-04T12:55:00Z'
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ocimanagedclusters.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-oci}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: OCIManagedCluster, plural: ocimanagedclusters}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ocimanagedcontrolplanes.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-oci}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: OCIManagedControlPlane, plural: ocimanagedcontrolplanes}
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
  name: capoci-controller-manager
  namespace: capoci-system
  generation: 2
  labels: {cluster.x-k8s.io/provider: infrastructure-oci}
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
