// What a reader does and sees. Usage: node scenarios.js NAME ARGUMENTS_AS_JSON
// `cue` tells tests/it/browser.rs that it may change the cluster or the service; the scenario then waits for the effect.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { withPage } from "./browser.js";

const cue = (name) => console.log(`cue: ${name}`);
const sees = (scope, text) => scope.getByText(text).first().waitFor();
const heading = (page, name) => page.getByRole("heading", { name }).first().waitFor();
const rows = (page) => page.locator("tbody tr");
const hasRows = (page, count) =>
  page.waitForFunction((wanted) => document.querySelectorAll("tbody tr").length === wanted, count);
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
const button = (page, name) => page.getByRole("button", { name }).first();

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

async function openExample(page, tab) {
  await page.getByRole("button", { name: tab, exact: true }).click();
  await sees(page.locator(".graphiql-query-editor"), tab);
}

async function runExample(page, tab, answer) {
  await openExample(page, tab);
  await execute(page, answer);
}

async function execute(page, answer) {
  await page.locator(".graphiql-execute-button").click();
  await sees(page.locator(".result-window"), answer);
  assert.doesNotMatch(await page.locator(".result-window").innerText(), /"errors"/);
}

/** Serves `url` under /status/ and nothing beside it, as an ingress with a path prefix does. */
async function behindPrefix(url) {
  const { hostname, port } = new URL(url);
  const inner = (path) => (path.startsWith("/status/") ? path.slice("/status".length) : "/outside-the-prefix");
  const proxy = createServer((incoming, outgoing) => {
    const options = { hostname, port, path: inner(incoming.url), method: incoming.method, headers: incoming.headers };
    incoming.pipe(request(options, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers))));
  });
  proxy.on("upgrade", (incoming, socket) => {
    const service = connect(Number(port), hostname);
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    service.write(`GET ${inner(incoming.url)} HTTP/1.1\r\n${headers.join("")}\r\n`);
    socket
      .on("error", () => service.destroy())
      .pipe(service)
      .on("error", () => socket.destroy())
      .pipe(socket);
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${proxy.address().port}/status`;
}

const scenarios = {
  async graphiql(page, { url }) {
    await page.goto(`${await behindPrefix(url)}/graphiql`);
    await runExample(page, "WhyStuck", "FOREIGN_FINALIZER");
    await runExample(page, "Deletions", "totalCount");
    await runExample(page, "Providers", "bootstrap-kubeadm");
    await runExample(page, "WatchConditions", /"initial": false/);
    assert.equal(await page.locator(".graphiql-tab").count(), 4);
    await button(page, "Show Documentation Explorer").click();
    await sees(page, "Root Types");
  },

  /** The page as a build without npm serves it, with the installed files standing in for the CDN. */
  async graphiqlFromCdn(page, { url }) {
    const cdn = "https://cdn.jsdelivr.net/npm/";
    const body = readFileSync(new URL("../pages/graphiql.html", import.meta.url), "utf8");
    const { dependencies } = JSON.parse(readFileSync(new URL("../graphiql/package.json", import.meta.url)));
    const loaded = new Set();
    await page.route(`${url}/graphiql`, (route) => route.fulfill({ body, contentType: "text/html" }));
    await page.route(`${cdn}**`, async (route) => {
      const name = route.request().url().slice(cdn.length);
      loaded.add(name.split("/")[0]);
      await route.fulfill({
        response: await page.request.get(`${url}/assets/npm/${name}`),
        headers: {
          "access-control-allow-origin": "*",
          "content-type": name.endsWith(".css") ? "text/css" : "text/javascript",
        },
      });
    });
    await page.goto(`${url}/graphiql`);
    await runExample(page, "Providers", "bootstrap-kubeadm");
    assert.deepEqual(
      [...loaded].sort(),
      Object.entries(dependencies)
        .map((pin) => pin.join("@"))
        .sort(),
    );
  },

  async reference(page, { url }) {
    await page.goto(`${await behindPrefix(url)}/docs/`);
    await page.getByText("/api/v1/providers").first().click();
    await button(page, "Try it out").click();
    await button(page, "Execute").click();
    await sees(page.locator(".live-responses-table"), "bootstrap-kubeadm");
  },

  async tour(page, { url }) {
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
    for (const key of ["/", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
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
      "#/clusters/fleet/absent": "No such Cluster",
      "#/?namespace=absent": "No clusters",
      "#/%": "No such page",
    };
    await page.setViewportSize({ width: 360, height: 700 });
    for (const [hash, text] of Object.entries(views)) {
      await page.evaluate((to) => (location.hash = to), hash);
      await sees(page, text);
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        `${hash} is wider than a phone`,
      );
    }
  },

  async teardown(page, { url, namespace }) {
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
  },

  async restart(page, { url }) {
    await page.goto(url);
    await page.evaluate(() => (window.sameDocument = true));
    await hasRows(page, 2);
    await page.getByRole("searchbox").fill("prod");
    cue("connected");
    await sees(page.getByRole("alert"), "Disconnected.");
    await hasRows(page, 2);
    cue("disconnected");
    await sees(page.getByRole("status"), "Live");
    await hasRows(page, 1);
    assert.equal(await page.getByText("Disconnected").count(), 0);
    assert.equal(await page.locator(":focus").inputValue(), "prod");
    assert.ok(await page.evaluate(() => window.sameDocument));
  },

  async silence(page, { url }) {
    await page.clock.install();
    await page.goto(url);
    await hasRows(page, 1);
    cue("connected");
    while (!(await page.getByText("Disconnected.").count())) await page.clock.fastForward(15_000);
    cue("disconnected");
    await sees(page.getByRole("status"), "Live");
  },

  async stale(page, { url }) {
    await page.goto(url);
    await hasRows(page, 1);
    assert.equal(await page.getByRole("alert").count(), 0);
    cue("current");
    await sees(page.getByRole("alert"), "Stale.");
    await rows(page).getByRole("link").click();
    await heading(page, "Blockers");
    await sees(page.getByRole("alert"), "Stale.");
  },

  async html(page, { url, namespace, html }) {
    for (const hash of ["#/", "#/causes", `#/clusters/${namespace}/prod`, `#/objects/${namespace}/AWSCluster/prod`]) {
      await page.goto("about:blank");
      await page.goto(`${url}/${hash}`);
      if (hash === "#/causes") await button(page, "Stuck").click();
      await sees(page, html);
      assert.equal(await page.locator("main :is(img, script, b, iframe)").count(), 0);
      assert.equal(await page.evaluate(() => window.injected), undefined);
    }
    await sees(page.locator(".conditions"), html);
  },

  async access(page, { url, namespace, tenant, guest }) {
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
    await page.evaluate(
      (query) => document.querySelector(".graphiql-query-editor .CodeMirror").CodeMirror.setValue(query),
      "subscription WatchConditions { conditionChanges { initial } }",
    );
    await execute(page, "initial");
    assert.ok(
      !(await page.evaluate(() => JSON.stringify(localStorage))).includes(tenant),
      "the token outlives the tab",
    );

    await page.goto(url);
    await button(page, "Sign out").click();
    await signIn(page, guest);
    await heading(page, "Forbidden");
    await page.getByLabel("Namespace").fill(namespace);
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
  },

  async workload(page, { url, namespace, findings }) {
    await page.goto(`${url}/#/clusters/${namespace}/prod`);
    for (const finding of findings) await sees(page.locator("[data-key=workload]"), finding);
  },

  async scale(page, { url, clusters, machines }) {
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
  },
};

const [name, json] = process.argv.slice(2);
await withPage((page) => scenarios[name](page, JSON.parse(json)));
process.exit(0);
