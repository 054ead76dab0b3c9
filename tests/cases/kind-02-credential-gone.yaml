# The AWSCluster assumes a role through a static identity whose Secret, in the controller's namespace, was deleted.
# Its conditions stay green.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [AWSCluster/prod MISSING_REFERENCE]
    upcoming: []
    mentions: [Secret, root-keys]
    details: [capa-system]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsclusters.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-aws, cluster.x-k8s.io/v1beta1: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: AWSCluster, plural: awsclusters}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsmachines.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-aws, cluster.x-k8s.io/v1beta1: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: {kind: AWSMachine, plural: awsmachines}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsclusterroleidentities.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-aws, cluster.x-k8s.io/v1beta1: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Cluster
  names: {kind: AWSClusterRoleIdentity, plural: awsclusterroleidentities}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsclusterstaticidentities.infrastructure.cluster.x-k8s.io
  labels: {cluster.x-k8s.io/provider: infrastructure-aws, cluster.x-k8s.io/v1beta1: v1beta2}
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Cluster
  names: {kind: AWSClusterStaticIdentity, plural: awsclusterstaticidentities}
  versions: [{name: v1beta2, served: true, storage: true}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: capa-controller-manager, namespace: capa-system, labels: {cluster.x-k8s.io/provider: infrastructure-aws}}
spec: {replicas: 1}
status:
  replicas: 1
  updatedReplicas: 1
  readyReplicas: 1
  availableReplicas: 1
  conditions: [{type: Available, status: "True", reason: MinimumReplicasAvailable, lastTransitionTime: "2026-03-01T08:00:00Z"}]
---
apiVersion: v1
kind: Secret
metadata: {name: capa-manager-bootstrap-credentials, namespace: capa-system}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: prod}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [awscluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {identityRef: {kind: AWSClusterRoleIdentity, name: deployer}}
status: {conditions: [{type: PrincipalCredentialRetrieved, status: "True", lastTransitionTime: "2026-03-01T08:00:00Z"}]}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSClusterRoleIdentity
metadata: {name: deployer}
spec: {sourceIdentityRef: {kind: AWSClusterStaticIdentity, name: root}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSClusterStaticIdentity
metadata: {name: root}
spec: {secretRef: root-keys}
