// Everything that the page asks. Each fragment becomes a type of the same name in api.d.ts.

/** @type {Record<string, string>} */
const FRAGMENTS = {
  Ref: "on ObjectRef { apiGroup kind namespace name }",
  NameList: "on NameList { names omitted }",
  Clock: "on PhaseClock { startedAt timeoutSeconds expiresAt }",
  Message: "on MessageParts { headline reasons { subject text } omitted }",
  Remedy: "on Remedy { description command commandForAll risk }",
  Condition: "on Condition { type status reason message lastTransitionTime stale verdict deprecated }",
  Risk: "on Risk { apiGroup kind namespace name cause message remedies { ...Remedy } }",
  Drain: `on Drain {
    clock { ...Clock } otherLines
    pods { reason message pods { ...NameList } }
    disruptionBudgets { namespace name needsHealthy hasHealthy }
  }`,
  Volumes: `on Volumes {
    clock { ...Clock } otherLines
    claims { ...NameList }
    unclaimedVolumes { ...NameList }
    unmatchedNodeVolumes { ...NameList }
    unmatchedAttachments { ...NameList }
  }`,
  Workload: `on Workload {
    message inspectedAt
    nodes { name reason basis providerId }
    pods { namespace name reason rule finalizers }
    disruptionBudgets { namespace name disruptionsAllowed currentHealthy desiredHealthy processed }
    volumes {
      claims unclaimedVolumes unmatchedNodeVolumes unmatchedAttachments
      detachErrors { attachment volume claim message }
    }
  }`,
  Blocker: `on Blocker {
    apiGroup kind namespace name cause culprit message since state stuckAt basis prevention docs
    path { ...Ref }
    evidence { source object { kind name } name detail time }
    remedies { ...Remedy }
    drain { ...Drain }
    volumes { ...Volumes }
  }`,
  DeletionBrief: "on Deletion { target { ...Ref } cluster state since phase messageParts { ...Message } }",
  Deletion: `on Deletion {
    ...DeletionBrief stuckSince phases
    remaining { kind count }
    waitingOn { ...Ref }
    blockers { ...Blocker }
    upcoming { ...Risk }
  }`,
  Operation: "on Operation { type target { ...Ref } done total }",
  Gate: "on Gate { object { ...Ref } message since }",
  Reconciliation: `on Reconciliation {
    state since stuckSince
    messageParts { ...Message }
    operations { ...Operation }
    waitingOn { ...Gate }
    blockers { ...Blocker }
  }`,
  Member: "on Member { apiGroup kind namespace name depth deletingSince paused }",
  ClusterBrief: `on Cluster {
    namespace name machineCount status
    statusReason { since phase messageParts { ...Message } }
    reconciling { since done total operations { type } }
  }`,
  Cluster: `on Cluster {
    namespace name status ready createdAt paused machineCount staleSince
    health { verdict messageParts { ...Message } }
    topology { class }
    conditions { ...Condition }
    controlPlane { kind name available conditions { ...Condition } }
    deleting { ...Deletion }
    reconciling { ...Reconciliation }
    memberDeletions { ...Deletion }
    deletionRisks { ...Risk }
    memberCount
    tree(first: 3000) { ...Member }
  }`,
  ObjectStatus: `on ObjectStatus {
    apiGroup kind namespace name cluster createdAt paused phase nodeName finalizers staleSince
    conditions { ...Condition }
    deleting { ...Deletion }
    deletionBlockers { ...Blocker }
    changeBlockers { ...Blocker }
    waitingOn { ...Gate }
  }`,
  Leftovers: `on Leftovers {
    namespace cluster
    objects { object { ...Ref } deletingSince }
    deletions { ...DeletionBrief }
    remedies { ...Remedy }
  }`,
  LeftoversBrief: "on Leftovers { namespace cluster }",
  PageInfo: "on PageInfo { hasNextPage endCursor }",
  LeftoversPage:
    "on LeftoversConnection { totalCount staleSince gaps nodes { ...Leftovers } pageInfo { ...PageInfo } }",
  SearchMatch: "on SearchMatch { object { ...Ref } cluster }",
  Explanation: "on Explanation { cluster { uid } leftovers { nodes { ...Leftovers } } doubt }",
  CommonCause: `on CommonCause {
    cause culprit stuck since blockerCount
    deletions { ...Ref }
    clusters { ...Ref }
    example { ...Blocker }
  }`,
  Provider: `on Provider {
    name namespace healthy message staleSince installer installedVersion wantedVersion reportedReady disagrees
    deployments { name wantedReplicas availableReplicas }
    blockedDeletions { ...Ref }
    blockedClusters { ...Ref }
  }`,
  Summary: "on FleetSummary { staleSince gaps }",
};

/** @param {string} text */
const spreadsIn = (text) => [...text.matchAll(/\.\.\.(\w+)/g)].map(([, name]) => name);

/** @param {string} operation Gets exactly the fragments that it uses, since GraphQL refuses an unused one. */
function withFragments(operation) {
  const used = new Set(spreadsIn(operation));
  // The loop also visits the names that it adds.
  for (const name of used) spreadsIn(FRAGMENTS[name]).forEach((inner) => used.add(inner));
  return [operation, ...[...used].map((name) => `fragment ${name} ${FRAGMENTS[name]}`)].join("\n");
}

export const CLUSTERS = withFragments(`subscription ($namespace: String) {
  clusters(namespace: $namespace) {
    initial more
    changed { ...ClusterBrief }
    removed { namespace name }
    summary { ...Summary }
  }
}`);

export const DELETIONS = withFragments(`subscription ($namespace: String) {
  deletions(namespace: $namespace) { initial more staleSince changed { ...DeletionBrief } removed { ...Ref } }
}`);

export const CLUSTER = withFragments(`subscription ($namespace: String, $name: String!) {
  cluster(namespace: $namespace, name: $name) { gone cluster { ...Cluster } }
}`);

export const EXPLAIN = withFragments(`query ($namespace: String, $name: String!) {
  explain(namespace: $namespace, name: $name) { ...Explanation }
}`);

export const OBJECT = withFragments(`query ($namespace: String, $kind: String!, $name: String!) {
  object(namespace: $namespace, kind: $kind, name: $name) { ...ObjectStatus }
}`);

export const WORKLOAD = withFragments(`query ($namespace: String, $kind: String!, $name: String!) {
  object(namespace: $namespace, kind: $kind, name: $name) { workload { ...Workload } }
}`);

export const COMMON_CAUSES = withFragments("query { commonCauses { ...CommonCause } summary { ...Summary } }");

export const PROVIDERS = withFragments("subscription { providers { ...Provider } }");

export const LEFTOVERS = withFragments("query ($after: String) { leftovers(after: $after) { ...LeftoversPage } }");

export const LEFTOVERS_BRIEF = withFragments(`query ($namespace: String, $after: String) {
  leftovers(namespace: $namespace, first: 1000, after: $after) { nodes { ...LeftoversBrief } pageInfo { ...PageInfo } }
}`);

export const SEARCH = withFragments(`query ($namespace: String, $text: String!) {
  search(namespace: $namespace, text: $text) { ...SearchMatch }
}`);

export const RECORDED_AT = "query { recordedAt }";
