// Getting around: by keyboard, on a phone, through the history and in a large fleet.

import assert from "node:assert/strict";
import { behindPrefix, button, cue, follow, hasRows, heading, rows, sees } from "../steps.js";

export async function tour(page, { url }) {
  await page.goto(`${await behindPrefix(url)}/`);
  await sees(rows(page).first(), "Stuck");
  await sees(rows(page).last(), "Fine");
  await button(page, "Fine").click();
  await sees(rows(page).first(), "Fine");
  await button(page, "Fine").click();

  // By keyboard alone, from the search to a command on the clipboard.
  await page.keyboard.press("/");
  await page.keyboard.type("backup.example");
  await hasRows(page, 1);
  await page.reload();
  await hasRows(page, 1);
  // Past the two menus and the seven tiles.
  for (const key of ["/", ...Array(10).fill("Tab"), "Enter"]) await page.keyboard.press(key);
  await heading(page, "Blockers");
  assert.equal(await page.locator("[aria-current=step]").innerText(), "Control plane");
  assert.deepEqual(await page.locator(".on-path > .node .kind").allInnerTexts(), [
    "Cluster",
    "KubeadmControlPlane",
    "Machine",
    "DevMachine",
  ]);
  await sees(page, "Risk:");
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await button(page, "Copied").waitFor();
  assert.equal(
    await page.evaluate(() => navigator.clipboard.readText()),
    await page.locator(".command pre").innerText(),
  );
  await page.getByRole("button", { name: "Copy", exact: true }).and(page.locator(":focus")).waitFor();

  await page.getByRole("link", { name: "More on this cause" }).click();
  assert.equal(await page.locator(":target").innerText(), "FOREIGN_FINALIZER");
  await follow(page, "capi-status");
  await heading(page, "Fleet");

  const views = {
    "#/": "paused by spec.paused",
    "#/causes": "finalizer backup.example.com/snapshot",
    "#/providers": "infrastructure-docker",
    "#/leftovers": "cluster-force-removed/prod",
    "#/clusters/cluster-force-removed/prod": "It has left objects behind",
    "#/clusters/drain-blocked-by-pdb/prod": "Needs 5 healthy Pods and has 5",
    "#/clusters/volumes-not-detached/prod": "Attached volumes",
    "#/objects/paused-cluster/Cluster.cluster.x-k8s.io/prod": "paused by spec.paused",
    "#/clusters/upgrade-held-by-old-machine/prod": "0 of 2 Machines",
    "#/clusters/fleet/absent": "No such Cluster",
    "#/?namespace=absent": "No clusters",
    "#/%": "No such page",
  };
  await page.setViewportSize({ width: 770, height: 700 });
  assert.ok((await rows(page).first().locator("td").nth(2).boundingBox()).width > 400, "Why is too narrow");
  await page.setViewportSize({ width: 320, height: 700 });
  const lastTab = await page.getByRole("link", { name: "Leftovers", exact: true }).boundingBox();
  assert.ok(lastTab.x + lastTab.width <= 320, "a tab is cut off");
  for (const [hash, text] of Object.entries(views)) {
    await page.evaluate((to) => (location.hash = to), hash);
    await sees(page, text);
    assert.ok(
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      `${hash} is wider than a phone`,
    );
  }
}

export async function scale(page, { url, clusters, machines }) {
  const timed = async (what, action) => {
    const start = performance.now();
    await action();
    console.log(`${what}: ${Math.round(performance.now() - start)} ms`);
  };
  const redraw = async () => {
    const { times, elements } = await page.evaluate(() => ({
      times: Array.from({ length: 11 }, () => {
        const start = performance.now();
        dispatchEvent(new Event("input"));
        document.body.getBoundingClientRect();
        return performance.now() - start;
      }),
      elements: document.querySelectorAll("main :not(option)").length,
    }));
    console.log(`  redraw: ${times.sort((a, b) => a - b)[5].toFixed(1)} ms, ${elements} elements`);
    assert.ok(elements < 2000, `${elements} elements`);
  };
  await timed("fleet", () => page.goto(url).then(() => sees(page, `${clusters.toLocaleString("en")} clusters`)));
  await redraw();
  await timed("search", () =>
    page
      .getByRole("searchbox")
      .fill("team-1234/")
      .then(() => hasRows(page, 1)),
  );
  await timed("cluster", () =>
    page.goto(`${url}/#/clusters/large/prod`).then(() => heading(page, new RegExp(`Blockers ?${machines}`))),
  );
  await redraw();
  await timed("more blockers", () =>
    button(page, `Show 100 more of ${machines - 10}`)
      .click()
      .then(() => button(page, `of ${machines - 110}`).waitFor()),
  );
}

export async function backAndReload(page, { url }) {
  await page.goto(`${url}/#/clusters/fleet/prod`);
  await button(page, /Show \d+ more/).click();
  await button(page, /^KubeadmControlPlane/).click();
  const members = await page.locator(".node").count();
  await page.evaluate(() => scrollTo(0, 700));
  await page.locator(".node a").last().dispatchEvent("click");
  await heading(page, /Template|HealthCheck/);
  assert.equal(await page.evaluate(() => scrollY), 0);
  for (const comeBack of [() => page.goBack(), () => page.reload()]) {
    await comeBack();
    await page.waitForFunction(() => scrollY === 700);
    assert.equal(await page.locator(".node").count(), members);
    assert.equal(await button(page, /^KubeadmControlPlane/).getAttribute("aria-expanded"), "true");
  }
}

/** The test removes the first of three namespaces, and then moves the last one's row to the top. */
export async function changingFleet(page, { url, namespaces: [first, second, third] }) {
  await page.goto(url);
  await hasRows(page, 3);
  const menu = page.getByLabel("In namespace");
  await menu.focus();
  cue("in the menu");
  await hasRows(page, 2);
  assert.deepEqual(await menu.locator("option").allTextContents(), ["All namespaces", first, second, third]);
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await hasRows(page, 1);
  await sees(rows(page), third);
  await menu.blur();
  await menu.locator("option", { hasText: first }).waitFor({ state: "detached" });
  assert.deepEqual(await menu.locator("option").allTextContents(), ["All namespaces", second, third]);
  await menu.selectOption("");

  await page.getByRole("link", { name: `${third}/prod` }).focus();
  cue("on a row");
  await sees(rows(page).first(), third);
  assert.equal(await page.locator(":focus").getAttribute("aria-label"), `${third}/prod`);
}

export async function copyWithoutClipboard(page, { url }) {
  await page.addInitScript(() => delete Navigator.prototype.clipboard);
  await page.goto(`${url}/#/clusters/paused-cluster/prod`);
  await button(page, "Copy").click();
  await button(page, "Selected").waitFor();
  assert.match(await page.evaluate(() => String(getSelection())), /^kubectl /);
}
