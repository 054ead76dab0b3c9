# An OpenStack credential expired days before the deletion. The condition is old, but its observedGeneration is the
# current one.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T11:00:00Z'
deletions:
- target: Cluster/prod
  state: STUCK
  blockers: [OpenStackCluster/prod PROVIDER_ERROR]
  mentions: []
  details: [INFERRED]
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
  labels: {cluster.x-k8s.io/provider: infrastructure-openstack}
  name: openstackclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: OpenStackCluster, plural: openstackclusters}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-openstack}
  name: capo-controller-manager
  namespace: capo-system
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
  finalizers: [cluster.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackCluster, name: prod}
status:
  conditions:
  - {lastTransitionTime: '2026-03-04T10:00:00Z', message: '', observedGeneration: 2, reason: WaitingForInfrastructureDeletion,
    status: 'True', type: Deleting}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [openstackcluster.infrastructure.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Cluster, name: prod}
spec: {}
status:
  conditions:
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: 'Failed to create OpenStack client scope: providerClient authentication
      err: Authentication failed', observedGeneration: 2, reason: OpenStackAuthenticationFailed, status: 'False', type: OpenStackAuthenticationSucceeded}
