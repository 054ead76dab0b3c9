/** @import { Condition } from "./api.js" */
import { h } from "./dom.js";
import { age, badge, disclosure, objectName, section, summaryLine, tag } from "./widgets.js";
import { counted, label, severity } from "./words.js";

/** @type {(objects: { kind: string, name: string, conditions: Condition[] }[], startsOpen: boolean) => HTMLElement | false} */
export function conditionSection(objects, startsOpen) {
  const cards = objects
    .filter(({ conditions }) => conditions.length > 0)
    .map((object, index) =>
      disclosure(
        `conditions ${object.kind}`,
        startsOpen && index === 0,
        summaryLine(null, objectName(object), null, counted(object.conditions.length, "condition")),
        () => h("ul.rows.conditions", null, object.conditions.toSorted((a, b) => rank(a) - rank(b)).map(row)),
      ),
    );
  return cards.length > 0 && section("Conditions", null, h("div.stack", null, cards));
}

/** @param {Condition} condition Worst first, with stale conditions after all current ones. */
const rank = ({ stale, verdict }) => severity(verdict) + (stale ? 100 : 0);

/** @param {Condition} condition */
const row = ({ type, status, verdict, reason, message, stale, deprecated, lastTransitionTime }) =>
  h(
    "li",
    { "data-key": type },
    h("span.start", null, badge(verdict, stale ? "Stale" : undefined)),
    h(
      "div.middle",
      null,
      h("p.title", null, h("strong", null, type), tag(label(status)), h("span.muted", null, reason)),
      message && h("p.verbatim", null, message),
      deprecated && h("p.muted", null, deprecated),
    ),
    h("span.end", null, lastTransitionTime && age(lastTransitionTime)),
  );
