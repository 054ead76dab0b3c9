# The VM is being destroyed. Its address claim keeps the provider's protection finalizer until then.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:03:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereCluster, name: prod}}
status:
  conditions: [{type: Deleting, status: "True", reason: WaitingForWorkersDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}]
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
  finalizers: [machine.cluster.x-k8s.io]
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
  finalizers: [vspheremachine.infrastructure.cluster.x-k8s.io]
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
  finalizers: [vspherevm.infrastructure.cluster.x-k8s.io]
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
  finalizers: [vspherevm.infrastructure.cluster.x-k8s.io/ip-claim-protection, ipam.cluster.x-k8s.io/ReleaseAddress]
  ownerReferences: [{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereVM, name: prod-a}]
spec: {poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: nodes}}
