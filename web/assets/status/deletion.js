// One deletion: how far it has come, and what holds it.

/** @import { Deletion } from "./api.js" */
import { blockerSection, riskSection } from "./blocker.js";
import { h } from "./dom.js";
import { keyOf } from "./links.js";
import { aggregated, capped, icon, objectLink, section } from "./widgets.js";
import { label, statusOf } from "./words.js";

/** @param {Deletion} deletion */
export const overview = (deletion) =>
  h(
    "div.overview",
    { "data-status": statusOf(deletion) },
    h("div", null, aggregated(deletion.messageParts)),
    progress(deletion),
  );

/** @param {Deletion} deletion */
export const progress = ({ state, phase, phases, remaining }) =>
  h(
    "div.progress",
    { "data-status": statusOf({ state }) },
    h(
      "ol.phases",
      { "aria-label": "Phases" },
      phases.map((step, index) => {
        const passed = index < phases.indexOf(phase);
        return h(
          passed ? "li.step.passed" : "li.step",
          { "aria-current": step === phase && "step" },
          icon(passed ? "fine" : step === phase ? statusOf({ state }) : "ahead"),
          label(step),
          passed && h("span.unseen", null, " (passed)"),
        );
      }),
    ),
    h(
      "div.remaining",
      null,
      h("span.muted", null, "Remaining"),
      h(
        "ul.chips",
        null,
        remaining.map(({ kind, count }) => h("li", null, h("strong", null, count.toLocaleString("en")), " ", kind)),
      ),
    ),
  );

/** @param {Deletion} deletion */
export function obstacles({ target, blockers, waitingOn, upcoming }) {
  const key = keyOf(target);
  return [
    blockerSection(key, blockers),
    blockers.length === 0 && workSection(key, waitingOn, (object) => h("li", null, objectLink(object))),
    riskSection("Will block later", upcoming),
  ];
}

/** @type {<T>(key: string, items: T[], row: (item: T) => HTMLElement) => HTMLElement | false} */
export const workSection = (key, items, row) =>
  items.length > 0 &&
  section(
    "Being worked on",
    items.length,
    capped(`working ${key}`, items, 10, (shown) => h("ul.rows.card", null, shown.map(row))),
  );
