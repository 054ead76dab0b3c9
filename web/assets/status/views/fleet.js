// Every cluster, stuck first.

/** @import { Ref, SearchMatch } from "../api.js" */
/** @import { Answer } from "../feed.js" */
/** @import { Row } from "../fleet-rows.js" */
/** @import { Freshness } from "../states.js" */
import { h } from "../dom.js";
import { feedWhileDrawn } from "../feed.js";
import { fleetRows } from "../fleet-rows.js";
import { fleetAddress, rowAddress } from "../links.js";
import { SEARCH } from "../queries.js";
import { answered, caveats, isCurrent, openByName } from "../states.js";
import { WORST_FIRST } from "../statuses.js";
import { age, badge, capped, heading, icon, objectLink, placeholder, table } from "../widgets.js";
import { ACTIVITIES, counted, fraction, label } from "../words.js";

/** @typedef {Record<"q" | "status" | "activity" | "namespace", string>} Filters */

/** A longer menu is slow to draw and no use. The search finds namespaces too. */
const NAMESPACES_IN_MENU = 200;
const PART_OF_A_NAME = /^[a-z0-9.-]{1,253}$/;

/** @type {(address: URLSearchParams) => import("../main.js").View} */
export function fleetView(address) {
  const read = (/** @type {string} */ name) => address.get(name) ?? "";
  const filters = { q: read("q"), status: read("status"), activity: read("activity"), namespace: read("namespace") };
  /** @param {Partial<Filters>} change */
  const choose = (change) => history.replaceState(history.state, "", fleetAddress(Object.assign(filters, change)));

  /** @param {{ rows: Row[] } & Freshness} fleet */
  const content = (fleet) => {
    if (fleet.rows.length === 0) return [caveats(fleet), empty(fleet)];
    const members = membersFound(filters);
    const words = filters.q.toLowerCase().split(/\s+/).filter(Boolean);
    const hasWords = (/** @type {Row} */ row) => words.every((word) => searchText(row).includes(word));
    const found = fleet.rows
      .filter((row) => !filters.activity || row.activities.some((activity) => activity === filters.activity))
      .filter((row) => members.data?.has(row.address) || hasWords(row));
    const listed = found.filter((row) => !filters.status || row.status === filters.status);
    const drawRow = (/** @type {Row} */ row) => tableRow(row, !hasWords(row) && members.data?.get(row.address));
    return [
      caveats(fleet),
      tiles(found, filters.status, (status) => choose({ status })),
      listed.length > 0
        ? capped("fleet", listed, 50, (shown) =>
            table("fleet", ["Status", "Cluster", "Why", "Under way", "Machines"], shown.map(drawRow)),
          )
        : answered(members, nothingMatches),
    ];
  };

  const render = () => {
    // The whole fleet fills the menu. The chosen namespace has its own answer, which may be a refusal.
    const whole = fleetRows(null);
    const chosen = fleetRows(filters.namespace || null);
    return [
      heading("Fleet", chosen.data && totals(chosen.data.rows)),
      Boolean(whole.data?.rows.length || filters.namespace) && toolbar(whole.data?.rows ?? [], filters, choose),
      answered(chosen, content, openByName()),
    ];
  };
  return { title: "Fleet", render };
}

/**
 * For each row that has one, a member with the search text in its name.
 * @type {(filters: Filters) => Answer<Map<string, Ref>>}
 */
function membersFound({ q, namespace }) {
  const text = q.trim().toLowerCase();
  if (!PART_OF_A_NAME.test(text)) return { data: new Map() };
  return feedWhileDrawn(
    SEARCH,
    { text, namespace: namespace || null },
    (/** @type {{ search: SearchMatch[] }} */ { search }) =>
      new Map(search.map(({ object, cluster }) => [rowAddress(object, cluster), object])),
  );
}

/** @param {Row[]} rows Together, the numbers are those of the tiles. */
function totals(rows) {
  const { cluster = [], leftovers, stray } = Object.groupBy(rows, (row) => row.subject);
  return [
    counted(cluster.length, "cluster"),
    leftovers && [" · ", h("a", { href: "#/leftovers" }, `leftovers of ${counted(leftovers.length, "cluster")}`)],
    stray && ` · ${counted(stray.length, "object")} without a cluster`,
  ];
}

/** @type {(rows: Row[], filters: Filters, choose: (change: Partial<Filters>) => void) => HTMLElement} */
function toolbar(rows, filters, choose) {
  /** @type {(filter: keyof Filters, name: string, options: string[][]) => HTMLElement} */
  const menu = (filter, name, options) =>
    h(
      "select",
      { "data-key": filter, "aria-label": name, oninput: (event) => choose({ [filter]: event.target.value }) },
      options.map(([value, text]) =>
        h("option", { "data-key": value, value, selected: value === filters[filter] }, text),
      ),
    );
  const inFleet = new Set(rows.map((row) => row.namespace));
  const offered = new Set([filters.namespace, ...(inFleet.size <= NAMESPACES_IN_MENU ? inFleet : [])].filter(Boolean));
  const namespaces = [...offered].sort().map((namespace) => [namespace, namespace]);
  return h(
    "div.toolbar",
    { role: "search" },
    h("input", {
      type: "search",
      "aria-label": "Search",
      placeholder: "Search names and messages",
      value: filters.q,
      oninput: (event) => choose({ q: event.target.value }),
    }),
    menu("activity", "Under way", [["", "Any activity"], ...Object.entries(ACTIVITIES)]),
    namespaces.length > 0 && menu("namespace", "In namespace", [["", "All namespaces"], ...namespaces]),
  );
}

/** @type {(rows: Row[], chosen: string, choose: (status: string) => void) => HTMLElement} */
function tiles(rows, chosen, choose) {
  const byStatus = Map.groupBy(rows, (row) => row.status);
  return h(
    "div.tiles",
    { role: "group", "aria-label": "Filter by status" },
    WORST_FIRST.map((status) => {
      const count = byStatus.get(status)?.length ?? 0;
      const pressed = chosen === status;
      return h(
        count ? "button.tile" : "button.tile.none",
        {
          type: "button",
          "data-status": status,
          "aria-pressed": String(pressed),
          onclick: () => choose(pressed ? "" : status),
        },
        h("span", null, icon(status), label(status)),
        " ",
        h("strong", null, count.toLocaleString("en")),
      );
    }),
  );
}

/** @param {Freshness} freshness */
const empty = (freshness) =>
  placeholder(
    "ahead",
    isCurrent(freshness) ? "No clusters" : "No clusters in sight",
    h("p", null, "Clusters that you may list appear here as they are created."),
  );

const nothingMatches = () =>
  placeholder(
    "unknown",
    "Nothing matches",
    h("p", null, "Change the search or the menus, or press the chosen status again."),
  );

/** @param {Row} row */
function searchText({ namespace, name, reason }) {
  const { headline, reasons } = reason.messageParts;
  const lines = reasons.map(({ subject, text }) => `${subject}: ${text}`);
  return [`${namespace}/${name}`, headline, ...lines].join(" ").toLowerCase();
}

/** @type {(row: Row, found?: Ref | false) => HTMLElement} `found` is the member that the search has matched. */
function tableRow(row, found) {
  const { namespace, name, address, status, reason, note, machines } = row;
  // While a change goes well, its headline says more than the step that one Machine is at.
  const [worst, ...others] = status === "BUSY" && row.change ? [] : reason.messageParts.reasons;
  return h(
    "tr",
    { "data-key": address },
    h("td", null, badge(status)),
    h(
      "td",
      null,
      h("a", { href: address, "aria-label": `${namespace}/${name}` }, name),
      note && h("span.tag", null, note),
      h("p.muted", null, namespace),
    ),
    h(
      "td",
      null,
      worst && h("p.muted.clamped", null, worst.subject),
      h(
        "p.clamped",
        null,
        worst?.text ?? reason.messageParts.headline,
        others.length > 0 && h("span.muted", null, ` · ${counted(others.length, "more reason")}`),
      ),
      found && h("p.found", null, "Has ", objectLink(found)),
    ),
    h("td", null, underWay(row)),
    h("td", null, machines),
  );
}

/** @param {Row} row */
function underWay({ activities, change, reason }) {
  const since = change?.since ?? reason.since;
  const progress = (change && fraction(change)) || (reason.phase && label(reason.phase));
  const names = activities.map((activity) => ACTIVITIES[activity]).join(", ");
  return since && [h("p", null, names || "Change", " for ", age(since)), progress && h("p.muted", null, progress)];
}
