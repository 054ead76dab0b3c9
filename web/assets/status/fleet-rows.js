// The fleet as rows: the API's lists of Clusters, deletions and leftovers, joined by cluster.

/** @import { ClusterBrief, ClusterStatus, DeletionBrief, LeftoversBrief, Summary } from "./api.js" */
/** @import { Answer, Feed } from "./feed.js" */
/** @import { Freshness } from "./states.js" */
/** @import { Activity } from "./words.js" */
import { feedWhileDrawn, pagesWhileDrawn, wholeList } from "./feed.js";
import { clusterAddress, isCluster, keyOf, rowAddress } from "./links.js";
import { CLUSTERS, DELETIONS, LEFTOVERS_BRIEF } from "./queries.js";
import { counted, severity, statusOf, worstFirst } from "./words.js";

/**
 * @typedef {object} Row
 * @property {string} namespace
 * @property {string} name
 * @property {string} address
 * @property {"cluster" | "leftovers" | "stray"} subject A stray is an object that belongs to no Cluster.
 * @property {ClusterStatus} status
 * @property {ClusterBrief["statusReason"]} reason
 * @property {Activity[]} activities
 * @property {ClusterBrief["reconciling"]} [change]
 * @property {string} [note]
 * @property {number} [machines]
 */

/** @type {WeakMap<ClusterBrief[], { others: unknown[], rows: Row[] }>} Kept until one of the lists changes. */
const joined = new WeakMap();

/**
 * Follows the fleet for as long as each drawing asks for it.
 * @param {string | null} namespace
 * @returns {Answer<{ rows: Row[] } & Freshness>}
 */
export function fleetRows(namespace) {
  const foldClusters = wholeList((cluster) => clusterAddress(cluster.namespace, cluster.name));
  const foldDeletions = wholeList((entry) => keyOf(entry.target ?? entry));
  /** @type {Feed<{ all: ClusterBrief[], summary: Summary }>} */
  const clusters = feedWhileDrawn(CLUSTERS, { namespace }, (answer) => foldClusters(answer.clusters));
  /** @type {Feed<{ all: DeletionBrief[] } & Freshness>} */
  const deletions = feedWhileDrawn(DELETIONS, { namespace }, (answer) => foldDeletions(answer.deletions));
  /** @type {Answer<{ nodes: LeftoversBrief[] }[]>} */
  const leftovers = pagesWhileDrawn(LEFTOVERS_BRIEF, { namespace }, (answer) => answer.leftovers, Infinity);
  const failure = clusters.failure ?? deletions.failure ?? leftovers.failure;
  if (!clusters.data || !deletions.data || !leftovers.data) return { failure };

  const { all, summary } = clusters.data;
  const others = [deletions.data, ...leftovers.data];
  let kept = joined.get(all);
  if (kept?.others.length !== others.length || kept.others.some((list, index) => list !== others[index])) {
    const left = leftovers.data.flatMap((page) => page.nodes);
    joined.set(all, (kept = { others, rows: toRows(all, deletions.data.all, left) }));
  }
  const staleSince = summary.staleSince ?? deletions.data.staleSince;
  return { failure, data: { rows: kept.rows, gaps: summary.gaps, staleSince } };
}

/** @type {(clusters: ClusterBrief[], deletions: DeletionBrief[], leftovers: LeftoversBrief[]) => Row[]} */
function toRows(clusters, deletions, leftovers) {
  const deletionsAt = Map.groupBy(worstFirst(deletions), ({ target, cluster }) => rowAddress(target, cluster));
  // Of the rows with one address, the later says more.
  const rows = [
    ...leftovers.map(leftoversRow),
    ...[...deletionsAt.values()].map(([worst]) => deletionRow(worst)),
    ...clusters.map((cluster) => clusterRow(cluster, deletionsAt)),
  ];
  const since = (/** @type {Row} */ { reason }) => (reason.since ? Date.parse(reason.since) : 0);
  return [...new Map(rows.map((row) => [row.address, row])).values()].sort(
    (a, b) => severity(a.status) - severity(b.status) || since(a) - since(b) || (a.address < b.address ? -1 : 1),
  );
}

/** @type {(cluster: ClusterBrief, deletionsAt: Map<string, DeletionBrief[]>) => Row} */
function clusterRow({ namespace, name, status, statusReason, reconciling, machineCount }, deletionsAt) {
  const address = clusterAddress(namespace, name);
  const deletions = deletionsAt.get(address) ?? [];
  const members = deletions.filter(({ target }) => !isCluster(target));
  /** @type {Activity[]} */
  const activities = [...new Set(reconciling?.operations.map(({ type }) => type))];
  // A change deletes Machines as a matter of course.
  if (deletions.length > 0 && activities.length === 0) activities.push("DELETION");
  return {
    namespace,
    name,
    address,
    subject: "cluster",
    status,
    reason: statusReason,
    activities,
    change: reconciling,
    note: members.length > 0 ? `${counted(members.length, "member")} deleting` : undefined,
    machines: machineCount,
  };
}

/** @type {(deletion: DeletionBrief) => Row} */
function deletionRow(deletion) {
  const { target, cluster } = deletion;
  return {
    namespace: target.namespace ?? "",
    name: cluster ?? target.name,
    address: rowAddress(target, cluster),
    subject: cluster ? "leftovers" : "stray",
    status: statusOf(deletion),
    reason: deletion,
    activities: ["DELETION"],
    note: cluster ? "leftovers" : target.kind,
  };
}

/** @type {(leftovers: LeftoversBrief) => Row} */
function leftoversRow({ namespace, cluster }) {
  const messageParts = { headline: "The Cluster is gone, and has left objects behind", reasons: [], omitted: 0 };
  return {
    namespace,
    name: cluster,
    address: clusterAddress(namespace, cluster),
    subject: "leftovers",
    status: "PROBLEM",
    reason: { messageParts, since: null, phase: null },
    activities: [],
    note: "leftovers",
  };
}
