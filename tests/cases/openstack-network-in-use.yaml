# A port keeps the network. Older releases report it only in an Event, with a reason in odd case.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - {target: Cluster/prod, state: STUCK, blockers: [OpenStackCluster/prod PROVIDER_ERROR], upcoming: [], mentions: [NetworkInUse]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: openstackservers.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta1: v1alpha1}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: OpenStackServer, plural: openstackservers}
  versions: [{name: v1alpha1, served: true, storage: true}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackCluster, name: prod}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [openstackcluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {identityRef: {name: clouds, cloudName: main}}
---
apiVersion: v1
kind: Secret
metadata: {name: clouds, namespace: team}
---
apiVersion: v1
kind: Event
metadata: {name: prod.85, namespace: team}
involvedObject: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackCluster, namespace: team, name: prod}
type: Warning
reason: Faileddeletenetwork
message: "Failed to delete network prod with id 3b9d41aa: NetworkInUse: There are one or more ports still in use on the network."
lastTimestamp: "2026-03-04T11:25:00Z"
