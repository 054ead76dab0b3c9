# A server is going. The credential is a cluster-scoped identity, so no Secret of that name is looked for in the
# cluster's namespace.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T10:03:00Z"
deletions: [{target: Cluster/prod, state: PROGRESSING, blockers: [], upcoming: []}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackCluster, name: prod}}
status:
  conditions: [{type: Deleting, status: "True", reason: WaitingForWorkersDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [openstackcluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {identityRef: {type: ClusterIdentity, name: shared, cloudName: main}}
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
spec: {clusterName: prod, infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachine, name: prod-a}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachine
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [openstackmachine.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, name: prod-a, controller: true}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackServer
metadata:
  name: prod-a
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [openstackserver.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachine, name: prod-a}]
spec: {identityRef: {type: ClusterIdentity, name: shared, cloudName: main}}
status: {instanceState: ACTIVE}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: openstackclusteridentities.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta1: v1alpha1}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Cluster
  names: {kind: OpenStackClusterIdentity, plural: openstackclusteridentities}
  versions: [{name: v1alpha1, served: true, storage: true}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackClusterIdentity
metadata: {name: shared}
spec: {secretRef: {name: clouds, namespace: capo-system}}
---
apiVersion: v1
kind: Secret
metadata: {name: clouds, namespace: capo-system}
---
apiVersion: v1
kind: Secret
metadata: {name: prod-kubeconfig, namespace: team}
