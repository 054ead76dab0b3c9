# An Azure Service Operator object is silent, and that operator is none of the labelled Deployments.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:00:00Z"
deletions: [{target: Cluster/prod, state: STUCK, blockers: [ResourceGroup/prod-rg NO_PROGRESS]}]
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
  labels: {cluster.x-k8s.io/provider: infrastructure-azure}
  name: azureclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AzureCluster, plural: azureclusters}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: resourcegroups.resources.azure.com}
spec:
  group: resources.azure.com
  names: {kind: ResourceGroup, plural: resourcegroups}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-azure}
  name: capz-controller-manager
  namespace: capz-system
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
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureCluster, name: prod}
status:
  conditions:
  - {lastTransitionTime: '2026-03-04T10:00:00Z', message: '', observedGeneration: 2, reason: WaitingForInfrastructureDeletion, status: 'True',
    type: Deleting}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AzureCluster
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [azurecluster.infrastructure.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Cluster, name: prod}
---
apiVersion: resources.azure.com/v1beta2
kind: ResourceGroup
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [serviceoperator.azure.com/finalizer]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod-rg
  namespace: team
  ownerReferences:
  - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, controller: true, kind: AzureCluster, name: prod}
