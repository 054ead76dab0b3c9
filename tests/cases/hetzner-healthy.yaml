# A cloud server is already gone, which is reported as a warning, and a bare-metal host is being released.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:04:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: HetznerCluster, name: prod}}
status:
  conditions: [{type: Deleting, status: "True", reason: WaitingForWorkersDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: HetznerCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [infrastructure.cluster.x-k8s.io/hetznercluster]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {hetznerSecretRef: {name: hetzner}}
---
apiVersion: v1
kind: Secret
metadata: {name: hetzner, namespace: team, finalizers: [infrastructure.cluster.x-k8s.io/caph-secret]}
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
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: HCloudMachine, name: prod-a}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: HCloudMachine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [infrastructure.cluster.x-k8s.io/hcloudmachine]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
---
apiVersion: v1
kind: Event
metadata: {name: prod-a.2, namespace: team}
involvedObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: HCloudMachine, namespace: team, name: prod-a}
type: Warning
reason: NoInstanceFound
message: Unable to delete HCloud server. Could not find matching server for prod-a
lastTimestamp: "2026-03-04T10:02:00Z"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-b
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec:
  clusterName: prod
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: HetznerBareMetalMachine, name: prod-b}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: HetznerBareMetalMachine
metadata:
  name: prod-b
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  annotations: {infrastructure.cluster.x-k8s.io/HetznerBareMetalHost: team/ax41-1}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [infrastructure.cluster.x-k8s.io/hetznerbaremetalmachine]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-b, controller: true}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: HetznerBareMetalHost
metadata: {name: ax41-1, namespace: team, finalizers: [infrastructure.cluster.x-k8s.io/hetznerbaremetalhost]}
spec: {status: {provisioningState: deprovisioning, errorMessage: ""}}
