# A worker is going. The Dev kinds use the Docker kinds' finalizers, and the control plane Machine carries kubeadm's
# own hook.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:03:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: prod-cp}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevCluster, name: prod}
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
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: prod-cp
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [kubeadm.controlplane.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-cp-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod, cluster.x-k8s.io/control-plane: ""}
  annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup: ""}
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences:
    - {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, name: prod-cp, controller: true}
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachine, name: prod-cp-a}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  name: prod-cp-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [dockermachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-cp-a, controller: true}]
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
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachine, name: prod-a}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [dockermachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
