// Holds requests and replies to GitHub's own OpenAPI description.

import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import formats from "ajv-formats";

export interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  nullable?: boolean;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  oneOf?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
}
type Content = { content?: Record<string, { schema: Schema }> };
export interface Operation {
  method: string;
  path: string;
  parameters?: { name: string; in: string; schema: Schema }[];
  requestBody?: Content & { required?: boolean };
  responses: Record<string, Content>;
}

// OpenAPI lets `nullable` stand where JSON Schema wants null among an enum's values, or has no type to add it to.
function asJsonSchema(_key: string, value: Schema | null) {
  if (value?.nullable !== true) return value;
  if (!value.type) return { anyOf: [{ type: "null" }, { ...value, nullable: undefined }] };
  return value.enum && !value.enum.includes(null) ? { ...value, enum: [...value.enum, null] } : value;
}

const { operations, schemas }: { operations: Record<string, Operation>; schemas: Record<string, Schema> } = JSON.parse(
  readFileSync(new URL("github-openapi.json", import.meta.url), "utf8"),
  asJsonSchema,
);
const ajv = new Ajv({ strict: false, logger: false, inlineRefs: false, code: { optimize: false } });
formats.default(ajv);
ajv.addSchema({ schemas }, "github");

const BLANKS: Record<string, unknown> = {
  uri: "https://github.example.test/",
  "uri-template": "https://github.example.test/",
  "date-time": "2026-01-01T00:00:00Z",
  email: "someone@example.test",
  string: "",
  integer: 0,
  number: 0,
  boolean: false,
};

/** `value`, with a blank in each required field that it leaves out. */
export function filled(schema: Schema, value?: unknown): unknown {
  const inner = schema.$ref
    ? schemas[schema.$ref.replace(/.*\//, "")]
    : (schema.oneOf ?? schema.anyOf ?? schema.allOf)?.[0];
  if (value === null || (value === undefined && (schema.nullable || inner?.type === "null"))) return null;
  if (inner && !schema.properties) return filled(inner, value);
  if (schema.type === "array") return ((value ?? []) as unknown[]).map((item) => filled(schema.items ?? {}, item));
  if (schema.type !== "object" && !schema.properties) {
    return value ?? schema.enum?.[0] ?? BLANKS[schema.format ?? ""] ?? BLANKS[schema.type ?? "string"];
  }
  const given = (value ?? {}) as Record<string, unknown>;
  const keys = [...(schema.required ?? []), ...Object.keys(given).filter((key) => given[key] !== undefined)];
  return Object.fromEntries([...new Set(keys)].map((key) => [key, filled(schema.properties?.[key] ?? {}, given[key])]));
}

export function faultsOf(schema: Schema, value: unknown): string[] {
  return ajv.validate(schema, value) ? [] : [ajv.errorsText()];
}

export const jsonSchemaOf = (part?: Content) => part?.content?.["application/json"]?.schema;

export function findOperation(method: string, pathname: string) {
  for (const [id, operation] of Object.entries(operations)) {
    const pattern = operation.path
      .replaceAll(".", "\\.")
      .replace("{path}", "(?<path>.+)")
      .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
    const match = operation.method === method && new RegExp(`^${pattern}$`).exec(pathname);
    if (!match) continue;
    const path = Object.entries(match.groups ?? {}).map(([name, text]) => [name, decodeURIComponent(text)]);
    return { id, operation, path: Object.fromEntries(path) as Record<string, string> };
  }
  return undefined;
}

/** Stricter than GitHub, which ignores a parameter or a field that it does not know. */
export function requestFaults(operation: Operation, parameters: Record<string, string>, body?: object): string[] {
  const faults = Object.entries(parameters).flatMap(([name, text]) => {
    const schema = operation.parameters?.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`unknown parameter ${name}`];
    return faultsOf(schema, /^(integer|boolean)$/.test(schema.type ?? "") ? parsed(text) : text);
  });
  const schema = jsonSchemaOf(operation.requestBody);
  if (!schema || (body === undefined && !operation.requestBody?.required)) return faults;
  const unknown = Object.keys(body ?? {}).filter((field) => !schema.properties?.[field]);
  return [...faults, ...faultsOf(schema, body), ...unknown.map((field) => `unknown field ${field}`)];
}

const parsed = (text: string) => (/^(\d+|true|false)$/.test(text) ? JSON.parse(text) : text);
