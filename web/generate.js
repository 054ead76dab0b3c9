// Checks the page's queries against schema.graphql, and writes what the page takes from the schema.
// With --check it writes nothing, and fails if a file is out of date.

import { readFileSync, writeFileSync } from "node:fs";
import { Kind, buildSchema, isEnumType, isListType, isNonNullType, isObjectType, parse, validate } from "graphql";
import { format, resolveConfig } from "prettier";
import * as queries from "./assets/status/queries.js";

const SCALARS = { Boolean: "boolean", Int: "number", Float: "number" };

const schema = buildSchema(readFileSync(new URL("../schema.graphql", import.meta.url), "utf8"));
const fragments = new Map();
const enums = new Set();

const valuesOf = (name) =>
  schema
    .getType(name)
    .getValues()
    .map((value) => JSON.stringify(value.name));

/** The TypeScript type of a field's value. */
function typeOf(type, selectionSet) {
  return isNonNullType(type) ? nonNullTypeOf(type.ofType, selectionSet) : `${nonNullTypeOf(type, selectionSet)} | null`;
}

function nonNullTypeOf(type, selectionSet) {
  if (isListType(type)) return `(${typeOf(type.ofType, selectionSet)})[]`;
  if (isObjectType(type)) return objectTypeOf(type, selectionSet);
  if (!isEnumType(type)) return SCALARS[type.name] ?? "string";
  enums.add(type.name);
  return type.name;
}

function objectTypeOf(type, { selections }) {
  const parts = selections.filter(({ kind }) => kind === Kind.FRAGMENT_SPREAD).map(({ name }) => name.value);
  const fields = selections
    .filter(({ kind }) => kind === Kind.FIELD)
    .map(({ alias, name, selectionSet }) => {
      return `${(alias ?? name).value}: ${typeOf(type.getFields()[name.value].type, selectionSet)}`;
    });
  if (fields.length > 0) parts.push(`{ ${fields.join("; ")} }`);
  return parts.join(" & ");
}

async function write(name, lines) {
  const file = new URL(`assets/status/${name}`, import.meta.url);
  const header = "// Generated from schema.graphql and queries.js by: npm run --prefix web generate\n";
  const text = await format([header, ...lines].join("\n"), { ...(await resolveConfig(file)), filepath: name });
  if (!process.argv.includes("--check")) return writeFileSync(file, text);
  if (readFileSync(file, "utf8") !== text)
    throw new Error(`${name} is out of date; run: npm run --prefix web generate`);
}

for (const [name, query] of Object.entries(queries)) {
  const document = parse(query);
  const errors = validate(schema, document);
  if (errors.length > 0) throw new Error(`${name} in queries.js does not fit schema.graphql:\n${errors.join("\n")}`);
  for (const definition of document.definitions) {
    if (definition.kind !== Kind.FRAGMENT_DEFINITION) continue;
    const type = schema.getType(definition.typeCondition.name.value);
    fragments.set(definition.name.value, objectTypeOf(type, definition.selectionSet));
  }
}

await write("api.d.ts", [
  ...[...enums].sort().map((name) => `export type ${name} = ${valuesOf(name).join(" | ")};`),
  ...[...fragments.keys()].sort().map((name) => `\nexport type ${name} = ${fragments.get(name)};`),
]);
await write("statuses.js", [
  '/** @type {import("./api.js").ClusterStatus[]} */',
  `export const WORST_FIRST = [${valuesOf("ClusterStatus")}];`,
]);
