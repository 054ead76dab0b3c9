// How the API's values read on the page.

/** @import { ClusterStatus, DeletionState, OperationType } from "./api.js" */
import { WORST_FIRST } from "./statuses.js";

/** @typedef {OperationType | "DELETION"} Activity */

/** @type {Record<Activity, string>} */
export const ACTIVITIES = {
  PROVISIONING: "Creation",
  SCALING: "Scaling",
  ROLLOUT: "Rollout",
  UPGRADE: "Upgrade",
  REMEDIATION: "Repair",
  DELETION: "Deletion",
};

/** @param {ClusterStatus} status Its place in the API's order, in which the worst is 0. */
export const severity = (status) => WORST_FIRST.indexOf(status);

/**
 * The page shows a deletion's state in the words of a Cluster's status. Only one of them differs.
 * @type {(deletion: { state: DeletionState }) => ClusterStatus}
 */
export const statusOf = ({ state }) => (state === "PROGRESSING" ? "DELETING" : state);

/** @type {<D extends { state: DeletionState }>(deletions: D[]) => D[]} */
export const worstFirst = (deletions) => deletions.toSorted((a, b) => severity(statusOf(a)) - severity(statusOf(b)));

/** @param {string} constant `PRE_DRAIN_HOOK` becomes `Pre-drain hook`. */
export const label = (constant) =>
  constant[0] + constant.slice(1).toLowerCase().replace(/^re_/, "re-").replaceAll("_", " ");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {{ done: number | null, total: number | null }} progress */
export const fraction = ({ done, total }) => (total ? `${done} of ${counted(total, "Machine")}` : "");

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)}d`;
  if (hours) return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
  return minutes ? `${minutes}m` : `${Math.max(0, Math.floor(seconds))}s`;
}
