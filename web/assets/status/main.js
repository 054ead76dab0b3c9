// Connects, opens the view that the address names, and draws it again whenever anything changes.

/** @import { Content } from "./dom.js" */
import { h, patch } from "./dom.js";
import { client, stopAllFeeds, stopUndrawnFeeds } from "./feed.js";
import { parseAddress } from "./links.js";
import { notice, tokenPrompt } from "./states.js";
import { causesView } from "./views/causes.js";
import { clusterView } from "./views/cluster.js";
import { fleetView } from "./views/fleet.js";
import { leftoversView } from "./views/leftovers.js";
import { objectView } from "./views/object.js";
import { providersView } from "./views/providers.js";
import { age, badge, choices, placeholder } from "./widgets.js";

/** @typedef {{ title: string, render: () => Content }} View */

const TOKEN_KEY = "capi-status-token";
const BATCH_MS = 100;

const token = () => sessionStorage.getItem(TOKEN_KEY) ?? "";
const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @type {View} */
let view;
let visit = 0;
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
  choices.clear();
  visit += 1;
  view = openView();
  document.title = `${view.title} · capi-status`;
  const tabs = [...document.querySelectorAll("nav.tabs a")];
  const current = tabs.find((tab) => tab.getAttribute("href") === location.hash) ?? tabs[0];
  for (const tab of tabs) tab.ariaCurrent = tab === current ? "page" : null;
  draw();
}

/** @param {string} newToken Empty to sign out. */
function signIn(newToken) {
  // GraphiQL keeps its history here, with the previous token in it.
  sessionStorage.clear();
  sessionStorage.setItem(TOKEN_KEY, newToken);
  client.connect(newToken);
  navigate();
}

function draw() {
  const { state } = client;
  const connection = {
    connecting: badge("BUSY", "Connecting"),
    live: badge("FINE", "Live"),
    disconnected: badge("PROBLEM", "Disconnected"),
    refused: badge("UNKNOWN", "Signed out"),
  };
  patch(
    find("#session"),
    h(
      "div",
      null,
      h("span", { role: "status" }, connection[state]),
      token() && state !== "refused" && h("button", { type: "button", onclick: () => signIn("") }, "Sign out"),
    ),
  );
  patch(
    find("main"),
    h(
      "main",
      null,
      state === "disconnected" &&
        notice(
          "Disconnected.",
          "Nothing here has been updated for ",
          age(client.lastHeard.toISOString()),
          ". Reconnecting…",
        ),
      state === "refused"
        ? tokenPrompt(token() !== "" && client.refusal, signIn)
        : h("div.view", { "data-key": visit, "data-connection": state }, view.render()),
    ),
  );
  stopUndrawnFeeds();
}

function drawSoon() {
  drawTimer ||= setTimeout(() => {
    drawTimer = 0;
    draw();
  }, BATCH_MS);
}

addEventListener("hashchange", () => {
  navigate();
  scrollTo(0, 0);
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
