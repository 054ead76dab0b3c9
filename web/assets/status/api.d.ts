// The parts of schema.graphql that queries.js selects.

type Time = string;
export type Verdict = "FINE" | "BUSY" | "UNKNOWN" | "PROBLEM";
export type DeletionState = "PROGRESSING" | "WAITING" | "STUCK" | "UNKNOWN";
export type Freshness = { staleSince: Time | null; gaps?: string[] };
export type Ref = { apiGroup: string; kind: string; namespace: string | null; name: string };
export type NameList = { names: string[]; omitted: number };
export type Clock = { startedAt: Time | null; timeoutSeconds: number | null; expiresAt: Time | null };
export type Remedy = { description: string; command: string | null; risk: string | null };
export type Risk = Ref & { cause: string; message: string; remedies: Remedy[] };

export interface Condition {
  type: string;
  status: string;
  reason: string | null;
  message: string | null;
  lastTransitionTime: Time | null;
  stale: boolean;
  verdict: Verdict;
  deprecated: string | null;
}

export interface Drain {
  clock: Clock;
  otherLines: string[];
  pods: { reason: string; message: string; pods: NameList }[];
  disruptionBudgets: { namespace: string; name: string; needsHealthy: number | null; hasHealthy: number | null }[];
}

export interface Volumes {
  clock: Clock;
  otherLines: string[];
  claims: NameList;
  unclaimedVolumes: NameList;
  unmatchedNodeVolumes: NameList;
  unmatchedAttachments: NameList;
}

export interface Workload {
  message: string;
  inspectedAt: Time | null;
  pods: { namespace: string; name: string; reason: string; rule: string | null; finalizers: string[] }[];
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
}

export interface Blocker extends Risk {
  culprit: string | null;
  since: Time;
  stuck: boolean;
  stuckAt: Time | null;
  basis: "OBSERVED" | "INFERRED";
  prevention: string | null;
  docs: string;
  path: Ref[];
  evidence: {
    source: string;
    object: { kind: string; name: string };
    name: string;
    detail: string;
    time: Time | null;
  }[];
  drain: Drain | null;
  volumes: Volumes | null;
}

export interface DeletionBrief {
  target: Ref;
  cluster: string | null;
  state: DeletionState;
  since: Time;
  phase: string;
  message: string;
}

export interface Deletion extends DeletionBrief {
  stuckSince: Time | null;
  phases: string[];
  remaining: { kind: string; count: number }[];
  waitingOn: Ref[];
  blockers: Blocker[];
  upcoming: Risk[];
}

export interface ClusterBrief {
  namespace: string;
  name: string;
  machineCount: number;
  health: { verdict: Verdict; message: string };
}

export type Member = Ref & { depth: number; deletingSince: Time | null; paused: boolean };

export interface Cluster extends ClusterBrief, Freshness {
  createdAt: Time | null;
  paused: boolean;
  topology: { class: string } | null;
  conditions: Condition[];
  controlPlane: { kind: string; name: string; available: boolean | null; conditions: Condition[] } | null;
  deleting: Deletion | null;
  memberDeletions: Deletion[];
  deletionRisks: Risk[];
  tree: Member[];
}

export interface ObjectStatus extends Ref, Freshness {
  cluster: string | null;
  createdAt: Time | null;
  paused: boolean;
  phase: string | null;
  nodeName: string | null;
  finalizers: string[];
  conditions: Condition[];
  deleting: Deletion | null;
}

export interface CommonCause {
  cause: string;
  culprit: string;
  stuck: boolean;
  since: Time;
  blockerCount: number;
  deletions: Ref[];
  example: Blocker;
}

export interface Provider extends Freshness {
  name: string;
  namespace: string | null;
  healthy: boolean | null;
  message: string;
  installer: string;
  installedVersion: string | null;
  wantedVersion: string | null;
  reportedReady: string | null;
  disagrees: boolean;
  deployments: { name: string; wantedReplicas: number; availableReplicas: number }[];
  blockedDeletions: Ref[];
}

export interface Leftovers {
  namespace: string;
  cluster: string;
  objects: { object: Ref; deletingSince: Time | null }[];
  deletions: DeletionBrief[];
}

export type LeftoversPage = Freshness & { totalCount: number; nodes: Leftovers[] };
