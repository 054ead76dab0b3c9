# Only the second of the provider's two Deployments is down, so the ResourceGroup is the blocker and the AzureCluster
# is not.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [ResourceGroup/prod-rg CONTROLLER_UNAVAILABLE]
    upcoming: []
    mentions: [azureserviceoperator-controller-manager]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: azureclusters.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-azure, cluster.x-k8s.io/v1beta1: v1beta1}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: AzureCluster, plural: azureclusters}
  versions: [{name: v1beta1, served: true, storage: true}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: capz-controller-manager, namespace: capz-system, labels: {cluster.x-k8s.io/provider: infrastructure-azure}}
spec: {replicas: 1}
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions: [{type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: "2026-03-01T08:00:00Z"}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: azureserviceoperator-controller-manager
  namespace: capz-system
  labels: {cluster.x-k8s.io/provider: infrastructure-azure}
spec: {replicas: 1}
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 0
  availableReplicas: 0
  conditions: [{type: Available, status: "False", reason: MinimumReplicasUnavailable, lastTransitionTime: "2026-03-01T08:00:00Z"}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureCluster, name: prod}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [azurecluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {identityRef: {kind: AzureClusterIdentity, name: deployer}}
status:
  conditions:
    - type: ResourceGroupReady
      status: "False"
      severity: Info
      reason: Deleting
      message: group deleting
      lastTransitionTime: "2026-03-04T10:01:00Z"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata: {name: deployer, namespace: team, finalizers: [azurecluster.infrastructure.cluster.x-k8s.io/5f1d3c9a]}
spec: {type: WorkloadIdentity, clientSecret: {name: deployer-password, namespace: team}}
---
apiVersion: v1
kind: Secret
metadata: {name: prod-aso-secret, namespace: team}
---
apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata:
  name: prod-rg
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  annotations: {serviceoperator.azure.com/credential-from: prod-aso-secret}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [serviceoperator.azure.com/finalizer]
  ownerReferences: [{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureCluster, name: prod, controller: true}]
status: {conditions: [{type: Ready, status: "True", reason: Succeeded, lastTransitionTime: "2026-03-01T08:00:00Z"}]}
