// What scenarios share. `cue` tells the test that it may change the cluster or the service; the scenario then waits
// for the effect.

import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { connect } from "node:net";

export const cue = (name) => console.log(`cue: ${name}`);
export const sees = (scope, text) => scope.getByText(text).first().waitFor();
export const heading = (page, name) => page.getByRole("heading", { name }).first().waitFor();
export const rows = (page) => page.locator("tbody tr");
export const hasRows = (page, count) =>
  page.waitForFunction((wanted) => document.querySelectorAll("tbody tr").length === wanted, count);
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
export const button = (page, name) => page.getByRole("button", { name }).first();

export async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
}

export async function openExample(page, tab) {
  await page.getByRole("button", { name: tab, exact: true }).click();
  await sees(page.locator(".graphiql-query-editor"), tab);
}

export async function runExample(page, tab, answer) {
  await openExample(page, tab);
  await execute(page, answer);
}

export async function execute(page, answer) {
  await page.locator(".graphiql-execute-button").click();
  await sees(page.locator(".result-window"), answer);
  assert.doesNotMatch(await page.locator(".result-window").innerText(), /"errors"/);
}

/** Serves `url` under /status/ and nothing beside it, as an ingress with a path prefix does. */
export async function behindPrefix(url) {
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

/** Waits for the badge in the top bar to say exactly this. */
export const badgeSays = (page, words) => page.locator("#session").getByText(words, { exact: true }).waitFor();

export const tileCounts = async (page) => (await page.locator(".tile strong").allTextContents()).map(Number);

/** Replaces the text in GraphiQL's `query` or `header` editor. */
export const write = (page, editor, text) =>
  page
    .locator(editor === "query" ? ".graphiql-query-editor .CodeMirror" : ".graphiql-editor-tool .CodeMirror:visible")
    .evaluate((element, value) => element.CodeMirror.setValue(value), text);
