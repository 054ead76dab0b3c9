// What has outlived its Cluster.

/** @import { Leftovers, LeftoversPage } from "../api.js" */
import { remedyList } from "../blocker.js";
import { h } from "../dom.js";
import { pagesWhileDrawn } from "../feed.js";
import { keyOf, objectAddress } from "../links.js";
import { LEFTOVERS } from "../queries.js";
import { answered, caveats, isCurrent } from "../states.js";
import { choices } from "../visit.js";
import {
  age,
  badge,
  capped,
  disclosure,
  heading,
  moreButton,
  objectLink,
  placeholder,
  summaryLine,
  tag,
} from "../widgets.js";
import { counted, statusOf } from "../words.js";

/** @type {() => import("../main.js").View} */
export function leftoversView() {
  const render = () => [
    heading("Leftovers", "What still exists of Clusters that are gone. The servers among it keep running and billing."),
    answered(
      pagesWhileDrawn(LEFTOVERS, {}, (answer) => answer.leftovers, Number(choices.get("pages") ?? 1)),
      list,
    ),
  ];
  return { title: "Leftovers", render };
}

/** @param {LeftoversPage[]} pages */
function list(pages) {
  const [first] = pages;
  const shown = pages.flatMap((page) => page.nodes);
  return [
    caveats(first),
    shown.length > 0
      ? h("div.stack", null, shown.map(card))
      : placeholder(isCurrent(first) ? "fine" : "unknown", isCurrent(first) ? "No leftovers" : "No leftovers in sight"),
    moreButton(first.totalCount - shown.length, () => choices.set("pages", pages.length + 1)),
  ];
}

/** @type {(left: Leftovers, index: number) => HTMLElement} */
function card(left, index) {
  const name = `${left.namespace}/${left.cluster}`;
  const status = left.deletions.some(({ state }) => state === "STUCK") ? badge("STUCK") : badge("PROBLEM", "Left");
  return disclosure(
    name,
    index === 0,
    summaryLine(
      status,
      h("strong", null, name),
      `${counted(left.objects.length, "object")}, ${counted(left.deletions.length, "deletion")} under way`,
    ),
    () => [leftoverRemedies(left), h("div", null, leftoverObjects(left))],
  );
}

/** @param {Leftovers} left */
export const leftoverRemedies = ({ remedies }) => remedyList(remedies, "in this order");

/** @param {Leftovers} left */
export function leftoverObjects({ namespace, cluster, objects, deletions }) {
  const deletionOf = new Map(deletions.map((deletion) => [keyOf(deletion.target), deletion]));
  return capped(`${namespace}/${cluster}`, objects, 20, (shown) =>
    h(
      "ul.rows.card",
      null,
      shown.map(({ object, deletingSince }) => {
        const deletion = deletionOf.get(keyOf(object));
        const reason = deletion?.messageParts.reasons[0];
        return h(
          "li",
          { "data-key": keyOf(object) },
          summaryLine(
            deletion ? badge(statusOf(deletion)) : tag(deletingSince ? "deleting" : "not deleted"),
            objectLink(object),
            deletion && [
              reason && reason.subject !== `${object.kind} ${object.name}` && `${reason.subject}: `,
              reason?.text ?? deletion.messageParts.headline,
              " · ",
              h("a", { href: objectAddress(object) }, "details and remedies"),
            ],
            deletingSince && age(deletingSince),
          ),
        );
      }),
    ),
  );
}
