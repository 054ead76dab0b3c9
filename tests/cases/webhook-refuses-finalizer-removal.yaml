# Everything below the Cluster is gone, but a webhook that checks updates is down, so its finalizer cannot be removed.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [Cluster/prod CONTROLLER_UNAVAILABLE]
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
status: {conditions: [{type: Deleting, status: "True", reason: DeletionCompleted, lastTransitionTime: "2026-03-04T10:00:00Z"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy-guard}
webhooks:
  - name: guard.policy.example.com
    failurePolicy: Fail
    clientConfig: {service: {namespace: policy, name: guard}}
    rules: [{apiGroups: [cluster.x-k8s.io], apiVersions: ['*'], resources: [clusters], operations: [UPDATE]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: guard-x7k2p, namespace: policy, labels: {kubernetes.io/service-name: guard}}
addressType: IPv4
endpoints: [{addresses: [192.0.2.10], conditions: {ready: false}}]
