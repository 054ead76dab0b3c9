// A cluster's objects, with the path to each blocker picked out.

/** @import { Blocker, Member } from "./api.js" */
import { h } from "./dom.js";
import { keyOf } from "./links.js";
import { choices } from "./visit.js";
import { badge, capped, objectLink, section, tag } from "./widgets.js";
import { counted } from "./words.js";

const FIRST = 40;

/** @type {(members: Member[], total: number, blockers: Blocker[]) => HTMLElement} */
export function objectTree(members, total, blockers) {
  const blockerOf = new Map(blockers.map((blocker) => [keyOf(blocker), blocker]));
  const onPath = leadingTo(members, new Set(blockers.flatMap((blocker) => blocker.path.map(keyOf))));
  const onlyPaths = onPath.size > 0 && Boolean(choices.get("only paths") ?? members.length > FIRST);

  /** @param {Member} member */
  const node = (member) => {
    const blocker = blockerOf.get(keyOf(member));
    return h(
      onPath.has(member) ? "li.on-path" : "li",
      { "data-key": keyOf(member) },
      h(
        "div.node",
        null,
        objectLink(member),
        blocker ? badge(blocker.state, "Blocker") : member.deletingSince && tag("deleting"),
        member.paused && tag("paused"),
        !blocker && onPath.has(member) && h("span.unseen", null, "on the path to a blocker"),
      ),
    );
  };
  return section(
    "Objects",
    total,
    total > members.length && h("p.muted", null, `This list has ${counted(members.length, "object")}, blockers first.`),
    onPath.size > 0 &&
      h(
        "button.toggle",
        { type: "button", onclick: () => choices.set("only paths", !onlyPaths) },
        onlyPaths ? "Show all" : "Only paths to blockers",
      ),
    capped("tree", onlyPaths ? members.filter((member) => onPath.has(member)) : members, FIRST, (shown) =>
      nest(shown, node),
    ),
  );
}

/**
 * The members with these keys, and everything above them.
 * @type {(members: Member[], keys: Set<string>) => Set<Member>}
 */
function leadingTo(members, keys) {
  /** @type {Member[]} */
  const lineage = [];
  return new Set(
    members.flatMap((member) => {
      lineage.splice(member.depth, Infinity, member);
      return keys.has(keyOf(member)) ? [...lineage] : [];
    }),
  );
}

/** @type {(members: Member[], node: (member: Member) => HTMLElement) => HTMLElement} */
function nest(members, node) {
  const root = h("ul.tree.card");
  /** @type {HTMLElement[]} */
  const lineage = [];
  for (const member of members) {
    const item = node(member);
    lineage.splice(member.depth, Infinity, item);
    const parent = lineage.at(-2);
    (parent ? (parent.children[1] ?? parent.appendChild(h("ul"))) : root).append(item);
  }
  return root;
}
