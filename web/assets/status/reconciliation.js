// One creation, scaling, upgrade or repair: how far it has come, and what holds it.

/** @import { Operation, Reconciliation } from "./api.js" */
import { blockerSection } from "./blocker.js";
import { workSection } from "./deletion.js";
import { h } from "./dom.js";
import { isCluster, keyOf } from "./links.js";
import { age, aggregated, capped, objectLink, summaryLine, tag } from "./widgets.js";
import { ACTIVITIES, fraction } from "./words.js";

/** @param {Reconciliation} change */
export function changeOverview({ state, messageParts, operations }) {
  // The headline already counts the whole Cluster.
  const groups = operations.filter(({ target }) => !isCluster(target));
  return h(
    "div.overview",
    { "data-key": "change", "data-status": state === "PROGRESSING" ? "BUSY" : state },
    h("div", null, aggregated(messageParts)),
    groups.length > 0 &&
      capped("operations", groups, 12, (shown) =>
        h("ul.operations", { "aria-label": "Progress by group" }, shown.map(groupProgress)),
      ),
  );
}

/** @param {Operation} operation */
const groupProgress = ({ type, target, done, total }) =>
  h(
    "li",
    { "data-key": `${type} ${keyOf(target)}` },
    objectLink(target),
    total != null && total > 0 && h("progress", { value: done, max: total, "aria-label": target.name }),
    h("p.title", null, tag(ACTIVITIES[type]), fraction({ done, total })),
  );

/** @param {Pick<Reconciliation, "blockers" | "waitingOn">} change */
export function changeObstacles({ blockers, waitingOn }) {
  const blocking = new Set(blockers.flatMap(({ path }) => path.map(keyOf)));
  const gates = waitingOn.filter(({ object }) => !blocking.has(keyOf(object)));
  return [
    blockerSection("change", blockers),
    workSection("change", gates, ({ object, message, since }) =>
      h("li", { "data-key": keyOf(object) }, summaryLine(null, objectLink(object), message, age(since))),
    ),
  ];
}
