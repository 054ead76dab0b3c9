// The newest answer to an operation, in the shape that views read.

/** @import { PageInfo } from "./api.js" */
/** @import { Failure } from "./client.js" */
import { Client } from "./client.js";

/**
 * @template T
 * @typedef {{ data?: T, failure?: Failure }} Answer
 */
/**
 * @template T
 * @typedef {Answer<T> & { stop: () => void }} Feed
 */

export const client = new Client(new URL("graphql", location.href));

/** @type {Set<() => void>} */
const stoppers = new Set();
/** @type {Map<string, { feed: Feed<any>, drawn: boolean }>} */
const onDemand = new Map();

/**
 * After a failure the last answer stays, to be shown as out of date, unless access to it has ended.
 * @template T
 * @param {string} query
 * @param {object} variables
 * @param {(answer: any) => T | undefined} read Gives `undefined` while a state is incomplete.
 * @returns {Feed<T>}
 */
export function feed(query, variables, read) {
  const stopFollowing = client.follow(
    query,
    variables,
    (answer) => {
      const data = read(answer);
      if (data !== undefined) Object.assign(newest, { data, failure: undefined });
    },
    (failure) => Object.assign(newest, { failure, data: failure.code === "FORBIDDEN" ? undefined : newest.data }),
  );
  /** @type {Feed<T>} */
  const newest = { stop: () => stoppers.delete(newest.stop) && stopFollowing() };
  stoppers.add(newest.stop);
  return newest;
}

/**
 * A feed for one part of a view, which lasts as long as each drawing asks for it.
 * @type {typeof feed}
 */
export function feedWhileDrawn(query, variables, read) {
  const key = JSON.stringify([query, variables]);
  const entry = { feed: onDemand.get(key)?.feed ?? feed(query, variables, read), drawn: true };
  onDemand.set(key, entry);
  return entry.feed;
}

/**
 * The first `count` pages of a list, or as many as have come.
 * @template {{ pageInfo: PageInfo }} P
 * @param {string} query Takes `$after`.
 * @param {object} variables
 * @param {(answer: any) => P} read
 * @param {number} count
 * @returns {Answer<P[]>}
 */
export function pagesWhileDrawn(query, variables, read, count) {
  /** @type {P[]} */
  const pages = [];
  let failure;
  do {
    const page = feedWhileDrawn(query, { ...variables, after: pages.at(-1)?.pageInfo.endCursor }, read);
    failure ??= page.failure;
    if (!page.data) break;
    pages.push(page.data);
  } while (pages.length < count && pages.at(-1)?.pageInfo.hasNextPage);
  return { data: pages.length > 0 ? pages : undefined, failure };
}

export function stopUndrawnFeeds() {
  for (const [key, entry] of onDemand) {
    if (entry.drawn) entry.drawn = false;
    else if (onDemand.delete(key)) entry.feed.stop();
  }
}

export function stopAllFeeds() {
  for (const stop of stoppers) stop();
  onDemand.clear();
}

/**
 * Folds the messages of a list's stream into the whole list.
 * @template T
 * @param {(entry: any) => string} keyOf Of a changed entry, and of a removed one.
 * @returns {<U extends { initial: boolean, more: boolean, changed: T[], removed: object[] }>(update: U) => U & { all: T[] } | undefined}
 */
export function wholeList(keyOf) {
  /** @type {Map<string, T>} */
  const byKey = new Map();
  return (update) => {
    if (update.initial) byKey.clear();
    for (const entry of update.removed) byKey.delete(keyOf(entry));
    for (const entry of update.changed) byKey.set(keyOf(entry), entry);
    return update.more ? undefined : { ...update, all: [...byKey.values()] };
  };
}
