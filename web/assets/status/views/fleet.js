// Every cluster, stuck first.

/** @import { ClusterBrief, ClusterStatus, DeletionBrief, Summary } from "../api.js" */
/** @import { Feed } from "../feed.js" */
/** @import { Freshness } from "../states.js" */
import { h } from "../dom.js";
import { feed, wholeList } from "../feed.js";
import { clusterAddress, fleetAddress, isCluster, keyOf, objectAddress } from "../links.js";
import { CLUSTERS, DELETIONS } from "../queries.js";
import { answered, caveats, isCurrent, openByName } from "../states.js";
import { WORST_FIRST } from "../statuses.js";
import { age, badge, capped, heading, icon, placeholder, table } from "../widgets.js";
import { counted, label, severity, statusOf, worstFirst } from "../words.js";

/**
 * @typedef {object} Row
 * @property {string} namespace
 * @property {string} name
 * @property {string} address
 * @property {ClusterStatus} status
 * @property {ClusterBrief["statusReason"]} reason
 * @property {string} [note] What is being deleted, unless that is the Cluster.
 * @property {number} [machines]
 */

/** A longer menu is slow to draw and no use. The search finds namespaces too. */
const NAMESPACES_IN_MENU = 200;

/** @type {(filters: URLSearchParams) => import("../main.js").View} */
export function fleetView(filters) {
  const chosen = {
    q: filters.get("q") ?? "",
    status: filters.get("status") ?? "",
    namespace: filters.get("namespace") ?? "",
  };
  const variables = { namespace: chosen.namespace || null };
  const foldClusters = wholeList((cluster) => clusterAddress(cluster.namespace, cluster.name));
  const foldDeletions = wholeList((entry) => keyOf(entry.target ?? entry));
  /** @type {Feed<{ all: ClusterBrief[], summary: Summary }>} */
  const clusters = feed(CLUSTERS, variables, (answer) => foldClusters(answer.clusters));
  /** @type {Feed<{ all: DeletionBrief[] } & Freshness>} */
  const deletions = feed(DELETIONS, variables, (answer) => foldDeletions(answer.deletions));

  /** @type {{ clusters: ClusterBrief[], deletions: DeletionBrief[], rows: Row[] } | undefined} Kept until either list changes. */
  let joined;

  /** @param {Partial<typeof chosen>} change */
  const choose = (change) => history.replaceState(null, "", fleetAddress(Object.assign(chosen, change)));

  /** @param {Row[]} rows */
  const tiles = (rows) => {
    const byStatus = Map.groupBy(rows, (row) => String(row.status));
    return h(
      "div.tiles",
      { role: "group", "aria-label": "Filter by status" },
      WORST_FIRST.map((status) => {
        const count = byStatus.get(status)?.length ?? 0;
        const pressed = chosen.status === status;
        return h(
          count ? "button.tile" : "button.tile.none",
          {
            type: "button",
            "data-status": status,
            "aria-pressed": String(pressed),
            onclick: () => choose({ status: pressed ? "" : status }),
          },
          h("span", null, icon(status), label(status)),
          " ",
          h("strong", null, count.toLocaleString("en")),
        );
      }),
    );
  };

  /** @param {Row[]} rows */
  const toolbar = (rows) => {
    const namespaces = chosen.namespace ? [chosen.namespace] : [...new Set(rows.map((row) => row.namespace))];
    return h(
      "div.toolbar",
      { role: "search" },
      h("input", {
        type: "search",
        "aria-label": "Search",
        placeholder: "Search names and messages",
        value: chosen.q,
        oninput: (event) => choose({ q: event.target.value }),
      }),
      namespaces.length <= NAMESPACES_IN_MENU &&
        h(
          "select",
          {
            "aria-label": "Namespace",
            onchange: (event) => (location.hash = fleetAddress({ ...chosen, namespace: event.target.value })),
          },
          h("option", { value: "" }, "All namespaces"),
          namespaces.sort().map((namespace) => h("option", { selected: namespace === chosen.namespace }, namespace)),
        ),
    );
  };

  /** @param {Row[]} rows */
  const list = (rows) => {
    const words = chosen.q.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = rows.filter(
      (row) =>
        (!chosen.status || row.status === chosen.status) && words.every((word) => searchText(row).includes(word)),
    );
    if (matching.length === 0)
      return placeholder(
        "unknown",
        "Nothing matches",
        h("p", null, "Change the search, or press the chosen status again."),
      );
    return capped("fleet", matching, 50, (shown) =>
      table("fleet", ["Status", "Cluster", "Why", "Deleting for", "Machines"], shown.map(tableRow)),
    );
  };

  const render = () => {
    const data = clusters.data && deletions.data && { ...clusters.data, deleting: deletions.data };
    const leftovers = data?.summary.leftovers ?? 0;
    return [
      heading(
        "Fleet",
        data && [
          `${counted(data.all.length, "cluster")} · ${counted(data.deleting.all.length, "deletion")} under way`,
          leftovers > 0 && [" · ", h("a", { href: "#/leftovers" }, `leftovers of ${counted(leftovers, "cluster")}`)],
        ],
      ),
      answered(
        { data, failure: clusters.failure ?? deletions.failure },
        ({ all, summary, deleting }) => {
          if (joined?.clusters !== all || joined.deletions !== deleting.all) {
            joined = { clusters: all, deletions: deleting.all, rows: toRows(all, deleting.all) };
          }
          const { rows } = joined;
          const freshness = { ...summary, staleSince: summary.staleSince ?? deleting.staleSince };
          if (rows.length === 0) return [caveats(freshness), chosen.namespace && toolbar(rows), empty(freshness)];
          return [caveats(freshness), tiles(rows), toolbar(rows), list(rows)];
        },
        openByName(),
      ),
    ];
  };
  return { title: "Fleet", render };
}

/** @param {Freshness} freshness */
const empty = (freshness) =>
  placeholder(
    "ahead",
    isCurrent(freshness) ? "No clusters" : "No clusters in sight",
    h("p", null, "Clusters that you may list appear here as they are created."),
  );

/**
 * One row for each Cluster, and one for each Cluster that is gone while its members are still being deleted.
 * @type {(clusters: ClusterBrief[], deletions: DeletionBrief[]) => Row[]}
 */
function toRows(clusters, deletions) {
  const byAddress = Map.groupBy(worstFirst(deletions), ({ target, cluster }) =>
    cluster ? clusterAddress(target.namespace ?? "", cluster) : objectAddress(target),
  );
  /** @type {Row[]} */
  const rows = clusters.map(({ namespace, name, status, statusReason, machineCount: machines }) => {
    const address = clusterAddress(namespace, name);
    const members = (byAddress.get(address) ?? []).filter(({ target }) => !isCluster(target));
    byAddress.delete(address);
    const note = members.length > 0 ? `${counted(members.length, "member")} deleting` : undefined;
    return { namespace, name, address, machines, note, status, reason: statusReason };
  });
  for (const [address, [deletion]] of byAddress) {
    const { target, cluster } = deletion;
    rows.push({
      namespace: target.namespace ?? "",
      name: cluster ?? target.name,
      address,
      status: statusOf(deletion),
      reason: deletion,
      note: cluster ? "leftovers" : target.kind,
    });
  }
  const since = (/** @type {Row} */ { reason }) => (reason.since ? Date.parse(reason.since) : 0);
  return rows.sort(
    (a, b) => severity(a.status) - severity(b.status) || since(a) - since(b) || (a.address < b.address ? -1 : 1),
  );
}

/** @param {Row} row */
function searchText({ namespace, name, reason }) {
  const { headline, reasons } = reason.messageParts;
  const lines = reasons.map(({ subject, text }) => `${subject}: ${text}`);
  return [`${namespace}/${name}`, headline, ...lines].join(" ").toLowerCase();
}

/** @param {Row} row */
function tableRow({ namespace, name, address, status, reason: { messageParts, since, phase }, note, machines }) {
  const [worst, ...others] = messageParts.reasons;
  return h(
    "tr",
    { "data-key": address },
    h("td", null, badge(status)),
    h(
      "td",
      null,
      h("a", { href: address, "aria-label": `${namespace}/${name}` }, name),
      note && h("span.tag", null, note),
      h("p.muted", null, namespace),
    ),
    h(
      "td",
      null,
      worst && h("p.muted.clamped", null, worst.subject),
      h(
        "p.clamped",
        null,
        worst?.text ?? messageParts.headline,
        others.length > 0 && h("span.muted", null, ` · ${counted(others.length, "more reason")}`),
      ),
    ),
    h("td", null, since && age(since), phase && h("p.muted", null, label(phase))),
    h("td", null, machines),
  );
}
