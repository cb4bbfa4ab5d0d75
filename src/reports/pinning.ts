// The lines of config that would pin how a run's tables were read.

import type { ColumnChoice, SourceSummary } from "../model/reading.js";

const scalar = (text: string) =>
  /^[a-z][\w./]*$/i.test(text) && !/^(true|false|null)$/i.test(text) ? text : JSON.stringify(text);

/** The reading options split their values at a comma outside brackets, so such a name cannot be given. */
const isNameable = ({ header }: ColumnChoice) => header !== "" && !/,(?![^([]*[)\]])/.test(header);

export function pinningLines(sources: SourceSummary[]): string[] {
  const all = sources.flatMap(({ columns = [] }) => columns);
  const long = all.some(({ role }) => role === "metric" || role === "unit" || role === "direction");
  const withRole = (role: string) => [
    ...new Map(all.filter((c) => c.role === role).map((c) => [c.header, c])).values(),
  ];
  // A list holds for every table of every file, so it is offered only if they all agree with it.
  const isEverywhere = ({ header, role }: ColumnChoice) =>
    all.every((other) => other.header !== header || (other.role === role && !other.sometimes)) &&
    sources.every(({ columns }) => columns?.some((other) => other.header === header));
  const list = (key: string, columns: ColumnChoice[]) =>
    columns.length > 0 && columns.every((column) => isNameable(column) && isEverywhere(column))
      ? [`${key}: [${columns.map(({ header }) => scalar(header)).join(", ")}]`]
      : [];
  const figures = long ? [] : withRole("figure");
  const gated = figures.filter((column) => !column.side && isNameable(column));
  const map = (key: string, columns: ColumnChoice[], value: (column: ColumnChoice) => string | undefined) =>
    columns.length > 0
      ? [`${key}: { ${columns.map((c) => `${scalar(c.header)}: ${scalar(value(c) ?? "")}`).join(", ")} }`]
      : [];
  const unknown = gated.filter(({ better }) => better === "unknown").map(({ header }) => scalar(header));
  const lines = [
    ...list("key", withRole("key")),
    // Naming the metrics would drop the side figures, or gate them.
    ...(gated.length === figures.length ? list("metric", figures) : []),
    ...list("note", withRole("note")),
    ...map(
      "unit",
      gated.filter(({ unit }) => unit),
      ({ unit }) => unit,
    ),
    ...map(
      "better",
      gated.filter(({ better }) => better !== "unknown"),
      ({ better }) => better,
    ),
    ...(unknown.length > 0 ? [`# Not gated until \`better\` says lower or higher: ${unknown.join(", ")}`] : []),
  ];
  return lines.length > 0
    ? ["To pin or change this reading, put in pacegate.yml:", ...lines.map((line) => `  ${line}`)]
    : [];
}
