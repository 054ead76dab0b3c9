# The Cluster is gone. An address claim still has the finalizer of a Metal3Data that was removed by force, and a
# Metal3Machine was never deleted.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: IPClaim/prod-a-pool
    state: STUCK
    blockers: [IPClaim/prod-a-pool FOREIGN_FINALIZER]
    upcoming: []
    mentions: [metal3data.infrastructure.cluster.x-k8s.io]
leftovers: [IPClaim/prod-a-pool, Metal3Machine/prod-b]
---
apiVersion: ipam.metal3.io/v1alpha1
kind: IPClaim
metadata:
  name: prod-a-pool
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [metal3data.infrastructure.cluster.x-k8s.io]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: Metal3Machine
metadata:
  name: prod-b
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  finalizers: [metal3machine.infrastructure.cluster.x-k8s.io]
