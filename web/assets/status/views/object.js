// Any member of a cluster, with its own deletion or with what it holds up.

/** @import { Explanation, ObjectStatus } from "../api.js" */
import { conditionSection } from "../conditions.js";
import { obstacles, overview } from "../deletion.js";
import { h } from "../dom.js";
import { feed, feedWhileDrawn } from "../feed.js";
import { clusterAddress, keyOf } from "../links.js";
import { EXPLAIN, OBJECT } from "../queries.js";
import { changeObstacles } from "../reconciliation.js";
import { answered, caveats } from "../states.js";
import { age, badge, facts, heading, objectName, placeholder, section } from "../widgets.js";
import { counted, statusOf, worstFirst } from "../words.js";
import { crumbs } from "./cluster.js";
import { leftoverRemedies } from "./leftovers.js";

/** @type {(namespace: string, kindAndGroup: string, name: string) => import("../main.js").View} */
export function objectView(namespace, kindAndGroup, name) {
  const [kind] = kindAndGroup.split(".");
  /** @type {import("../feed.js").Feed<ObjectStatus | null>} */
  const current = feed(OBJECT, { namespace, kind: kindAndGroup, name }, (answer) => answer.object);

  const render = () => {
    const object = current.data;
    return [
      heading([objectName({ kind, name }), object && standing(object)], object && objectFacts(object), [
        crumbs(namespace),
        object?.cluster && [" / ", h("a", { href: clusterAddress(namespace, object.cluster) }, object.cluster)],
      ]),
      answered(current, (found) =>
        found ? details(found) : placeholder("ahead", `No such ${kind}`, h("p", null, "It is gone, or never existed.")),
      ),
    ];
  };
  return { title: `${kind} ${namespace}/${name}`, render };
}

/** @param {ObjectStatus} object */
const objectFacts = ({ deleting, createdAt, phase, nodeName, paused, finalizers }) =>
  facts([
    ["Deleting for", deleting && age(deleting.since)],
    ["Age", createdAt && age(createdAt)],
    ["Phase", phase],
    ["Node", nodeName],
    ["Paused", paused && "yes"],
    ["Finalizers", finalizers.join(", ") || "none"],
  ]);

/** @param {ObjectStatus} object A blocker of a member's deletion can also hold up a change, and so be in both lists. */
const blockersOf = ({ deletionBlockers, changeBlockers }) => [
  ...new Map([...deletionBlockers, ...changeBlockers].map((blocker) => [keyOf(blocker), blocker])).values(),
];

/** @param {ObjectStatus} object */
function standing(object) {
  const worst = object.deleting ?? worstFirst(blockersOf(object))[0];
  return worst && badge(statusOf(worst));
}

/** @param {ObjectStatus} object */
const details = (object) => [
  caveats(object),
  object.deleting
    ? [overview(object.deleting), ...obstacles(object.deleting)]
    : changeObstacles({ blockers: blockersOf(object), waitingOn: object.waitingOn }),
  asLeftover(object),
  conditionSection([object], true),
];

/** @param {ObjectStatus} object */
function asLeftover({ namespace, cluster }) {
  /** @type {import("../feed.js").Answer<Explanation>} */
  const { data } = cluster ? feedWhileDrawn(EXPLAIN, { namespace, name: cluster }, (answer) => answer.explain) : {};
  const left = data?.leftovers?.nodes[0];
  return (
    left &&
    section(
      "Left behind",
      null,
      h(
        "div.card.body",
        null,
        h(
          "p",
          null,
          `Its Cluster ${cluster} is gone. It is one of `,
          h("a", { href: clusterAddress(namespace, left.cluster) }, counted(left.objects.length, "leftover")),
          ", and the servers among them keep running and billing.",
        ),
        leftoverRemedies(left),
      ),
    )
  );
}
