# vCenter refuses to destroy the VM. The reason stays Deleting, and only the presence of a message marks the failure.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - {target: Cluster/prod, state: STUCK, blockers: [VSphereVM/prod-a PROVIDER_ERROR], upcoming: [], mentions: [disabled by]}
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
  conditions:
    - type: VirtualMachineProvisioned
      status: "False"
      reason: Deleting
      message: "ServerFaultCode: The method is disabled by 'backup-job-17'"
      lastTransitionTime: "2026-03-04T10:01:00Z"
