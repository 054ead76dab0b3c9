# The credential Secret of a NutanixCluster was deleted first, and its condition says that the Secret is not found.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T13:00:00Z'
deletions:
- target: Cluster/alpha
  state: STUCK
  blockers: [NutanixCluster/alpha MISSING_REFERENCE]
  mentions: [not found]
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
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: NutanixCluster, name: alpha}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: alpha-cp}
status:
  phase: Deleting
  conditions:
  - {type: Deleting, status: 'True', lastTransitionTime: '2026-03-04T10:00:00Z', reason: WaitingForInfrastructureDeletion,
    message: Waiting for NutanixCluster to be deleted, observedGeneration: 3}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: NutanixCluster
metadata:
  name: alpha
  namespace: team-a
  generation: 3
  labels: {cluster.x-k8s.io/cluster-name: alpha}
  finalizers: [infrastructure.cluster.x-k8s.io/nutanixcluster]
  deletionTimestamp: '2026-03-04T10:00:00Z'
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: alpha, controller: true, blockOwnerDeletion: true}
spec:
  prismCentral:
    credentialRef: {kind: Secret, name: alpha}
status:
  v1beta2:
    conditions:
    - {type: CredentialRefSecretOwnerSet, status: 'False', lastTransitionTime: '2026-03-04T10:00:20Z', reason: CredentialRefSecretOwnerSetFailed,
      message: 'error occurred while fetching cluster alpha secret for credential ref: Secret "alpha" not found', observedGeneration: 3}
  conditions:
  - {type: CredentialRefSecretOwnerSet, status: 'False', lastTransitionTime: '2026-03-04T10:00:20Z', reason: CredentialRefSecretOwnerSetFailed,
    message: 'error occurred while fetching cluster alpha secret for credential ref: Secret "alpha" not found', severity: Error}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nutanixclusters.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-nutanix}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: NutanixCluster, plural: nutanixclusters}
  scope: Namespaced
  versions:
  - {name: v1beta1, served: true, storage: true}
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
  name: capx-controller-manager
  namespace: capx-system
  generation: 2
  labels: {cluster.x-k8s.io/provider: infrastructure-nutanix}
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
apiVersion: v1
kind: Secret
metadata: {name: other, namespace: team-a, generation: 2}
