# Cleaning fails on the host, which is not deleting itself. The Metal3Machine says only what it always says.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [BareMetalHost/rack1-u4 PROVIDER_ERROR]
    upcoming: []
    mentions: [Cleaning failed]
    details: [deprovisioning]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3Cluster, name: prod}}
status:
  conditions: [{type: Deleting, status: "True", reason: WaitingForWorkersDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3Cluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [metal3cluster.infrastructure.cluster.x-k8s.io]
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
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3Machine, name: prod-a}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3Machine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  annotations: {metal3.io/BareMetalHost: team/rack1-u4}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [metal3machine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
status:
  deprecated:
    v1beta1:
      conditions:
        - type: KubernetesNodeReady
          status: "False"
          severity: Warning
          reason: DeletionFailed
          message: "deprovisioning BareMetalHost, requeuing. Object will be requeued after 30s"
          lastTransitionTime: "2026-03-04T10:01:00Z"
  conditions:
    - type: Ready
      status: "False"
      reason: NotReady
      message: "* AssociateMetal3MachineMetaData: failed to delete Metal3Machine: deprovisioning BareMetalHost, requeuing. Object will be requeued after 30s"
      lastTransitionTime: "2026-03-04T10:01:00Z"
    - type: AssociateMetal3MachineMetaData
      status: "False"
      reason: DeletionFailed
      message: "failed to delete Metal3Machine: deprovisioning BareMetalHost, requeuing. Object will be requeued after 30s"
      lastTransitionTime: "2026-03-04T10:01:00Z"
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata: {name: rack1-u4, namespace: team, finalizers: [baremetalhost.metal3.io]}
spec:
  bmc: {credentialsName: rack1-u4-bmc}
  consumerRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: Metal3Machine, namespace: team, name: prod-a}
status:
  provisioning: {state: deprovisioning}
  operationalStatus: error
  errorType: provisioning error
  errorCount: 4
  errorMessage: "Cleaning failed: timeout reached while cleaning the node"
---
apiVersion: v1
kind: Secret
metadata: {name: rack1-u4-bmc, namespace: team, finalizers: [baremetalhost.metal3.io/secret]}
