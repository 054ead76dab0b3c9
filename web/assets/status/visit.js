// Where the reader was in each entry of the tab's history, for Back and reload. It is kept in the session's storage,
// and the entry holds only a key to it, so signing out disowns every entry.

/** @type {Map<string, boolean | number>} What the reader has opened or lengthened in the current view. */
export const choices = new Map();

let key = "";

/**
 * Takes up the current entry. One from before a sign-out becomes the fleet, since it shows what someone else looked at.
 * @returns {{ key: string, scroll: number }}
 */
export function beginVisit() {
  const stored = history.state && sessionStorage.getItem(history.state);
  key = stored ? history.state : `capi-status-visit-${Date.now()}-${Math.random()}`;
  if (!stored) history.replaceState(key, "", history.state ? "#/" : undefined);
  const { scroll = 0, chosen = [] } = stored ? JSON.parse(stored) : {};
  choices.clear();
  for (const [name, value] of chosen) choices.set(name, value);
  saveVisit(scroll);
  return { key, scroll };
}

/** @param {number} scroll */
export const saveVisit = (scroll) => sessionStorage.setItem(key, JSON.stringify({ scroll, chosen: [...choices] }));
