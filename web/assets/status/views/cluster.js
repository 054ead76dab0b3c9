// One Cluster, until it is gone and after.

/** @import { Cluster, Deletion, Explanation } from "../api.js" */
/** @import { Feed } from "../feed.js" */
import { riskSection } from "../blocker.js";
import { conditionSection } from "../conditions.js";
import { obstacles, overview, progress } from "../deletion.js";
import { h } from "../dom.js";
import { feed } from "../feed.js";
import { fleetAddress, keyOf } from "../links.js";
import { CLUSTER, EXPLAIN } from "../queries.js";
import { changeObstacles, changeOverview } from "../reconciliation.js";
import { answered, caveats } from "../states.js";
import { objectTree } from "../tree.js";
import {
  age,
  aggregated,
  badge,
  capped,
  disclosure,
  facts,
  heading,
  objectName,
  placeholder,
  section,
  summaryLine,
  tag,
} from "../widgets.js";
import { label, statusOf, worstFirst } from "../words.js";
import { leftoverObjects, leftoverRemedies } from "./leftovers.js";

/** @type {(namespace: string, name: string) => import("../main.js").View} */
export function clusterView(namespace, name) {
  let wasSeen = false;
  /** @type {Feed<{ found: Cluster } | { absent: Explanation }>} */
  let current = watch();

  /** @returns {typeof current} */
  function watch() {
    return feed(CLUSTER, { namespace, name }, ({ cluster: { gone, cluster } }) => {
      if (gone) return switchTo(explain);
      wasSeen = true;
      return { found: cluster };
    });
  }

  /**
   * The stream ends when its Cluster is gone. This then polls for leftovers, and for a new Cluster of the same name.
   * @returns {typeof current}
   */
  function explain() {
    return feed(EXPLAIN, { namespace, name }, (answer) =>
      answer.explain.cluster ? switchTo(watch) : { absent: answer.explain },
    );
  }

  /** @type {(open: () => typeof current) => undefined} */
  function switchTo(open) {
    current.stop();
    current = open();
  }

  const render = () => {
    const cluster = current.data && "found" in current.data && current.data.found;
    return [
      heading([name, cluster && badge(cluster.status)], cluster && clusterFacts(cluster), crumbs(namespace)),
      answered(current, (answer) => ("found" in answer ? details(answer.found) : absence(wasSeen, answer.absent))),
    ];
  };
  return { title: `${namespace}/${name}`, render };
}

/** @param {string} namespace */
export const crumbs = (namespace) => [
  h("a", { href: "#/" }, "Fleet"),
  " / ",
  h("a", { href: fleetAddress({ namespace }) }, namespace),
];

/** @param {string | null} [time] */
const ageOrNothing = (time) => time && age(time);

/** @param {Cluster} cluster */
const clusterFacts = ({ deleting, reconciling, ready, createdAt, machineCount, topology, controlPlane, paused }) =>
  facts([
    ["Deleting for", deleting && age(deleting.since)],
    ["Changing for", reconciling && age(reconciling.since)],
    ["Stuck for", ageOrNothing((deleting ?? reconciling)?.stuckSince)],
    ["Ready", !deleting && (ready == null ? "cannot tell" : ready ? "yes" : "no")],
    ["Age", ageOrNothing(createdAt)],
    ["Machines", machineCount],
    ["Class", topology?.class],
    ["Control plane", controlPlane?.available != null && (controlPlane.available ? "available" : "not available")],
    ["Paused", paused && "yes"],
  ]);

/** @param {Cluster} cluster */
function details(cluster) {
  const { deleting, reconciling, memberDeletions, health, controlPlane } = cluster;
  const blockers = [reconciling, deleting, ...memberDeletions].flatMap((work) => work?.blockers ?? []);
  // The health has the message of a deletion or a change, unless something else is wrong.
  const healthIsNews = health.messageParts.headline !== (deleting ?? reconciling)?.messageParts.headline;
  return [
    caveats(cluster),
    healthIsNews &&
      h("div.overview", { "data-status": health.verdict }, h("div", null, aggregated(health.messageParts))),
    deleting && overview(deleting),
    reconciling && changeOverview(reconciling),
    h(
      "div.columns",
      null,
      h(
        "div",
        null,
        reconciling && changeObstacles(reconciling),
        deleting
          ? obstacles(deleting)
          : [
              memberSection(memberDeletions, !reconciling),
              riskSection("Would block a deletion", cluster.deletionRisks),
            ],
        conditionSection(
          [{ ...cluster, kind: "Cluster" }, controlPlane ?? []].flat(),
          blockers.length === 0 && !reconciling,
        ),
      ),
      objectTree(cluster.tree, cluster.memberCount, blockers),
    ),
  ];
}

/** @type {(deletions: Deletion[], startsOpen: boolean) => HTMLElement | false} */
const memberSection = (deletions, startsOpen) =>
  deletions.length > 0 &&
  section(
    "Members being deleted",
    deletions.length,
    capped("members", worstFirst(deletions), 10, (shown) =>
      h(
        "div.stack",
        null,
        shown.map((deletion, index) =>
          disclosure(
            `deletion ${keyOf(deletion.target)}`,
            startsOpen && index === 0,
            summaryLine(
              badge(statusOf(deletion)),
              [objectName(deletion.target), tag(label(deletion.phase))],
              deletion.messageParts.headline,
              age(deletion.since),
            ),
            () => [progress(deletion), ...obstacles(deletion)],
          ),
        ),
      ),
    ),
  );

/** @type {(wasSeen: boolean, explanation: Explanation) => import("../dom.js").Content} */
function absence(wasSeen, { leftovers, doubt }) {
  const left = leftovers?.nodes[0];
  const verdict = () => {
    if (left) return "It has left objects behind. The servers among them keep running.";
    if (doubt) return `Whether it left anything behind is not known: ${doubt}.`;
    return wasSeen ? "Nothing of it is left." : "Check the name and the namespace. No object refers to such a Cluster.";
  };
  return [
    placeholder(
      left ? "problem" : doubt ? "unknown" : wasSeen ? "fine" : "ahead",
      wasSeen || left ? "The Cluster is gone" : "No such Cluster",
      h("p", null, verdict()),
    ),
    left && left.remedies.length > 0 && h("div.card.body", null, leftoverRemedies(left)),
    left && section("Leftovers", left.objects.length, leftoverObjects(left)),
  ];
}
