// One blocker or risk: what holds the object, how we know, and the ways out.

/** @import { Content } from "./dom.js" */
/** @import { Blocker, Remedy, Risk } from "./api.js" */
import { now } from "./clock.js";
import { h } from "./dom.js";
import { drainDetails, volumeDetails, workloadDetails } from "./holdouts.js";
import { keyOf } from "./links.js";
import { age, badge, capped, disclosure, icon, objectName, section, summaryLine, tag } from "./widgets.js";
import { label } from "./words.js";

const OUTCOME_MS = 3000;
let lastCopy = { command: "", outcome: "", at: 0 };

/** @type {(key: string, blockers: Blocker[]) => HTMLElement | false} */
export const blockerSection = (key, blockers) =>
  blockers.length > 0 && section("Blockers", blockers.length, blockerList(`blockers ${key}`, blockers));

/** @type {(key: string, blockers: Blocker[]) => Content} */
const blockerList = (key, blockers) =>
  capped(key, blockers, 10, (shown) =>
    h(
      "div.stack",
      null,
      shown.map((blocker, index) =>
        disclosure(
          `blocker ${keyOf(blocker)}`,
          index === 0,
          summaryLine(
            badge(blocker.state),
            [objectName(blocker), tag(label(blocker.cause))],
            blocker.message,
            age(blocker.since),
          ),
          () => blockerDetails(blocker),
        ),
      ),
    ),
  );

/** @type {(title: string, risks: Risk[]) => HTMLElement | false} */
export const riskSection = (title, risks) =>
  risks.length > 0 &&
  section(
    title,
    risks.length,
    capped(title, risks, 5, (shown) =>
      h(
        "div.stack",
        null,
        shown.map((risk) =>
          disclosure(
            `risk ${keyOf(risk)}`,
            false,
            summaryLine(badge("WAITING", "Later"), [objectName(risk), tag(label(risk.cause))], risk.message),
            () => remedyList(risk.remedies),
          ),
        ),
      ),
    ),
  );

/** @param {Blocker} blocker */
export function blockerDetails(blocker) {
  const { path, state, stuckAt, basis, drain, volumes, evidence, remedies, prevention, docs } = blocker;
  return [
    path.length > 1 &&
      h(
        "ol.path",
        { "aria-label": "Path to the blocker" },
        path.map((step) => h("li", null, objectName(step))),
      ),
    state === "WAITING" &&
      stuckAt &&
      Date.parse(stuckAt) > now() &&
      h("p.muted", null, "It may clear by itself, and counts as stuck in ", age(stuckAt), "."),
    drain && drainDetails(drain),
    volumes && volumeDetails(volumes),
    (drain || volumes || blocker.cause === "NODE_NOT_JOINED") && workloadDetails(blocker),
    remedyList(remedies),
    evidence.length > 0 &&
      h(
        "div.part",
        null,
        h("h3", null, "Evidence", basis === "INFERRED" && tag("The cause is inferred")),
        h(
          "ul.evidence",
          null,
          evidence.map((item) =>
            h(
              "li",
              null,
              h("span.muted", null, label(item.source)),
              h(
                "div",
                null,
                h("code", null, item.name),
                h(
                  "span.muted",
                  null,
                  " on ",
                  item.object.kind,
                  " ",
                  item.object.name,
                  item.time && [", ", age(item.time), " ago"],
                ),
                h("p.verbatim", null, item.detail),
              ),
            ),
          ),
        ),
      ),
    prevention && h("div.part", null, h("h3", null, "Next time"), h("p", null, prevention)),
    h("p", null, h("a", { href: `./${docs}` }, `More on this cause: ${label(blocker.cause).toLowerCase()}`)),
  ];
}

/** @type {(remedies: Remedy[], order?: string) => HTMLElement | false} */
export const remedyList = (remedies, order = "safest first") =>
  remedies.length > 0 &&
  h(
    "div.part",
    null,
    h("h3", null, "What to do", remedies.length > 1 && h("span.muted", null, order)),
    h(
      "ol.remedies",
      null,
      remedies.map(({ description, command, commandForAll, risk }) =>
        h(
          "li",
          null,
          h("p", null, description),
          risk && h("p.risk", null, icon("problem"), h("span", null, h("strong", null, "Risk: "), risk)),
          command && commandBox(command),
          commandForAll && [
            h("p.muted", null, "The same for all such objects of this cluster:"),
            commandBox(commandForAll),
          ],
        ),
      ),
    ),
  );

/** @param {string} command */
function commandBox(command) {
  /** @param {{ currentTarget: HTMLElement }} event */
  const onclick = async ({ currentTarget: button }) => {
    try {
      await navigator.clipboard.writeText(command);
      lastCopy = { command, outcome: "Copied", at: Date.now() };
    } catch {
      // Browsers keep the clipboard from pages on plain HTTP. Selected, the command is one keystroke away.
      getSelection()?.selectAllChildren(button.closest(".command")?.firstChild ?? button);
      lastCopy = { command, outcome: "Selected: now copy it", at: Date.now() };
    }
  };
  const lines = command.trim().split("\n").length;
  const isRecent = lastCopy.command === command && Date.now() - lastCopy.at < OUTCOME_MS;
  return h(
    "div.command",
    null,
    h("pre", null, command),
    h(
      "div",
      null,
      h("button", { type: "button", "aria-live": "polite", onclick }, isRecent ? lastCopy.outcome : "Copy"),
      // The box scrolls, so its end may be out of sight.
      lines > 1 && h("p.muted", null, `${lines} lines`),
    ),
  );
}
