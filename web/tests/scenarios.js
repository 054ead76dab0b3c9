// Runs scenarios one after another, each in a fresh tab of one browser.
// Usage: node scenarios.js "NAME..." ARGUMENTS_AS_JSON

import { launch, withPage } from "./browser.js";
import * as access from "./scenarios/access.js";
import * as answers from "./scenarios/answers.js";
import * as freshness from "./scenarios/freshness.js";
import * as navigation from "./scenarios/navigation.js";
import * as tools from "./scenarios/tools.js";

const scenarios = { ...access, ...answers, ...freshness, ...navigation, ...tools };
const [names, json] = process.argv.slice(2);
const browser = await launch();
try {
  for (const name of names.split(" ")) await withPage(browser, (page) => scenarios[name](page, JSON.parse(json)));
} finally {
  await browser.close();
}
process.exit(0);
