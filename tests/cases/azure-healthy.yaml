# The resource group has been going for 20 minutes under Azure Service Operator's finalizer, and takes the network
# with it. With workload identity, the client Secret is not needed.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:21:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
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
status:
  conditions:
    - type: Ready
      status: "False"
      severity: Info
      reason: Deleting
      message: The resource is being deleted
      lastTransitionTime: "2026-03-04T10:01:00Z"
---
apiVersion: network.azure.com/v1api20201101
kind: VirtualNetwork
metadata:
  name: prod-vnet
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  annotations: {serviceoperator.azure.com/credential-from: prod-aso-secret}
  finalizers: [serviceoperator.azure.com/finalizer]
  ownerReferences:
    - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureCluster, name: prod, controller: true}
    - {apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, name: prod-rg}
status: {conditions: [{type: Ready, status: "True", reason: Succeeded, lastTransitionTime: "2026-03-01T08:00:00Z"}]}
