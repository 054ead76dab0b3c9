# A lock keeps the resource group. The AzureCluster says only Deleting; the error is on the Azure Service Operator
# object.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - {target: Cluster/prod, state: STUCK, blockers: [ResourceGroup/prod-rg PROVIDER_ERROR], upcoming: [], mentions: [locked]}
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
spec: {type: ServicePrincipal, clientSecret: {name: deployer-password, namespace: team}}
---
apiVersion: v1
kind: Secret
metadata: {name: prod-aso-secret, namespace: team}
---
apiVersion: v1
kind: Secret
metadata: {name: deployer-password, namespace: team}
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
      severity: Warning
      reason: ScopeLocked
      message: The scope prod-rg cannot perform delete operation because it is locked.
      lastTransitionTime: "2026-03-04T10:02:00Z"
