// What the page says of how current it is.

import assert from "node:assert/strict";
import { badgeSays, cue, hasRows, heading, rows, sees, signIn } from "../steps.js";

export async function teardown(page, { url, namespace }) {
  const fleet = await page.context().newPage();
  await fleet.goto(url);
  await sees(rows(fleet), "Stuck");
  await page.goto(`${url}/#/clusters/${namespace}/prod`);
  await page.evaluate(() => (window.sameDocument = true));
  await heading(page, "prod Stuck");
  await sees(page, "held by finalizer backup.example.com/snapshot");
  cue("stuck");
  await heading(page, "The Cluster is gone");
  await sees(page, "Nothing of it is left");
  await heading(fleet, "No clusters");
  cue("gone");
  await heading(page, "prod Stuck");
  assert.ok(await page.evaluate(() => window.sameDocument));
}

export async function restart(page, { url }) {
  await page.goto(url);
  await page.evaluate(() => (window.sameDocument = true));
  await hasRows(page, 2);
  cue("connected");
  await sees(page.getByRole("alert"), "Disconnected.");
  // This changes the address, which must not make the browser ask the absent service for anything.
  await page.getByRole("searchbox").fill("prod");
  await hasRows(page, 2);
  cue("disconnected");
  await sees(page.getByRole("status"), "Live");
  await hasRows(page, 1);
  assert.equal(await page.getByText("Disconnected").count(), 0);
  assert.equal(await page.locator(":focus").inputValue(), "prod");
  assert.ok(await page.evaluate(() => window.sameDocument));
}

export async function silence(page, { url }) {
  await page.clock.install();
  await page.goto(url);
  await hasRows(page, 1);
  cue("connected");
  while (!(await page.getByText("Disconnected.").count())) await page.clock.fastForward(15_000);
  cue("disconnected");
  await badgeSays(page, "Recording");
}

/** The badge has these words, the rows are grey, and the notice stays in sight. */
async function looksOutOfDate(page, words) {
  await badgeSays(page, words);
  assert.match(await page.locator("table").evaluate((table) => getComputedStyle(table).filter), /grayscale/);
  await page.setViewportSize({ width: 1360, height: 200 });
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  const { y } = await page.locator(".notice[data-lapse]").last().boundingBox();
  assert.ok(y >= 0, `the notice is at ${y}`);
}

/** Without its API server, one service shows the last known state, and the other cannot even check a token. */
export async function outage(page, { url, guardedUrl, admin }) {
  const open = await page.context().newPage();
  await open.goto(url);
  await page.goto(guardedUrl);
  await signIn(page, admin);
  for (const tab of [open, page]) {
    await hasRows(tab, 1);
    await badgeSays(tab, "Live");
  }
  cue("current");
  await looksOutOfDate(open, "Stale");
  await rows(open).getByRole("link").press("Enter");
  await heading(open, "Blockers");
  await sees(open.getByRole("alert"), "Stale.");

  await sees(page.getByRole("alert"), "Not current.");
  await looksOutOfDate(page, "Not current");
  await page.reload();
  await badgeSays(page, "Disconnected");
  await sees(page.locator(".notice"), "Cannot check your access");
  assert.equal(await page.getByText("Nothing here has been updated").count(), 0);
}

export async function recording(page, { url }) {
  await page.goto(`${url}/#/clusters/pre-drain-hook/prod`);
  await badgeSays(page, "Recording");
  await sees(page, "This is a recording");
  await sees(page.locator("[data-key^=deletion] .end"), /^7s$/);
  await sees(page, /counts as stuck in 1[45]m/);
}

export async function forcedRemoval(page, { url, namespace }) {
  await page.goto(`${url}/#/clusters/${namespace}/prod`);
  await heading(page, /^prod \w/);
  await page.evaluate(() => {
    const note = () => (window.saidNothingIsLeft ||= document.body.textContent.includes("Nothing of it is left"));
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  cue("watching");
  await sees(page, "It has left objects behind");
  assert.equal(await page.evaluate(() => window.saidNothingIsLeft), false);
}

export async function secure(page, { url }) {
  const socket = page.waitForEvent("websocket");
  await page.goto(url);
  assert.match((await socket).url(), /^wss:/);
  await hasRows(page, 1);
}
