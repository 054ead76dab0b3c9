// Usage: node materials.mjs BILL LICENCES
// Writes what the binary for this machine is made of: a CycloneDX bill of materials, and the crates' licence texts.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const [billFile, licencesFile] = process.argv.slice(2);
const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", maxBuffer: 1 << 26 }).trim();

const component = (ecosystem, name, version, licence) => ({
  type: "library",
  name,
  version,
  purl: `pkg:${ecosystem}/${name.replace("@", "%40")}@${encodeURIComponent(version)}`,
  // Older crates write MIT/Apache-2.0.
  licenses: licence ? [{ expression: licence.replace(/ *\/ */g, " OR ") }] : [],
});

// Cargo.lock and `cargo metadata` also have what only tests, builds and unused features need.
const tree = run("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}");
const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
const metadata = JSON.parse(run("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"));
const packages = metadata.packages.filter(({ name, version }) => linked.has(`${name} v${version}`));
const [product, crates] = [packages.find((it) => !it.source), packages.filter((it) => it.source)];
const ofCrate = ({ name, version, license }) => component("cargo", name, version, license);

// GraphiQL's file is a bundle of its dependencies.
const lock = JSON.parse(readFileSync("web/graphiql/package-lock.json", "utf8"));
const scripts = Object.entries(lock.packages)
  .filter(([path]) => path)
  .map(([path, { version, license }]) => component("npm", path.split("node_modules/").pop(), version, license));

const runtimes = [component("generic", "rust-std", run("rustc", "--version").split(" ")[1], "MIT OR Apache-2.0")];
if (process.platform === "linux") {
  runtimes.push(component("generic", "glibc", run("getconf", "GNU_LIBC_VERSION").split(" ")[1], "LGPL-2.1-or-later"));
}

const byPurl = new Map([...crates.map(ofCrate), ...scripts, ...runtimes].map((it) => [it.purl, it]));
const bill = {
  bomFormat: "CycloneDX",
  specVersion: "1.5",
  version: 1,
  metadata: { component: { ...ofCrate(product), type: "application" } },
  components: [...byPurl.values()],
};
writeFileSync(billFile, `${JSON.stringify(bill, null, 2)}\n`);

// Many crates have the very same text.
const usersByText = new Map();
for (const { name, manifest_path } of crates) {
  const folder = dirname(manifest_path);
  for (const file of readdirSync(folder, { withFileTypes: true })) {
    if (!file.isFile() || !/^(licen[cs]e|copying|notice)/i.test(file.name)) continue;
    const text = readFileSync(join(folder, file.name), "utf8").trim();
    usersByText.set(text, new Set(usersByText.get(text)).add(name));
  }
}
const list = bill.components.map(({ name, version, licenses }) => `${name} ${version}: ${licenses[0]?.expression ?? "not stated"}\n`);
const texts = [...usersByText].map(([text, users]) => `\n==== ${[...users].join(", ")}\n\n${text}\n`);
writeFileSync(licencesFile, [...list, ...texts].join(""));
