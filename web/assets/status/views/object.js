// Any member of a cluster, with its own deletion.

/** @import { ObjectStatus } from "../api.js" */
import { conditionSection } from "../conditions.js";
import { obstacles, overview } from "../deletion.js";
import { h } from "../dom.js";
import { feed } from "../feed.js";
import { clusterAddress } from "../links.js";
import { OBJECT } from "../queries.js";
import { answered, caveats } from "../states.js";
import { age, badge, facts, heading, objectName, placeholder } from "../widgets.js";
import { statusOf } from "../words.js";
import { crumbs } from "./cluster.js";

/** @type {(namespace: string, kindAndGroup: string, name: string) => import("../main.js").View} */
export function objectView(namespace, kindAndGroup, name) {
  const [kind] = kindAndGroup.split(".");
  /** @type {import("../feed.js").Feed<ObjectStatus | null>} */
  const current = feed(OBJECT, { namespace, kind: kindAndGroup, name }, (answer) => answer.object);

  const render = () => {
    const object = current.data;
    return [
      heading(
        [objectName({ kind, name }), object?.deleting && badge(statusOf(object.deleting))],
        object && objectFacts(object),
        [
          crumbs(namespace),
          object?.cluster && [" / ", h("a", { href: clusterAddress(namespace, object.cluster) }, object.cluster)],
        ],
      ),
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

/** @param {ObjectStatus} object */
const details = (object) => [
  caveats(object),
  object.deleting && [overview(object.deleting), ...obstacles(object.deleting)],
  conditionSection([object], true),
];
