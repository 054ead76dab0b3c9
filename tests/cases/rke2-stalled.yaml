# A control plane Machine waits at RKE2's own hook. The blocker is the control plane, whose controller is down, and
# not the hook.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [RKE2ControlPlane/prod-cp CONTROLLER_UNAVAILABLE]
    upcoming: []
    mentions: [rke2-control-plane-controller-manager]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rke2controlplanes.controlplane.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: control-plane-rke2, cluster.x-k8s.io/v1beta2: v1beta2}
spec:
  group: controlplane.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: RKE2ControlPlane, plural: rke2controlplanes}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rke2-control-plane-controller-manager
  namespace: rke2-control-plane-system
  labels: {cluster.x-k8s.io/provider: control-plane-rke2}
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
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: RKE2ControlPlane, name: prod-cp}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevCluster, name: prod}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForControlPlaneDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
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
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: RKE2ControlPlane
metadata:
  name: prod-cp
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [rke2.controlplane.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-cp-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod, cluster.x-k8s.io/control-plane: ""}
  annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke2-cleanup: ""}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: RKE2ControlPlane, name: prod-cp, controller: true}]
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachine, name: prod-cp-a}}
status:
  conditions: [{type: Deleting, status: "True", reason: WaitingForPreTerminateHook, lastTransitionTime: "2026-03-04T10:00:00Z"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  name: prod-cp-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [dockermachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-cp-a, controller: true}]
