// The pieces that views share.

/** @import { Content } from "./dom.js" */
/** @import { ClusterStatus, Message, Ref } from "./api.js" */
import { now } from "./clock.js";
import { h } from "./dom.js";
import { isCluster, keyOf, objectAddress } from "./links.js";
import { choices } from "./visit.js";
import { counted, duration, label } from "./words.js";

/** @param {string} name */
export const icon = (name) => h(`span.icon.${name.toLowerCase()}`, { "aria-hidden": "true" });

/**
 * Each status has a word and a shape of its own, so that none depends on its colour.
 * @type {(status: ClusterStatus, text?: string) => HTMLElement}
 */
export const badge = (status, text = label(status)) => h("span.badge", { "data-status": status }, icon(status), text);

/** @param {string} text */
export const tag = (text) => h("span.tag", null, text);

/** @type {(time: string, from?: number) => HTMLElement} The time since it, or until it. */
export function age(time, from = now()) {
  const date = new Date(time);
  return h("time", { datetime: time, title: date.toLocaleString() }, duration(Math.abs(from - date.getTime()) / 1000));
}

/** @param {{ kind: string, name: string }} object */
export const objectName = ({ kind, name }) =>
  h("span.object", null, h("span.kind", null, kind), " ", h("span.name", null, name));

/** @param {Ref} object */
export const qualifiedName = ({ kind, namespace, name }) =>
  objectName({ kind, name: namespace ? `${namespace}/${name}` : name });

/** @param {Ref} object */
export const objectLink = (object) => h("a.quiet", { href: objectAddress(object) }, objectName(object));

/**
 * Links to the Clusters and the deletions that something holds up. A Cluster that is being deleted is in both lists.
 * @type {(key: string, clusters: Ref[], deletions: Ref[]) => Content}
 */
export const heldUp = (key, clusters, deletions) =>
  capped(key, [...clusters, ...deletions.filter((target) => !isCluster(target))], 6, (shown) =>
    h(
      "ul.chips",
      null,
      shown.map((target) =>
        h("li", { "data-key": keyOf(target) }, h("a", { href: objectAddress(target) }, qualifiedName(target))),
      ),
    ),
  );

/** @param {Message} message */
export const aggregated = ({ headline, reasons, omitted }) => [
  h("p.headline", null, headline),
  reasons.length > 0 &&
    h(
      "ul.reasons",
      null,
      reasons.map(({ subject, text }) => h("li", null, `${subject}: ${text}`)),
      omitted > 0 && h("li", null, `And ${counted(omitted, "object")} with other issues`),
    ),
];

/** @type {(title: Content, subtitle: Content, above?: Content) => HTMLElement} */
export const heading = (title, subtitle, above) =>
  h(
    "header.heading",
    null,
    above && h("p.crumbs", null, above),
    h("h1", { tabindex: -1 }, title),
    h("div.subtitle", null, subtitle),
  );

/** @type {(title: string, count: number | null, ...content: Content[]) => HTMLElement} */
export const section = (title, count, ...content) =>
  h(
    "section",
    { "data-key": title },
    h("h2", null, title, count != null && h("span.count", null, count.toLocaleString("en"))),
    ...content,
  );

/** @param {[string, Content][]} entries Those without a value are left out. */
export const facts = (entries) =>
  h(
    "dl.facts",
    null,
    entries.map(([name, value]) => (value || value === 0) && h("div", null, h("dt", null, name), h("dd", null, value))),
  );

/** @type {(symbol: string, title: string, ...content: Content[]) => HTMLElement} */
export const placeholder = (symbol, title, ...content) =>
  h("div.placeholder", null, icon(symbol), h("h2", null, title), ...content);

/** @type {(kind: string, columns: string[], rows: HTMLElement[]) => HTMLElement} */
export const table = (kind, columns, rows) =>
  h(
    `table.${kind}`,
    null,
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        columns.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h("tbody", null, rows),
  );

/** @type {(start: Content, title: Content, text: Content, end?: Content) => HTMLElement[]} */
export const summaryLine = (start, title, text, end) => [
  h("span.start", null, start),
  h("span.middle", null, h("span.title", null, title), h("span.text", null, text)),
  h("span.end", null, end),
];

/**
 * A card that opens. Its body is built only while it is open.
 * @param {string} key
 * @param {boolean} startsOpen
 * @param {Content} summary
 * @param {() => Content} body
 */
export function disclosure(key, startsOpen, summary, body) {
  // Remembered, so that a card does not close under the reader when another takes its place.
  if (startsOpen && !choices.has(key)) choices.set(key, true);
  const open = Boolean(choices.get(key));
  return h(
    "div.disclosure",
    { "data-key": key },
    h(
      "button.summary",
      { type: "button", "aria-expanded": String(open), onclick: () => choices.set(key, !open) },
      summary,
      icon("chevron"),
    ),
    open && h("div.body", null, body()),
  );
}

/**
 * The start of a list, with a button for more. It keeps the page small however large the fleet is.
 * @template T
 * @param {string} key
 * @param {T[]} items
 * @param {number} first
 * @param {(shown: T[]) => HTMLElement} render
 */
export function capped(key, items, first, render) {
  const limit = Number(choices.get(`limit ${key}`) ?? first);
  const hidden = items.length - limit;
  return [render(items.slice(0, limit)), moreButton(hidden, (step) => choices.set(`limit ${key}`, limit + step))];
}

/** @type {(hidden: number, show: (step: number) => void) => HTMLElement | false} */
export function moreButton(hidden, show) {
  const step = Math.min(hidden, 100);
  return (
    hidden > 0 &&
    h(
      "button.more",
      { type: "button", onclick: () => show(step) },
      `Show ${step} more`,
      hidden > step && ` of ${hidden.toLocaleString("en")}`,
    )
  );
}
