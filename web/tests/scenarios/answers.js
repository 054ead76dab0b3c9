// What the page says of clusters.

import assert from "node:assert/strict";
import { button, follow, hasRows, heading, rows, sees, tileCounts } from "../steps.js";

export async function markup(page, { url, namespace, html }) {
  for (const hash of ["#/", "#/causes", `#/clusters/${namespace}/prod`, `#/objects/${namespace}/AWSCluster/prod`]) {
    await page.goto("about:blank");
    await page.goto(`${url}/${hash}`);
    if (hash === "#/causes") await button(page, "Stuck").click();
    await sees(page, html);
    assert.equal(await page.locator("main :is(img, script, b, iframe)").count(), 0);
    assert.equal(await page.evaluate(() => window.injected), undefined);
  }
  await sees(page.locator(".conditions"), html);
}

export async function workload(page, { url, namespace, findings }) {
  await page.goto(`${url}/#/clusters/${namespace}/prod`);
  for (const finding of findings) await sees(page.locator("[data-key=workload]"), finding);
}

export async function changes(page, { url }) {
  await page.goto(url);
  for (const [activity, namespace, why] of [
    ["Creation", "class-patch-fails", "image-repository"],
    ["Repair", "remediation-short-circuited", "Remediation blocked"],
    ["Scaling", "no-capacity", "InsufficientInstanceCapacity"],
    ["Scaling", "node-without-provider-id", /^No providerID/],
    ["Upgrade", "upgrade-held-by-old-machine", "etcd-backup"],
  ]) {
    await page.getByLabel("Under way").selectOption({ label: activity });
    await page.getByRole("link", { name: "paused-cluster/prod" }).waitFor({ state: "detached" });
    const row = rows(page).filter({ hasText: namespace });
    assert.match(await row.innerText(), new RegExp(`Stuck.*${activity} for `, "s"));
    await row.getByRole("link").click();
    await sees(page.locator("[data-key=Blockers]"), why);
    await heading(page, "What to do");
    await page.goBack();
  }

  await page.goto(`${url}/#/clusters/clean-upgrade/prod`);
  await heading(page, "prod Busy");
  await sees(page, "Upgrading Cluster prod to v1.35.0");
  await heading(page, "Being worked on");
  const groups = page.locator(".operations > li");
  await sees(groups.filter({ hasText: "KubeadmControlPlane" }), /\d of 3 Machines/);
  await sees(groups.filter({ hasText: "MachineDeployment" }), /\d of 2 Machines/);
}

export async function search(page, { url }) {
  const total = async () => (await tileCounts(page)).reduce((sum, count) => sum + count);
  await page.goto(`${url}/#/?status=WAITING`);
  await sees(rows(page).filter({ hasText: "volumes-not-detached" }), "still has volumes attached");

  // A healthy Machine, a part of a leftover, and a blocker.
  for (const [name, namespace] of [
    ["prod-bkfbr-pp46q", "upgrade-held-by-old-machine"],
    ["prod-md-0-d5p7h", "cluster-force-removed"],
    ["prod-qnqsv-f5l56", "control-plane-infra-finalizer"],
  ]) {
    await page.goto(`${url}/#/?q=${name}`);
    await sees(rows(page), namespace);
    await hasRows(page, 1);
    assert.equal(await total(), 1);
  }

  await page.goto(`${url}/#/clusters/fleet/pord`);
  await heading(page, "No such Cluster");
  await sees(page, "Check the name");
}

export async function blockerThatStays(page, { url }) {
  await page.goto(`${url}/#/clusters/machine-that-nobody-deletes/prod`);
  await page.locator(".tree").getByRole("link", { name: "Machine prod-restored-x7k2p", exact: true }).click();
  await heading(page, "Machine prod-restored-x7k2p Stuck");
  await sees(page.locator(".path"), "Cluster");
  await sees(page.locator(".command"), "prod-restored-x7k2p");

  await page.goto(`${url}/#/objects/workers-never-join/Machine/prod-md-0-l4wht-7d99v-4bxvj`);
  await sees(page, "Node not joined");
  await heading(page, "What to do");
}

export async function leftoverThatStays(page, { url }) {
  await page.goto(url);
  await rows(page).first().getByRole("link").click();
  await sees(page, "It has left objects behind");
  await sees(page.locator(".command"), "kubectl");
  await page.locator(".rows > li", { hasText: "not deleted" }).first().getByRole("link").click();
  await sees(page, "Its Cluster prod is gone");
  await sees(page.locator("[data-key='Left behind'] .command"), "kubectl");
}

export async function commonCauses(page, { url }) {
  await page.goto(`${url}/#/causes`);
  await button(page, "PodDisruptionBudget payments/ledger").waitFor();
  await button(page, /spec.paused.*in 3 clusters/).click();
  await sees(page, "What follows is for this one of the 3.");
  assert.equal(await page.locator(".chips a").count(), 3);
}

export async function manyLeftovers(page, { url, count }) {
  await page.goto(url);
  await sees(page, `0 clusters · leftovers of ${count} clusters`);
  assert.deepEqual(await tileCounts(page), [0, count, 0, 0, 0, 0, 0]);
  await follow(page, "Leftovers");
  await button(page, `Show ${count - 100} more`).click();
  await page
    .locator(".disclosure")
    .nth(count - 1)
    .waitFor();
  assert.equal(await page.locator(".stack + button.more").count(), 0);
}
