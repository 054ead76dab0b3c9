# A pre-terminate hook holds a worker even though the whole Cluster is deleting.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - {target: Cluster/prod, state: STUCK, blockers: [Machine/prod-a LIFECYCLE_HOOK], upcoming: [], mentions: [backup-disks]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevCluster, name: prod}}
status:
  conditions: [{type: Deleting, status: "True", reason: WaitingForWorkersDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [dockercluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/backup-disks: ""}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachine, name: prod-a}}
status:
  conditions: [{type: Deleting, status: "True", reason: WaitingForPreTerminateHook, lastTransitionTime: "2026-03-04T10:00:00Z"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [dockermachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
