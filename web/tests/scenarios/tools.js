// GraphiQL, the REST reference and the manual.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { behindPrefix, button, heading, runExample, sees, write } from "../steps.js";

export async function graphiql(page, { url }) {
  await page.goto(`${await behindPrefix(url)}/graphiql`);
  await runExample(page, "WhyStuck", "FOREIGN_FINALIZER");
  await runExample(page, "Deletions", "totalCount");
  await runExample(page, "Providers", "bootstrap-kubeadm");
  await runExample(page, "WatchConditions", /"initial": false/);
  assert.equal(await page.locator(".graphiql-tab").count(), 4);
  await button(page, "Show Documentation Explorer").click();
  await sees(page, "Root Types");
}

/** The page as a build without npm serves it, with the installed files standing in for the CDN. */
export async function graphiqlFromCdn(page, { url }) {
  const cdn = "https://cdn.jsdelivr.net/npm/";
  const body = readFileSync(new URL("../../pages/graphiql.html", import.meta.url), "utf8");
  const { dependencies } = JSON.parse(readFileSync(new URL("../../graphiql/package.json", import.meta.url)));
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
}

export async function reference(page, { url }) {
  await page.goto(`${await behindPrefix(url)}/docs/`);
  await page.getByText("/api/v1/providers").first().click();
  await button(page, "Try it out").click();
  await button(page, "Execute").click();
  await sees(page.locator(".live-responses-table"), "bootstrap-kubeadm");
}

export async function twoOperationsOnOneLine(page, { url }) {
  await page.goto(`${url}/graphiql`);
  await write(page, "query", "query A { first: __typename } subscription B { second: providers { name } }");
  // GraphiQL offers the choice once it has parsed the text.
  await page.locator(".graphiql-execute-button[aria-haspopup]").click();
  await page.getByRole("menuitem", { name: "B" }).click();
  await sees(page.locator(".result-window"), "second");
}

export async function referenceStream(page, { url }) {
  await page.goto(`${url}/docs`);
  await button(page, "Authorize").click();
  await page.locator(".auth-container input").fill("Bearer abc");
  await button(page, "Apply credentials").click();
  await page.locator(".btn-done").click();
  await page.getByText("/api/v1/watch").first().click();
  await button(page, "Try it out").click();
  const sent = page.waitForRequest(/api\/v1\/watch/);
  await button(page, "Execute").click();
  assert.equal((await sent).headers().authorization, "Bearer abc");
  await sees(page.locator(".live-responses-table"), /curl -N.*data:/s);
  await sees(page.locator(".curl-command"), "-N");
  await page.getByRole("link", { name: "Status page" }).click();
  await heading(page, "Fleet");
}

export async function manual(page, { url }) {
  await page.goto(`${await behindPrefix(url)}/docs/troubleshooting.md`);
  await page.locator('a[href^="providers.md"]').first().click();
  await heading(page, "Providers");
  assert.match(await page.title(), /^Providers/);
}
