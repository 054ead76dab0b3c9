// The Pods and volumes that keep a Machine's Node from going, and the Nodes that fail to join.

/** @import { Content } from "./dom.js" */
/** @import { Clock, Drain, NameList, Ref, Volumes, Workload } from "./api.js" */
import { now } from "./clock.js";
import { h } from "./dom.js";
import { feedWhileDrawn } from "./feed.js";
import { WORKLOAD } from "./queries.js";
import { age, capped, tag } from "./widgets.js";
import { duration, label } from "./words.js";

/** @param {Drain} drain */
export const drainDetails = ({ clock, pods, disruptionBudgets, otherLines }) =>
  part("Pods on the Node", clock, otherLines, [
    ...pods.map((group) => names(label(group.reason), group.pods, group.message)),
    ...disruptionBudgets.map(({ namespace, name, needsHealthy, hasHealthy }) =>
      names(
        "Budget",
        { names: [`${namespace}/${name}`], omitted: 0 },
        needsHealthy != null && hasHealthy != null && `Needs ${needsHealthy} healthy Pods and has ${hasHealthy}`,
      ),
    ),
  ]);

/** @param {Volumes} volumes */
export const volumeDetails = (volumes) =>
  part(
    "Attached volumes",
    volumes.clock,
    volumes.otherLines,
    volumeRows((list) => volumes[list]),
  );

/**
 * Asked for on its own: it is large, and needs a permission that the rest of the page does not.
 * @param {Ref} member
 */
export function workloadDetails({ apiGroup, kind, namespace, name }) {
  const variables = { namespace, kind: `${kind}.${apiGroup}`, name };
  /** @type {import("./feed.js").Feed<Workload | null>} */
  const { data, failure } = feedWhileDrawn(WORKLOAD, variables, (answer) => answer.object?.workload ?? null);
  if (!data && !failure) return null;
  return h(
    "div.part",
    { "data-key": "workload" },
    h(
      "h3",
      null,
      "In the workload cluster",
      data?.inspectedAt && h("span.muted", null, "checked ", age(data.inspectedAt), " ago"),
    ),
    failure
      ? h("p.muted", null, `Not shown: ${failure.message}.`)
      : data && [h("p", null, data.message), ...findings(name, data)],
  );
}

/** @type {(machine: string, workload: Workload) => (HTMLElement | false)[]} */
function findings(machine, { pods, disruptionBudgets, volumes, nodes }) {
  const all = (/** @type {string[]} */ list) => ({ names: list, omitted: 0 });
  const podsByNote = Map.groupBy(pods, ({ reason, rule, finalizers }) => [reason, rule, ...finalizers].join());
  const rows = [
    ...[...podsByNote.values()].map((group) => {
      const [{ reason, rule, finalizers }] = group;
      const notes = [rule, finalizers.length > 0 && `Finalizers: ${finalizers.join(", ")}`];
      return names(
        label(reason),
        all(group.map((pod) => `${pod.namespace}/${pod.name}`)),
        notes.filter(Boolean).join("\n"),
      );
    }),
    ...disruptionBudgets.map((budget) =>
      names("Budget", all([`${budget.namespace}/${budget.name}`]), [
        `Allows ${budget.disruptionsAllowed} evictions: needs ${budget.desiredHealthy} healthy Pods and has ${budget.currentHealthy} `,
        !budget.processed && tag("its status lags"),
      ]),
    ),
    ...(volumes ? volumeRows((list) => all(volumes[list])) : []),
    ...(volumes?.detachErrors ?? []).map((error) =>
      names("Detach error", all([error.claim ?? error.volume ?? error.attachment]), error.message),
    ),
    ...(nodes ?? []).map((node) =>
      names("Node", all([node.name]), [
        `${label(node.reason).replace("provider id", "providerID")} `,
        node.providerId && `(${node.providerId}) `,
        node.basis === "INFERRED" && tag("may be another's"),
      ]),
    ),
  ].filter(Boolean);
  return rows.length > 0 ? capped(`workload ${machine}`, rows, 12, (shown) => h("ul.evidence", null, shown)) : [];
}

/** @param {(list: Exclude<keyof Volumes, "clock" | "otherLines">) => NameList} read */
const volumeRows = (read) => [
  names("Claims", read("claims")),
  names("Without a claim", read("unclaimedVolumes")),
  names("Only on the Node", read("unmatchedNodeVolumes")),
  names("Only in attachments", read("unmatchedAttachments")),
];

/** @type {(title: string, clock: Clock, otherLines: string[], rows: (HTMLElement | false)[]) => HTMLElement} */
const part = (title, clock, otherLines, rows) =>
  h(
    "div.part",
    null,
    h("h3", null, title),
    h("ul.evidence", null, rows),
    otherLines.map((line) => h("p.verbatim", null, line)),
    h("p.muted", null, deadline(clock)),
  );

/** @type {(title: string, list: NameList, note?: Content) => HTMLElement | false} */
const names = (title, list, note) =>
  list.names.length > 0 &&
  h(
    "li",
    null,
    h("span.muted", null, title),
    h(
      "div",
      null,
      h(
        "ul.chips",
        null,
        list.names.map((name) => h("li", null, h("code", null, name))),
        list.omitted > 0 && h("li.muted", null, `and ${list.omitted} more`),
      ),
      note && h("p.verbatim", null, note),
    ),
  );

/** @param {Clock} clock */
function deadline({ timeoutSeconds, expiresAt }) {
  if (timeoutSeconds == null) return "No timeout is set, so Cluster API waits for ever.";
  if (!expiresAt) return `The timeout is ${duration(timeoutSeconds)}.`;
  return Date.parse(expiresAt) > now()
    ? ["Cluster API moves on regardless in ", age(expiresAt), "."]
    : ["The timeout passed ", age(expiresAt), " ago."];
}
