# An AKS cluster is going. The AzureASOManagedCluster reuses Cluster API's finalizer, and its resource group goes
# next.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:21:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec:
  controlPlaneRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedControlPlane, name: prod-cp}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureASOManagedCluster, name: prod}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForControlPlaneDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [cluster.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedControlPlane
metadata:
  name: prod-cp
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [azureasomanagedcontrolplane.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: containerservice.azure.com/v1api20240901
kind: ManagedCluster
metadata:
  name: prod-aks
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  annotations: {serviceoperator.azure.com/credential-from: prod-aso-secret}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [serviceoperator.azure.com/finalizer]
  ownerReferences:
    - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedControlPlane, name: prod-cp, controller: true}
status:
  conditions:
    - type: Ready
      status: "False"
      severity: Info
      reason: Deleting
      message: The resource is being deleted
      lastTransitionTime: "2026-03-04T10:01:00Z"
---
apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata:
  name: prod-rg
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  annotations: {serviceoperator.azure.com/credential-from: prod-aso-secret}
  finalizers: [serviceoperator.azure.com/finalizer]
  ownerReferences:
    - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedCluster, name: prod, controller: true}
status: {conditions: [{type: Ready, status: "True", reason: Succeeded, lastTransitionTime: "2026-03-01T08:00:00Z"}]}
---
apiVersion: v1
kind: Secret
metadata: {name: prod-aso-secret, namespace: team}
