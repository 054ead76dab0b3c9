# A claim outlives its Cluster while the IPAM controller is down. That controller does not need the Cluster.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:00:00Z"
deletions: [{target: IPAddressClaim/prod-0, state: STUCK, blockers: [IPAddressClaim/prod-0 CONTROLLER_UNAVAILABLE]}]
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
  labels: {cluster.x-k8s.io/provider: cluster-api}
  name: ipaddressclaims.ipam.cluster.x-k8s.io
spec:
  group: ipam.cluster.x-k8s.io
  names: {kind: IPAddressClaim, plural: ipaddressclaims}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: ipam-in-cluster}
  name: inclusterippools.ipam.cluster.x-k8s.io
spec:
  group: ipam.cluster.x-k8s.io
  names: {kind: InClusterIPPool, plural: inclusterippools}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {cluster.x-k8s.io/provider: ipam-in-cluster}
  name: capi-ipam-in-cluster-controller-manager
  namespace: ipam
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {image: 'x/y:v1.13.4', name: manager}
status:
  availableReplicas: 0
  conditions:
  - {status: 'False', type: Available}
---
apiVersion: ipam.cluster.x-k8s.io/v1beta2
kind: IPAddressClaim
metadata:
  deletionTimestamp: '2026-03-04T10:00:00Z'
  finalizers: [ipam.cluster.x-k8s.io/ReleaseAddress]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod-0
  namespace: team
spec:
  clusterName: prod
  poolRef: {apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: p}
