// Generated from schema.graphql and queries.js by: npm run --prefix web generate

export type Basis = "OBSERVED" | "INFERRED";
export type BlockerState = "STUCK" | "UNKNOWN" | "WAITING";
export type Cause =
  | "NOT_VISIBLE"
  | "PAUSED"
  | "ORPHANED"
  | "MISSING_REFERENCE"
  | "CONTROLLER_UNAVAILABLE"
  | "LIFECYCLE_HOOK"
  | "HELD"
  | "DRAIN"
  | "VOLUME_DETACH"
  | "WRITE_REJECTED"
  | "PREFLIGHT_CHECK"
  | "REMEDIATION_BLOCKED"
  | "REPLACEMENT_LOOP"
  | "PROVIDER_ERROR"
  | "FOREIGN_FINALIZER"
  | "WORKLOAD_UNREACHABLE"
  | "CONTROL_PLANE_UNHEALTHY"
  | "NODE_NOT_JOINED"
  | "NODE_NOT_READY"
  | "NO_PROGRESS";
export type ClusterStatus = "STUCK" | "PROBLEM" | "UNKNOWN" | "WAITING" | "DELETING" | "BUSY" | "FINE";
export type ConditionStatus = "TRUE" | "FALSE" | "UNKNOWN";
export type DeletionState = "PROGRESSING" | "WAITING" | "STUCK" | "UNKNOWN";
export type EvidenceSource =
  "CONDITION" | "EVENT" | "LOG" | "FIELD" | "FINALIZER" | "ANNOTATION" | "LOOKUP" | "FINDING";
export type Installer = "TURTLES" | "OPERATOR" | "CLUSTERCTL" | "MANIFESTS";
export type OperationType = "PROVISIONING" | "UPGRADE" | "ROLLOUT" | "REMEDIATION" | "SCALING";
export type Phase =
  | "BEFORE_DELETE_HOOK"
  | "WORKERS"
  | "CONTROL_PLANE"
  | "MACHINE_SETS"
  | "MACHINES"
  | "PRE_DRAIN_HOOK"
  | "DRAIN"
  | "VOLUME_DETACH"
  | "PRE_TERMINATE_HOOK"
  | "INFRASTRUCTURE"
  | "BOOTSTRAP"
  | "DEPENDENTS"
  | "CLEANUP"
  | "FINALIZERS";
export type PodReason = "TERMINATING" | "DISRUPTION_BUDGET" | "EVICTION_FAILED" | "WAITING_FOR_COMPLETION" | "QUEUED";
export type ReconciliationState = "PROGRESSING" | "WAITING" | "STUCK" | "UNKNOWN";
export type Verdict = "FINE" | "BUSY" | "UNKNOWN" | "PROBLEM";
export type WorkloadNodeReason = "NO_PROVIDER_ID" | "OTHER_PROVIDER_ID" | "INITIALIZING" | "REGISTERED";
export type WorkloadPodReason =
  | "DISRUPTION_BUDGET"
  | "SEVERAL_BUDGETS"
  | "TERMINATING"
  | "WAITING_FOR_COMPLETION"
  | "EVICTABLE"
  | "QUEUED"
  | "SKIPPED";

export type Blocker = {
  apiGroup: string;
  kind: string;
  namespace: string | null;
  name: string;
  cause: Cause;
  culprit: string | null;
  message: string;
  since: string;
  state: BlockerState;
  stuckAt: string | null;
  basis: Basis;
  prevention: string | null;
  docs: string;
  path: Ref[];
  evidence: {
    source: EvidenceSource;
    object: { kind: string; name: string };
    name: string;
    detail: string;
    time: string | null;
  }[];
  remedies: Remedy[];
  drain: Drain | null;
  volumes: Volumes | null;
};

export type Clock = { startedAt: string | null; timeoutSeconds: number | null; expiresAt: string | null };

export type Cluster = {
  namespace: string;
  name: string;
  status: ClusterStatus;
  ready: boolean | null;
  createdAt: string | null;
  paused: boolean;
  machineCount: number;
  staleSince: string | null;
  health: { verdict: Verdict; messageParts: Message };
  topology: { class: string } | null;
  conditions: Condition[];
  controlPlane: { kind: string; name: string; available: boolean | null; conditions: Condition[] } | null;
  deleting: Deletion | null;
  reconciling: Reconciliation | null;
  memberDeletions: Deletion[];
  deletionRisks: Risk[];
  memberCount: number;
  tree: Member[];
};

export type ClusterBrief = {
  namespace: string;
  name: string;
  machineCount: number;
  status: ClusterStatus;
  statusReason: { since: string | null; phase: Phase | null; messageParts: Message };
  reconciling: {
    since: string;
    done: number | null;
    total: number | null;
    operations: { type: OperationType }[];
  } | null;
};

export type CommonCause = {
  cause: Cause;
  culprit: string;
  stuck: boolean;
  since: string;
  blockerCount: number;
  deletions: Ref[];
  clusters: Ref[];
  example: Blocker;
};

export type Condition = {
  type: string;
  status: ConditionStatus;
  reason: string | null;
  message: string | null;
  lastTransitionTime: string | null;
  stale: boolean;
  verdict: Verdict;
  deprecated: string | null;
};

export type Deletion = DeletionBrief & {
  stuckSince: string | null;
  phases: Phase[];
  remaining: { kind: string; count: number }[];
  waitingOn: Ref[];
  blockers: Blocker[];
  upcoming: Risk[];
};

export type DeletionBrief = {
  target: Ref;
  cluster: string | null;
  state: DeletionState;
  since: string;
  phase: Phase;
  messageParts: Message;
};

export type Drain = {
  clock: Clock;
  otherLines: string[];
  pods: { reason: PodReason; message: string; pods: NameList }[];
  disruptionBudgets: { namespace: string; name: string; needsHealthy: number | null; hasHealthy: number | null }[];
};

export type Explanation = {
  cluster: { uid: string } | null;
  leftovers: { nodes: Leftovers[] } | null;
  doubt: string | null;
};

export type Gate = { object: Ref; message: string; since: string };

export type Leftovers = {
  namespace: string;
  cluster: string;
  objects: { object: Ref; deletingSince: string | null }[];
  deletions: DeletionBrief[];
  remedies: Remedy[];
};

export type LeftoversBrief = { namespace: string; cluster: string };

export type LeftoversPage = {
  totalCount: number;
  staleSince: string | null;
  gaps: string[];
  nodes: Leftovers[];
  pageInfo: PageInfo;
};

export type Member = {
  apiGroup: string;
  kind: string;
  namespace: string;
  name: string;
  depth: number;
  deletingSince: string | null;
  paused: boolean;
};

export type Message = { headline: string; reasons: { subject: string; text: string }[]; omitted: number };

export type NameList = { names: string[]; omitted: number };

export type ObjectStatus = {
  apiGroup: string;
  kind: string;
  namespace: string;
  name: string;
  cluster: string | null;
  createdAt: string | null;
  paused: boolean;
  phase: string | null;
  nodeName: string | null;
  finalizers: string[];
  staleSince: string | null;
  conditions: Condition[];
  deleting: Deletion | null;
  deletionBlockers: Blocker[];
  changeBlockers: Blocker[];
  waitingOn: Gate[];
};

export type Operation = { type: OperationType; target: Ref; done: number | null; total: number | null };

export type PageInfo = { hasNextPage: boolean; endCursor: string | null };

export type Provider = {
  name: string;
  namespace: string | null;
  healthy: boolean | null;
  message: string;
  staleSince: string | null;
  installer: Installer;
  installedVersion: string | null;
  wantedVersion: string | null;
  reportedReady: ConditionStatus | null;
  disagrees: boolean;
  deployments: { name: string; wantedReplicas: number; availableReplicas: number }[];
  blockedDeletions: Ref[];
  blockedClusters: Ref[];
};

export type Reconciliation = {
  state: ReconciliationState;
  since: string;
  stuckSince: string | null;
  messageParts: Message;
  operations: Operation[];
  waitingOn: Gate[];
  blockers: Blocker[];
};

export type Ref = { apiGroup: string; kind: string; namespace: string | null; name: string };

export type Remedy = { description: string; command: string | null; commandForAll: string | null; risk: string | null };

export type Risk = {
  apiGroup: string;
  kind: string;
  namespace: string | null;
  name: string;
  cause: Cause;
  message: string;
  remedies: Remedy[];
};

export type SearchMatch = { object: Ref; cluster: string | null };

export type Summary = { staleSince: string | null; gaps: string[] };

export type Volumes = {
  clock: Clock;
  otherLines: string[];
  claims: NameList;
  unclaimedVolumes: NameList;
  unmatchedNodeVolumes: NameList;
  unmatchedAttachments: NameList;
};

export type Workload = {
  message: string;
  inspectedAt: string | null;
  nodes: { name: string; reason: WorkloadNodeReason; basis: Basis; providerId: string | null }[] | null;
  pods: { namespace: string; name: string; reason: WorkloadPodReason; rule: string | null; finalizers: string[] }[];
  disruptionBudgets: {
    namespace: string;
    name: string;
    disruptionsAllowed: number;
    currentHealthy: number;
    desiredHealthy: number;
    processed: boolean;
  }[];
  volumes: {
    claims: string[];
    unclaimedVolumes: string[];
    unmatchedNodeVolumes: string[];
    unmatchedAttachments: string[];
    detachErrors: { attachment: string; volume: string | null; claim: string | null; message: string }[];
  } | null;
};
