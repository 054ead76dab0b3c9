# A settled Metal3 cluster. A provisioned host has AvailableForProvisioning and Progressing False.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:00:00Z"
deletions: []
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
  labels: {cluster.x-k8s.io/provider: infrastructure-metal3}
  name: metal3clusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: Metal3Cluster, plural: metal3clusters}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-metal3}
  name: metal3machines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: Metal3Machine, plural: metal3machines}
  scope: Namespaced
  versions:
  - {name: v1beta2, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: baremetalhosts.metal3.io}
spec:
  group: metal3.io
  names: {kind: BareMetalHost, plural: baremetalhosts}
  scope: Namespaced
  versions:
  - {name: v1alpha1, served: true, storage: true}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels: {cluster.x-k8s.io/provider: infrastructure-metal3}
  name: capm3-controller-manager
  namespace: capm3-system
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
  finalizers: [cluster.cluster.x-k8s.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3Cluster, name: prod}
status:
  conditions:
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: Available, status: 'True', type: Available}
  phase: Provisioned
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3Cluster
metadata:
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: prod
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Cluster, name: prod}
status:
  conditions:
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: Ready, status: 'True', type: Ready}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: m
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Cluster, name: prod}
spec:
  clusterName: prod
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3Machine, name: m}
status:
  conditions:
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: Ready, status: 'True', type: Ready}
  phase: Running
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3Machine
metadata:
  annotations: {metal3.io/BareMetalHost: team/host-0}
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: m
  namespace: team
  ownerReferences:
  - {apiVersion: cluster.x-k8s.io/v1beta2, controller: true, kind: Machine, name: m}
status:
  conditions:
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: Ready, status: 'True', type: Ready}
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  finalizers: [baremetalhost.metal3.io]
  generation: 2
  labels: {cluster.x-k8s.io/cluster-name: prod}
  name: host-0
  namespace: team
status:
  conditions:
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: Manageable, status: 'True', type: Manageable}
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: NotAvailable, status: 'False', type: AvailableForProvisioning}
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: Provisioned, status: 'True', type: Provisioned}
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: Ready, status: 'True', type: Ready}
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: NotProgressing, status: 'False', type: Progressing}
  - {lastTransitionTime: '2026-03-01T00:00:00Z', message: '', observedGeneration: 2, reason: Unknown, status: Unknown, type: Healthy}
  operationalStatus: OK
  provisioning: {state: provisioned}
