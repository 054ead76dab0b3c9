# After a foreground deletion of the Machine, the VSphereVM waits for its address claim. The claim's controller is
# that of its pool's kind, and it is down.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Machine/prod-a
    state: STUCK
    blockers: [IPAddressClaim/prod-a-0-0 CONTROLLER_UNAVAILABLE]
    upcoming: []
    mentions: [capi-ipam-in-cluster-controller-manager]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ipaddressclaims.ipam.cluster.x-k8s.io, labels: {cluster.x-k8s.io/provider: cluster-api}}
spec:
  group: ipam.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: IPAddressClaim, plural: ipaddressclaims}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: inclusterippools.ipam.cluster.x-k8s.io, labels: {cluster.x-k8s.io/provider: ipam-in-cluster}}
spec:
  group: ipam.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: InClusterIPPool, plural: inclusterippools}
  versions: [{name: v1alpha2, served: true, storage: true}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capi-ipam-in-cluster-controller-manager
  namespace: capi-ipam-in-cluster-system
  labels: {cluster.x-k8s.io/provider: ipam-in-cluster}
spec: {replicas: 1}
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 0
  availableReplicas: 0
  conditions: [{type: Available, status: "False", reason: MinimumReplicasUnavailable, lastTransitionTime: "2026-03-01T08:00:00Z"}]
---
apiVersion: ipam.cluster.x-k8s.io/v1alpha2
kind: InClusterIPPool
metadata: {name: nodes, namespace: team}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereCluster, name: prod}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [vspherecluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {identityRef: {kind: Secret, name: vcenter}}
---
apiVersion: v1
kind: Secret
metadata: {name: vcenter, namespace: team, finalizers: [vspherecluster/infrastructure.cluster.x-k8s.io]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machine.cluster.x-k8s.io, foregroundDeletion]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachine, name: prod-a}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [vspheremachine.infrastructure.cluster.x-k8s.io, foregroundDeletion]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
status:
  conditions: [{type: VirtualMachineProvisioned, status: "False", reason: Deleting, lastTransitionTime: "2026-03-04T10:01:00Z"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereVM
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [foregroundDeletion]
  ownerReferences: [{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereMachine, name: prod-a}]
status:
  conditions: [{type: VirtualMachineProvisioned, status: "False", reason: Deleting, lastTransitionTime: "2026-03-04T10:01:00Z"}]
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata:
  name: prod-a-0-0
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [ipam.cluster.x-k8s.io/ReleaseAddress]
  ownerReferences:
    - {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereVM, name: prod-a, blockOwnerDeletion: true}
spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: nodes}}
