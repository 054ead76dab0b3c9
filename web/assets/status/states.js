// What a view shows instead of its answer, or above it, when the answer is missing or not current.

/** @import { Content } from "./dom.js" */
/** @import { Failure } from "./client.js" */
/** @import { Answer } from "./feed.js" */
import { h } from "./dom.js";
import { clusterAddress, fleetAddress } from "./links.js";
import { age, icon, placeholder } from "./widgets.js";

/** @typedef {{ staleSince: string | null, gaps?: string[] }} Freshness */

/** @type {(title: string, ...content: Content[]) => HTMLElement} */
export const notice = (title, ...content) =>
  h(
    "div.notice",
    { "data-key": title },
    icon("problem"),
    h("div", null, h("strong", { role: "alert" }, title), " ", ...content),
  );

/**
 * Marks the element that says why the page is not current. The top bar repeats its words, and the styles grey the rest.
 * @type {(words: string, element: HTMLElement) => HTMLElement}
 */
function lapse(words, element) {
  element.dataset.lapse = words;
  return element;
}

/** @param {{ reason: string, lastHeard?: Date }} client */
export const disconnection = ({ reason, lastHeard }) =>
  lapse(
    "Disconnected",
    notice(
      "Disconnected.",
      sentence(reason || "the service does not answer"),
      lastHeard && [" Nothing here has been updated for ", age(lastHeard.toISOString(), Date.now()), "."],
      " Reconnecting…",
    ),
  );

/** @param {string} message */
const sentence = (message) => `${message[0].toUpperCase()}${message.slice(1)}.`;

/**
 * @template T
 * @param {Answer<T>} answer
 * @param {(data: T) => Content} render
 * @param {Content} [ifForbidden]
 * @returns {HTMLElement}
 */
export function answered({ data, failure }, render, ifForbidden) {
  if (data !== undefined) {
    return h(
      "div.answer",
      null,
      failure && lapse("Not current", notice("Not current.", `This is the last known state: ${failure.message}.`)),
      render(data),
    );
  }
  return failure ? failed(failure, ifForbidden) : h("div.placeholder.loading", { role: "status" }, "Loading…");
}

/** @type {(failure: Failure, ifForbidden: Content) => HTMLElement} */
function failed({ code, message }, ifForbidden) {
  const reason = h("p", null, sentence(message));
  if (code === "FORBIDDEN") return placeholder("lock", "Forbidden", reason, ifForbidden);
  const title = code === "CANNOT_TELL" || code === "RESUBSCRIBE" ? "Cannot tell" : "No answer";
  return lapse(title, placeholder("unknown", title, reason));
}

/** @param {Freshness} freshness */
export const isCurrent = ({ staleSince, gaps = [] }) => !staleSince && gaps.length === 0;

/** @param {Freshness} freshness */
export const caveats = ({ staleSince, gaps = [] }) => [
  staleSince &&
    lapse(
      "Stale",
      notice("Stale.", "Part of this stopped updating ", age(staleSince), " ago. This is the last known state."),
    ),
  gaps.length > 0 &&
    notice(
      "Incomplete.",
      "Entries may be missing:",
      h(
        "ul",
        null,
        gaps.map((gap) => h("li", null, gap)),
      ),
    ),
];

/** For a caller who may not list Clusters, but may read one that they can name. */
export function openByName() {
  /** @param {SubmitEvent & { target: HTMLFormElement }} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const [namespace, name] = [...new FormData(event.target).values()].map((value) => String(value).trim());
    location.hash = name ? clusterAddress(namespace, name) : fleetAddress({ namespace });
  };
  return h(
    "form.fields",
    { onsubmit },
    h("label", null, "Namespace", h("input", { name: "namespace", required: true, autocapitalize: "off" })),
    h("label", null, "Cluster (optional)", h("input", { name: "cluster", autocapitalize: "off" })),
    h("button.primary", null, "Open"),
  );
}

/** @type {(refusal: string | false, onToken: (token: string) => void) => HTMLElement} */
export function tokenPrompt(refusal, onToken) {
  /** @param {SubmitEvent & { target: HTMLFormElement }} event */
  const onsubmit = (event) => {
    event.preventDefault();
    onToken(
      String(new FormData(event.target).get("token"))
        .trim()
        .replace(/^Bearer\s+/i, ""),
    );
    event.target.reset();
  };
  return placeholder(
    "lock",
    "Sign in with a Kubernetes token",
    h("p", null, "You will see the Clusters that it may read. It is kept until this tab closes."),
    refusal && notice("Token refused.", refusal),
    h(
      "form.fields",
      { method: "post", onsubmit },
      h(
        "label",
        null,
        "Token",
        h("input", { name: "token", type: "password", required: true, autocomplete: "off", autofocus: true }),
      ),
      h("button.primary", null, "Sign in"),
    ),
    h("p", null, "To get one: ", h("code", null, "kubectl create token NAME -n NAMESPACE")),
  );
}
