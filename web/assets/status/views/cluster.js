// One Cluster, until it is gone and after.

/** @import { Cluster, Deletion, LeftoversPage } from "../api.js" */
/** @import { Feed } from "../feed.js" */
import { riskSection } from "../blocker.js";
import { conditionSection } from "../conditions.js";
import { obstacles, overview, progress } from "../deletion.js";
import { h } from "../dom.js";
import { feed, stopAllFeeds } from "../feed.js";
import { fleetAddress, keyOf } from "../links.js";
import { CLUSTER, CLUSTER_EXISTS, LEFTOVERS } from "../queries.js";
import { answered, caveats, isCurrent } from "../states.js";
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
import { decidingDeletion, label, splitMessage, worstFirst } from "../words.js";
import { leftoverObjects } from "./leftovers.js";

/** @type {(namespace: string, name: string) => import("../main.js").View} */
export function clusterView(namespace, name) {
  let wasSeen = false;
  /** @type {Feed<LeftoversPage> | undefined} */
  let leftovers;
  let current = watch();

  /** @returns {Feed<Cluster | null>} */
  function watch() {
    return feed(CLUSTER, { namespace, name }, ({ cluster: { gone, cluster } }) => {
      wasSeen ||= !gone;
      if (gone) watchAftermath();
      return cluster;
    });
  }

  /** The stream ends with its Cluster, and another of the same name may follow. */
  function watchAftermath() {
    current.stop();
    leftovers = feed(LEFTOVERS, { namespace, cluster: name }, (answer) => answer.leftovers);
    current = feed(CLUSTER_EXISTS, { namespace, name }, ({ cluster }) => {
      if (!cluster) return null;
      stopAllFeeds();
      current = watch();
    });
    current.data = null;
  }

  const render = () => {
    const cluster = current.data;
    return [
      heading(
        [
          name,
          cluster &&
            badge(decidingDeletion(cluster.health.verdict, deletionsOf(cluster))?.state ?? cluster.health.verdict),
        ],
        cluster && clusterFacts(cluster),
        crumbs(namespace),
      ),
      answered(current, (found) => (found ? details(found) : aftermath(wasSeen, leftovers))),
    ];
  };
  return { title: `${namespace}/${name}`, render };
}

/** @param {Cluster} cluster */
const deletionsOf = ({ deleting, memberDeletions }) => (deleting ? [deleting] : memberDeletions);

/** @param {string} namespace */
export const crumbs = (namespace) => [
  h("a", { href: "#/" }, "Fleet"),
  " / ",
  h("a", { href: fleetAddress({ namespace }) }, namespace),
];

/** @param {Cluster} cluster */
const clusterFacts = ({ deleting, createdAt, machineCount, topology, controlPlane, paused }) =>
  facts([
    ["Deleting for", deleting && age(deleting.since)],
    ["Stuck for", deleting?.stuckSince && age(deleting.stuckSince)],
    ["Age", createdAt && age(createdAt)],
    ["Machines", machineCount],
    ["Class", topology?.class],
    ["Control plane", controlPlane?.available != null && (controlPlane.available ? "available" : "not available")],
    ["Paused", paused && "yes"],
  ]);

/** @param {Cluster} cluster */
function details(cluster) {
  const { deleting, memberDeletions, health, controlPlane } = cluster;
  const blockers = deletionsOf(cluster).flatMap((deletion) => deletion.blockers);
  return [
    caveats(cluster),
    deleting
      ? overview(deleting)
      : h("div.overview", { "data-status": health.verdict }, h("div", null, aggregated(health.message))),
    h(
      "div.columns",
      null,
      h(
        "div",
        null,
        deleting
          ? obstacles(deleting)
          : [memberSection(memberDeletions), riskSection("Would block a deletion", cluster.deletionRisks)],
        conditionSection([{ ...cluster, kind: "Cluster" }, controlPlane ?? []].flat(), blockers.length === 0),
      ),
      objectTree(cluster.tree, blockers),
    ),
  ];
}

/** @param {Deletion[]} deletions */
const memberSection = (deletions) =>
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
            index === 0,
            summaryLine(
              badge(deletion.state),
              [objectName(deletion.target), tag(label(deletion.phase))],
              splitMessage(deletion.message).headline,
              age(deletion.since),
            ),
            () => [progress(deletion), ...obstacles(deletion)],
          ),
        ),
      ),
    ),
  );

/** @type {(wasSeen: boolean, leftovers: Feed<LeftoversPage> | undefined) => import("../dom.js").Content} */
function aftermath(wasSeen, leftovers) {
  const left = leftovers?.data?.nodes[0];
  const verdict = () => {
    if (leftovers?.failure) return `Whether it left anything behind is not known: ${leftovers.failure.message}.`;
    if (!leftovers?.data) return "Looking for leftovers…";
    if (left) return "It has left objects behind. The servers among them keep running.";
    return isCurrent(leftovers.data)
      ? "Nothing of it is left."
      : "Nothing of it is in sight, but the view is incomplete.";
  };
  return [
    placeholder(
      left ? "problem" : wasSeen ? "fine" : "ahead",
      wasSeen || left ? "The Cluster is gone" : "No such Cluster",
      h("p", null, verdict()),
    ),
    left && section("Leftovers", left.objects.length, leftoverObjects(left)),
  ];
}
