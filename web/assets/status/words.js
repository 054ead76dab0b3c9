// How the API's values read on the page.

import { isCluster } from "./links.js";

/** Worst first. Each has a word and a shape of its own, so that none depends on its colour. */
export const STATUSES = {
  STUCK: "Stuck",
  PROBLEM: "Problem",
  WAITING: "Waiting",
  UNKNOWN: "Unknown",
  PROGRESSING: "Deleting",
  BUSY: "Busy",
  FINE: "Fine",
};

/** @typedef {keyof typeof STATUSES} Status */

const WORST_FIRST = Object.keys(STATUSES);

/** @param {Status} status */
export const severity = (status) => WORST_FIRST.indexOf(status);

/**
 * A Cluster's status is that of its own deletion, else that of the worst among its members unless its health is worse.
 * @template {import("./api.js").DeletionBrief} D
 * @param {import("./api.js").Verdict} health
 * @param {D[]} deletions
 * @returns {D | undefined}
 */
export const decidingDeletion = (health, deletions) =>
  deletions.find(({ target }) => isCluster(target)) ??
  worstFirst(deletions).find(({ state }) => severity(state) <= severity(health));

/** @type {<D extends { state: Status }>(deletions: D[]) => D[]} */
export const worstFirst = (deletions) => deletions.toSorted((a, b) => severity(a.state) - severity(b.state));

/** @param {string} constant `PRE_DRAIN_HOOK` becomes `Pre-drain hook`. */
export const label = (constant) =>
  constant[0] + constant.slice(1).toLowerCase().replace(/^re_/, "re-").replaceAll("_", " ");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)}d`;
  if (hours) return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
  return minutes ? `${minutes}m` : `${Math.max(0, Math.floor(seconds))}s`;
}

/** @param {string} message An aggregated message: a headline, then a line for each reason. */
export function splitMessage(message) {
  const [headline, ...reasons] = message.split("\n* ");
  return { headline, reasons };
}

/** @param {string} message Its worst reason, apart from the objects that this is about. */
export function gist(message) {
  const { headline, reasons } = splitMessage(message);
  const [, subject = "", reason = reasons[0] ?? headline] = reasons[0]?.match(/^(.*?): (.*)$/s) ?? [];
  return { subject, reason, others: Math.max(0, reasons.length - 1) };
}
