# EKS refuses to delete a cluster that has a node group made outside Cluster API. Only an Event says so.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [AWSManagedControlPlane/prod-cp PROVIDER_ERROR]
    upcoming: []
    mentions: [ResourceInUseException]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: AWSManagedControlPlane, name: prod-cp}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSManagedCluster, name: prod}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForControlPlaneDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: awsclustercontrolleridentities.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta1: v1beta2}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Cluster
  names: {kind: AWSClusterControllerIdentity, plural: awsclustercontrolleridentities}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSClusterControllerIdentity
metadata: {name: default}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: awsmachines.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta1: v1beta2}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: AWSMachine, plural: awsmachines}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: awsmachinepools.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta1: v1beta2}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: AWSMachinePool, plural: awsmachinepools}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: awsmanagedmachinepools.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta1: v1beta2}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: AWSManagedMachinePool, plural: awsmanagedmachinepools}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata:
  name: prod-cp
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [awsmanagedcontrolplane.controlplane.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {identityRef: {kind: AWSClusterControllerIdentity, name: default}}
status: {conditions: [{type: EKSControlPlaneReady, status: "True", lastTransitionTime: "2026-03-01T08:00:00Z"}]}
---
apiVersion: v1
kind: Event
metadata: {name: prod-cp.85, namespace: team}
involvedObject: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: AWSManagedControlPlane, namespace: team, name: prod-cp}
type: Warning
reason: FailedDeleteEKSCluster
message: "Failed to delete EKS cluster prod: ResourceInUseException: Cluster has nodegroups attached"
lastTimestamp: "2026-03-04T11:25:00Z"
