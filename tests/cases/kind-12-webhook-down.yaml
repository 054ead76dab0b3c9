# A webhook that checks deletes has no ready endpoint, so the GCPCluster never gets its deletionTimestamp.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [GCPCluster/prod CONTROLLER_UNAVAILABLE]
    upcoming: []
    mentions: [webhook]
    details: [policy-guard]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gcpclusters.infrastructure.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta1: v1beta1}}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: GCPCluster, plural: gcpclusters}
  versions: [{name: v1beta1, served: true, storage: true}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPCluster, name: prod}}
status: {conditions: [{type: Deleting, status: "True", reason: InternalError, lastTransitionTime: "2026-03-04T10:00:00Z"}]}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [gcpcluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy-guard}
webhooks:
  - name: guard.policy.example.com
    failurePolicy: Fail
    clientConfig: {service: {namespace: policy, name: guard}}
    rules: [{apiGroups: [infrastructure.cluster.x-k8s.io], apiVersions: ['*'], resources: [gcpclusters], operations: [DELETE]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: guard-x7k2p, namespace: policy, labels: {kubernetes.io/service-name: guard}}
addressType: IPv4
endpoints: [{addresses: [192.0.2.10], conditions: {ready: false}}]
