// The time that ages are counted to: the present, or the time of a recording.

import { client } from "./feed.js";
import { RECORDED_AT } from "./queries.js";

/** @type {string | null | undefined} Null for a live source, and undefined until the service has said. */
export let recordedAt;

// The service may restart on another source, so this is asked for as long as the page is open.
client.follow(
  RECORDED_AT,
  {},
  (answer) => (recordedAt = answer.recordedAt),
  () => {},
);

/** In milliseconds, as `Date.now` gives it. */
export const now = () => (recordedAt ? Date.parse(recordedAt) : Date.now());
