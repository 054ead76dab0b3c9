# A deleting MachinePool whose kubeconfig Secret is gone. It skips Node deletion after nodeDeletionTimeoutSeconds, so
# it is not stuck.
apiVersion: capi-status.test/v1
kind: Expectation
now: '2026-03-04T10:00:08Z'
deletions:
- target: Cluster/prod
  state: PROGRESSING
  blockers: []
  mentions: []
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {cluster.x-k8s.io/provider: cluster-api}
  name: capi-controller-manager
  namespace: capi-system
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {image: 'x/y:v1.13.4', name: manager}
status:
  availableReplicas: 1
  conditions:
  - {status: 'True', type: Available}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
  name: awsmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AWSMachine, plural: awsmachines}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
  name: awsmachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AWSMachinePool, plural: awsmachinepools}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
  name: awsclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: AWSCluster, plural: awsclusters}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-aws}
  name: capa-controller-manager
  namespace: capa-system
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {image: 'x/y:v1.13.4', name: manager}
status:
  availableReplicas: 1
  conditions:
  - {status: 'True', type: Available}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [cluster.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: prod}
status:
  conditions:
  - {lastTransitionTime: '2026-03-04T10:00:00Z', message: '', observedGeneration: 2, reason: WaitingForWorkersDeletion,
    status: 'True', type: Deleting}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata:
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Cluster, name: prod}
spec: {}
status: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [machinepool.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: pool
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Cluster, name: prod}
spec:
  clusterName: prod
  template:
    spec:
      deletion: {nodeDeletionTimeoutSeconds: 10}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachinePool, name: pool}
status:
  nodeRefs:
  - {name: node}
---
apiVersion: v1
kind: Secret
metadata: {name: other, namespace: team}
