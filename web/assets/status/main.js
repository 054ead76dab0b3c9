// Connects, opens the view that the address names, and draws it again whenever anything changes.

/** @import { Content } from "./dom.js" */
import { recordedAt } from "./clock.js";
import { h, patch } from "./dom.js";
import { client, stopAllFeeds, stopUndrawnFeeds } from "./feed.js";
import { parseAddress } from "./links.js";
import { disconnection, tokenPrompt } from "./states.js";
import { causesView } from "./views/causes.js";
import { clusterView } from "./views/cluster.js";
import { fleetView } from "./views/fleet.js";
import { leftoversView } from "./views/leftovers.js";
import { objectView } from "./views/object.js";
import { providersView } from "./views/providers.js";
import { beginVisit, saveVisit } from "./visit.js";
import { badge, placeholder } from "./widgets.js";

/** @typedef {{ title: string, render: () => Content }} View */

const TOKEN_KEY = "capi-status-token";
const BATCH_MS = 100;

const token = () => sessionStorage.getItem(TOKEN_KEY) ?? "";
const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @type {View} */
let view;
/** @type {{ key: string, scroll?: number }} `scroll` is where to go once the view has its answer. */
let visit;
let drawTimer = 0;

/** @returns {View} */
function openView() {
  const { segments, filters } = parseAddress(location.hash);
  const [area, ...names] = segments;
  if (area === "") return fleetView(filters);
  if (area === "causes") return causesView();
  if (area === "providers") return providersView();
  if (area === "leftovers") return leftoversView();
  if (area === "clusters" && names.length === 2) return clusterView(names[0], names[1]);
  if (area === "objects" && names.length === 3) return objectView(names[0], names[1], names[2]);
  return {
    title: "No such page",
    render: () => placeholder("unknown", "No such page", h("a", { href: "#/" }, "Go to the fleet")),
  };
}

function navigate() {
  stopAllFeeds();
  visit = beginVisit();
  view = openView();
  document.title = `${view.title} · capi-status`;
  const tabs = [...document.querySelectorAll("nav.tabs a")];
  const current = tabs.find((tab) => tab.getAttribute("href") === location.hash) ?? tabs[0];
  for (const tab of tabs) tab.ariaCurrent = tab === current ? "page" : null;
  draw();
}

/** @param {string} newToken */
function signIn(newToken) {
  sessionStorage.setItem(TOKEN_KEY, newToken);
  client.connect(newToken);
  navigate();
}

function signOut() {
  // This also drops the visits, and GraphiQL's queries and history.
  sessionStorage.clear();
  signIn("");
}

/** Says "Live" only if nothing on the page says otherwise. */
function freshnessBadge() {
  const lapse = find("[data-lapse]")?.dataset.lapse;
  if (client.state === "refused") return badge("UNKNOWN", "Signed out");
  if (lapse) return badge("PROBLEM", lapse);
  if (client.state === "connecting" || recordedAt === undefined) return badge("BUSY", "Connecting");
  return recordedAt ? badge("UNKNOWN", "Recording") : badge("FINE", "Live");
}

function draw() {
  const { state } = client;
  const main = find("main");
  const [focused, hadPrompt] = [document.activeElement, find("[autofocus]")];
  patch(
    main,
    h(
      "main",
      null,
      state === "disconnected" && disconnection(client),
      recordedAt &&
        h("p.recording", null, `This is a recording. Ages are as of ${new Date(recordedAt).toLocaleString()}.`),
      state === "refused"
        ? tokenPrompt(token() !== "" && client.reason, signIn)
        : h("div.view", { "data-key": visit.key }, view.render()),
    ),
  );
  patch(
    find("#session"),
    h(
      "div",
      null,
      h("span", { role: "status" }, freshnessBadge()),
      token() && state !== "refused" && h("button", { type: "button", onclick: signOut }, "Sign out"),
    ),
  );
  stopUndrawnFeeds();

  if (!focused?.isConnected) main.focus({ preventScroll: true });
  // Browsers act on the attribute only once in a page's life.
  if (!hadPrompt) find("[autofocus]")?.focus();
  if (visit.scroll !== undefined && !find(".loading")) {
    scrollTo(0, visit.scroll);
    visit.scroll = undefined;
  }
}

function drawSoon() {
  drawTimer ||= setTimeout(() => {
    drawTimer = 0;
    draw();
  }, BATCH_MS);
}

const leave = () => saveVisit(visit.scroll ?? scrollY);

// The browser would scroll before the view has its answer.
history.scrollRestoration = "manual";
addEventListener("pagehide", leave);
// A page that the browser has kept in memory may hold a token from before a sign-out.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("popstate", () => {
  leave();
  navigate();
  find("main").focus({ preventScroll: true });
});
// Handlers only change state. The drawing follows here.
for (const type of ["click", "input"]) addEventListener(type, draw);
addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search instanceof HTMLElement && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    search.focus();
  }
});
// Ages move on without a message.
setInterval(() => document.hidden || drawSoon(), 1000);

client.onChange = drawSoon;
client.connect(token());
navigate();
