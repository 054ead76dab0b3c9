// Headless Chromium, for scenarios that tests/it/browser.rs starts. A scenario fails if its page logs an error,
// breaks its Content-Security-Policy, or asks for anything beyond loopback.

import assert from "node:assert/strict";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const PATIENCE_MS = 60_000;

function findChromium() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const found = (process.env.CHROMIUM ? [process.env.CHROMIUM] : onPath).find((file) => {
    try {
      return accessSync(file, constants.X_OK) ?? true;
    } catch {
      return false;
    }
  });
  return found ?? assert.fail("Chromium is not on PATH: install it, or set CHROMIUM to its path");
}

export function launch() {
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"];
  return chromium.launch({ executablePath: findChromium(), args });
}

export async function withPage(browser, scenario) {
  const context = await browser.newContext({
    viewport: { width: 1360, height: 900 },
    // The test's own authority signs the service's certificate.
    ignoreHTTPSErrors: true,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const page = await context.newPage();
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // The browser logs each attempt to reconnect, and GraphiQL's requests without a token.
    if (message.type() === "error" && !/^WebSocket connection to|status of 401/.test(message.text()))
      faults.push(message.text());
  });
  page.on(
    "requestfailed",
    (request) => new URL(request.url()).hostname === "127.0.0.1" || faults.push(`asked for ${request.url()}`),
  );
  try {
    await scenario(page);
    assert.deepEqual(faults, []);
  } catch (error) {
    console.error("The page logged:", faults, "\nand showed:\n", await page.locator("body").innerText());
    throw error;
  } finally {
    await context.close();
  }
}
