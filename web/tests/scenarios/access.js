// Signing in and out, and what a token may see.

import assert from "node:assert/strict";
import {
  button,
  cue,
  execute,
  follow,
  hasRows,
  heading,
  openExample,
  rows,
  runExample,
  sees,
  signIn,
  write,
} from "../steps.js";

export async function access(page, { url, namespace, tenant, guest }) {
  const addresses = [];
  page.on("request", (sent) => addresses.push(sent.url())).on("websocket", (socket) => addresses.push(socket.url()));
  await page.goto(url);
  await signIn(page, "not-a-token");
  await sees(page, "Token refused.");
  await signIn(page, tenant);
  await hasRows(page, 1);
  await follow(page, "Providers");
  await heading(page, "Forbidden");

  await follow(page, "GraphiQL");
  await runExample(page, "Deletions", namespace);
  await openExample(page, "WatchConditions");
  await write(page, "query", "subscription WatchConditions { conditionChanges { initial } }");
  await execute(page, "initial");
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(tenant), "the token outlives the tab");

  await page.goto(url);
  await button(page, "Sign out").click();
  await signIn(page, guest);
  await heading(page, "Forbidden");
  await page.getByLabel("Namespace", { exact: true }).fill(namespace);
  await page.getByLabel("Cluster").fill("prod");
  await page.keyboard.press("Enter");
  await heading(page, "prod Stuck");
  await sees(page, "Pods on the Node");
  await sees(page, /Not shown: .*secret/i);
  cue("reading");
  await heading(page, "Forbidden");
  assert.equal(await page.getByText("Pods on the Node").count(), 0);
  assert.deepEqual(
    [...addresses, page.url()].filter((address) => address.includes(tenant) || address.includes(guest)),
    [],
  );
}

export async function nextReader(page, { url, namespace, admin, tenant }) {
  await page.goto(`${url}/#/clusters/control-plane-infra-finalizer/prod`);
  await page.locator("[name=token]:focus").waitFor();
  await signIn(page, admin);
  await heading(page, "prod Stuck");
  await follow(page, "capi-status");
  await page.getByRole("searchbox").fill("finalizer");
  await hasRows(page, 1);
  await rows(page).getByRole("link").click();
  await page.getByRole("link", { name: /^Machine prod/ }).click();
  await heading(page, /^Machine prod/);

  await button(page, "Sign out").click();
  await page.locator("[name=token]:focus").waitFor();
  await signIn(page, tenant);
  for (let entry = 0; entry < 3; entry++) {
    await sees(rows(page), namespace);
    const shown = [page.url(), await page.title(), await page.getByRole("searchbox").inputValue()];
    assert.deepEqual(shown, [`${url}/#/`, "Fleet · capi-status", ""]);
    await page.goBack();
  }
}

export async function emptyNamespace(page, { url, newcomer }) {
  await page.goto(url);
  await signIn(page, newcomer);
  await page.getByRole("heading", { name: "No clusters", exact: true }).waitFor();
  await page.goto(`${url}/#/?namespace=control-plane-infra-finalizer`);
  await heading(page, "Forbidden");
}

export async function graphiqlAfterSignIn(page, { url, tenant }) {
  await page.goto(`${url}/graphiql`);
  await write(page, "query", "query Mine { summary { leftovers } }");
  await page.waitForFunction(
    () => /Mine/.test(sessionStorage["graphiql:query"]) && /Mine/.test(sessionStorage["graphiql:tabState"]),
  );
  await follow(page, "capi-status");
  await signIn(page, tenant);
  await hasRows(page, 1);

  const introspection = page.waitForResponse(`${url}/graphql`);
  await follow(page, "GraphiQL");
  assert.equal((await introspection).status(), 200);
  await sees(page.locator(".graphiql-query-editor"), "Mine");
  await execute(page, "leftovers");
  await button(page, "Show Documentation Explorer").click();
  await sees(page, "Root Types");
}

export async function subscriptionTokens(page, { url, namespace, admin, tenant }) {
  const result = page.locator(".result-window");
  const sockets = [];
  page.on("websocket", (socket) => sockets.push(socket));
  const run = async (token, answer) => {
    await write(page, "header", JSON.stringify(token ? { Authorization: `Bearer ${token}` } : {}));
    await button(page, "Execute query").click();
    await sees(result, answer);
  };
  await page.goto(`${url}/graphiql`);
  await write(page, "query", "subscription { clusters { changed { namespace } } }");
  await run("", "needs a Kubernetes token");
  await run("not-a-token", /does not accept/);
  assert.equal(sockets.length, 2, "a refusal is not retried");

  await run(admin, "control-plane-infra-finalizer");
  await Promise.all([sockets[2].waitForEvent("close"), button(page, "Stop query").click()]);
  await run(tenant, namespace);
  assert.doesNotMatch(await result.innerText(), /control-plane-infra-finalizer/);
}
