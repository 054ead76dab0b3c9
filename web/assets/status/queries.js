// Everything that the page asks. api.d.ts has the shapes of the answers.

const REF = "{ apiGroup kind namespace name }";
const NAMES = "{ names omitted }";
const CLOCK = "clock { startedAt timeoutSeconds expiresAt }";
const REMEDIES = "remedies { description command risk }";
const CONDITIONS = "conditions { type status reason message lastTransitionTime stale verdict deprecated }";
const RISK = `{ apiGroup kind namespace name cause message ${REMEDIES} }`;
const BLOCKER = `{
  apiGroup kind namespace name cause culprit message since stuck stuckAt basis prevention docs
  path ${REF}
  evidence { source object { kind name } name detail time }
  ${REMEDIES}
  drain {
    ${CLOCK} otherLines
    pods { reason message pods ${NAMES} }
    disruptionBudgets { namespace name needsHealthy hasHealthy }
  }
  volumes {
    ${CLOCK} otherLines
    claims ${NAMES} unclaimedVolumes ${NAMES} unmatchedNodeVolumes ${NAMES} unmatchedAttachments ${NAMES}
  }
}`;
const DELETION_BRIEF = `target ${REF} cluster state since phase message`;
const DELETION = `fragment deletion on Deletion {
  ${DELETION_BRIEF} stuckSince phases
  remaining { kind count }
  waitingOn ${REF}
  blockers ${BLOCKER}
  upcoming ${RISK}
}`;

export const CLUSTERS = `subscription ($namespace: String) {
  clusters(namespace: $namespace) {
    initial more
    changed { namespace name machineCount health { verdict message } }
    removed { namespace name }
    summary { leftovers staleSince gaps }
  }
}`;

export const DELETIONS = `subscription ($namespace: String) {
  deletions(namespace: $namespace) { initial more staleSince changed { ${DELETION_BRIEF} } removed ${REF} }
}`;

export const CLUSTER = `subscription ($namespace: String, $name: String!) {
  cluster(namespace: $namespace, name: $name) {
    gone
    cluster {
      namespace name createdAt paused machineCount staleSince
      health { verdict message }
      topology { class }
      ${CONDITIONS}
      controlPlane { kind name available ${CONDITIONS} }
      deleting { ...deletion }
      memberDeletions { ...deletion }
      deletionRisks ${RISK}
      tree { apiGroup kind namespace name depth deletingSince paused }
    }
  }
} ${DELETION}`;

export const CLUSTER_EXISTS = `query ($namespace: String, $name: String) {
  cluster(namespace: $namespace, name: $name) { uid }
}`;

export const OBJECT = `query ($namespace: String, $kind: String!, $name: String!) {
  object(namespace: $namespace, kind: $kind, name: $name) {
    apiGroup kind namespace name cluster createdAt paused phase nodeName finalizers staleSince
    ${CONDITIONS}
    deleting { ...deletion }
  }
} ${DELETION}`;

export const WORKLOAD = `query ($namespace: String, $name: String!) {
  object(namespace: $namespace, kind: "Machine.cluster.x-k8s.io", name: $name) {
    workload {
      message inspectedAt
      pods { namespace name reason rule finalizers }
      disruptionBudgets { namespace name disruptionsAllowed currentHealthy desiredHealthy processed }
      volumes {
        claims unclaimedVolumes unmatchedNodeVolumes unmatchedAttachments
        detachErrors { attachment volume claim message }
      }
    }
  }
}`;

export const COMMON_CAUSES = `query {
  commonCauses { cause culprit stuck since blockerCount deletions ${REF} example ${BLOCKER} }
  summary { staleSince gaps }
}`;

export const PROVIDERS = `subscription {
  providers {
    name namespace healthy message staleSince installer installedVersion wantedVersion reportedReady disagrees
    deployments { name wantedReplicas availableReplicas }
    blockedDeletions ${REF}
  }
}`;

export const LEFTOVERS = `query ($namespace: String, $cluster: String) {
  leftovers(namespace: $namespace, cluster: $cluster) {
    totalCount staleSince gaps
    nodes { namespace cluster objects { object ${REF} deletingSince } deletions { ${DELETION_BRIEF} } }
  }
}`;
