# An instance shuts down, another is already gone and an Auto Scaling group is going. The provider reports the last
# two as warnings.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:04:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: prod}}
status:
  conditions: [{type: Deleting, status: "True", reason: WaitingForWorkersDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [awscluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {identityRef: {kind: AWSClusterControllerIdentity, name: default}}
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
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machine.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachine, name: prod-a}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [awsmachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
status:
  instanceState: shutting-down
  conditions:
    - {type: InstanceReady, status: "False", severity: Info, reason: Deleted, lastTransitionTime: "2026-03-04T10:01:00Z"}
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
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachine, name: prod-b}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachine
metadata:
  name: prod-b
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [awsmachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-b, controller: true}]
---
apiVersion: v1
kind: Event
metadata: {name: prod-b.2, namespace: team}
involvedObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachine, namespace: team, name: prod-b}
type: Warning
reason: NoInstanceFound
message: Unable to find matching EC2 instance
lastTimestamp: "2026-03-04T10:02:00Z"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: prod-pool
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [machinepool.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec:
  clusterName: prod
  template: {spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: prod-pool}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata:
  name: prod-pool
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [awsmachinepool.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, name: prod-pool, controller: true}]
status:
  conditions:
    - {type: Ready, status: "False", severity: Warning, reason: ASGDeletionInProgress, lastTransitionTime: "2026-03-04T10:01:00Z"}
    - type: ASGReady
      status: "False"
      severity: Warning
      reason: ASGDeletionInProgress
      lastTransitionTime: "2026-03-04T10:01:00Z"
---
apiVersion: v1
kind: Event
metadata: {name: prod-pool.2, namespace: team}
involvedObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachinePool, namespace: team, name: prod-pool}
type: Warning
reason: DeletionInProgress
message: 'ASG deletion in progress: "prod-pool"'
lastTimestamp: "2026-03-04T10:02:00Z"
