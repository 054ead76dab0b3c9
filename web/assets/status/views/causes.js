// Blockers grouped by what they share.

/** @import { CommonCause, Summary } from "../api.js" */
import { blockerDetails } from "../blocker.js";
import { h } from "../dom.js";
import { feed } from "../feed.js";
import { COMMON_CAUSES } from "../queries.js";
import { answered, caveats, isCurrent, notice } from "../states.js";
import {
  age,
  badge,
  capped,
  disclosure,
  heading,
  heldUp,
  placeholder,
  qualifiedName,
  summaryLine,
  tag,
} from "../widgets.js";
import { counted, label } from "../words.js";

/** @type {() => import("../main.js").View} */
export function causesView() {
  /** @type {import("../feed.js").Feed<{ commonCauses: CommonCause[], summary: Summary }>} */
  const causes = feed(COMMON_CAUSES, {}, (answer) => answer);
  const render = () => [
    heading("Common causes", "What blockers share. One fix here can free many clusters."),
    answered(causes, ({ commonCauses, summary }) => [
      caveats(summary),
      commonCauses.length > 0
        ? capped("causes", commonCauses, 30, (shown) => h("div.stack", null, shown.map(card)))
        : placeholder(
            "ahead",
            isCurrent(summary) ? "No common causes" : "No common causes in sight",
            h("p", null, "Blockers appear here, grouped by what they share."),
          ),
    ]),
  ];
  return { title: "Common causes", render };
}

/** @param {CommonCause} common */
function card({ cause, culprit, stuck, since, blockerCount, clusters, deletions, example }) {
  const key = `${cause} ${culprit}`;
  return disclosure(
    key,
    false,
    summaryLine(
      badge(stuck ? "STUCK" : "WAITING"),
      [h("strong", null, culprit), tag(label(cause))],
      `Holds ${counted(blockerCount, "object")} in ${clusters.length < deletions.length ? counted(deletions.length, "deletion") : counted(clusters.length, "cluster")}`,
      age(since),
    ),
    () => [
      h("div.part", null, h("h3", null, "Held up"), heldUp(key, clusters, deletions)),
      h(
        "div.part",
        null,
        h("h3", null, "Oldest blocker"),
        h("p", null, qualifiedName(example), `: ${example.message}`),
        blockerCount > 1 &&
          notice(
            `What follows is for this one of the ${blockerCount.toLocaleString("en")}.`,
            "Each link above leads to the commands for its own objects.",
          ),
      ),
      ...blockerDetails(example),
    ],
  );
}
