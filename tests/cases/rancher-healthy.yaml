# A Job deletes one server while another Machine carries Rancher's own hook. Every provider kind is outside Cluster
# API's groups.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:03:00Z"
deletions: [{target: Machine/prod-a, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, finalizers: [cluster.cluster.x-k8s.io]}
spec:
  controlPlaneRef: {apiGroup: rke.cattle.io, kind: RKEControlPlane, name: prod}
  infrastructureRef: {apiGroup: rke.cattle.io, kind: RKECluster, name: prod}
---
apiVersion: rke.cattle.io/v1
kind: RKECluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: rke.cattle.io/v1
kind: RKEControlPlane
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [wrangler.cattle.io/rke-control-plane-remove]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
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
spec:
  clusterName: prod
  infrastructureRef: {apiGroup: rke-machine.cattle.io, kind: Amazonec2Machine, name: prod-a}
  bootstrap: {configRef: {apiGroup: rke.cattle.io, kind: RKEBootstrap, name: prod-a}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: rke-machine.cattle.io/v1
kind: Amazonec2Machine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [wrangler.cattle.io/machine-provision-remove]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
spec: {common: {cloudCredentialSecretName: "cattle-global-data:cc-x7k2p"}}
status: {jobName: prod-a-machine-provision}
---
apiVersion: rke.cattle.io/v1
kind: RKEBootstrap
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [wrangler.cattle.io/rke-bootstrap-etcd-removal]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-b
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke-bootstrap-cleanup: ""}
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {clusterName: prod, infrastructureRef: {apiGroup: rke-machine.cattle.io, kind: Amazonec2Machine, name: prod-b}}
---
apiVersion: rke-machine.cattle.io/v1
kind: Amazonec2Machine
metadata:
  name: prod-b
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [wrangler.cattle.io/machine-provision-remove]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-b, controller: true}]
---
apiVersion: v1
kind: Secret
metadata: {name: cc-x7k2p, namespace: cattle-global-data}
---
apiVersion: v1
kind: Secret
metadata: {name: prod-kubeconfig, namespace: team}
