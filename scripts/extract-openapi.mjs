// Cuts GitHub's OpenAPI description down to the operations that the tests' fake GitHub answers.
// Usage: node scripts/extract-openapi.mjs FOLDER, where FOLDER is the unpacked package @octokit/openapi.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const OPERATIONS = `
  users/get-authenticated repos/get repos/get-collaborator-permission-level repos/get-content repos/compare-commits
  repos/list-pull-requests-associated-with-commit git/get-commit pulls/get pulls/list pulls/list-commits
  issues/list-for-repo issues/get issues/create issues/update
  issues/list-comments issues/create-comment issues/update-comment checks/create checks/update checks/list-for-ref
  actions/list-workflow-runs-for-repo actions/list-workflow-runs actions/get-workflow-run actions/cancel-workflow-run
  repos/create-commit-status actions/re-run-workflow actions/re-run-workflow-failed-jobs actions/create-workflow-dispatch
  actions/list-workflow-run-artifacts actions/list-artifacts-for-repo actions/download-artifact`.match(/\S+/g);
const PROSE = /^(description|summary|title|examples?|externalDocs|tags|deprecated|discriminator|headers|x-.*)$/;

const read = (name) => readFileSync(join(process.argv[2], name), "utf8");
const source = JSON.parse(read("generated/api.github.com.json"));
const schemas = {};

/** Under `properties`, "title" is a field's name and not prose. Schemas stay shared; other references are inlined. */
function trimmed(node, areNames = false) {
  if (Array.isArray(node)) return node.map((item) => trimmed(item));
  if (node === null || typeof node !== "object") return node;
  if (node.$ref) {
    const [, , kind, name] = node.$ref.split("/");
    if (kind !== "schemas") return trimmed(source.components[kind][name]);
    if (!(name in schemas)) {
      schemas[name] = {};
      schemas[name] = trimmed(source.components.schemas[name]);
    }
    return { $ref: `github#/schemas/${name}` };
  }
  const kept = Object.entries(node).filter(([key]) => areNames || !PROSE.test(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, trimmed(value, !areNames && key === "properties")]));
}

const operations = {};
for (const [path, methods] of Object.entries(source.paths)) {
  for (const [method, { operationId, ...operation }] of Object.entries(methods)) {
    if (!OPERATIONS.includes(operationId)) continue;
    operations[operationId] = { method: method.toUpperCase(), path, ...trimmed(operation) };
  }
}
const absent = OPERATIONS.filter((id) => !(id in operations));
if (absent.length > 0) throw new Error(`the description has no ${absent.join(", ")}`);

const credit = {
  source: `An excerpt of GitHub's REST API description, from @octokit/openapi ${JSON.parse(read("package.json")).version}`,
  license: read("LICENSE"),
};
const section = ([name, entries]) =>
  `"${name}": {\n${Object.entries(entries)
    .map(([key, value]) => `"${key}": ${JSON.stringify(value)}`)
    .join(",\n")}\n}`;
const target = new URL("../test/support/github-openapi.json", import.meta.url);
writeFileSync(target, `{\n${Object.entries({ credit, operations, schemas }).map(section).join(",\n")}\n}\n`);
