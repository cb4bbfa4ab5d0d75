import type { Measurement } from "../model/run.js";
import type { Case, CommandLine, Params } from "../model/suite.js";

export interface Catalog {
  format: string;
  measurements: Measurement[];
}

export function filteredCase(
  { suite, params }: Case,
  _: Catalog,
  wanted: Measurement[],
): { command: CommandLine; params: Params } | undefined {
  if (suite.filter === undefined) return undefined;
  const names = new Set(
    wanted.map(({ params, benchmark }) => (params?.name ?? benchmark).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")),
  );
  const words = [suite.filter].flat();
  const command =
    typeof suite.command === "string" ? `${suite.command.trimEnd()} ${words.join(" ")}` : [...suite.command, ...words];
  return { command, params: { ...params, pattern: `^(${[...names].join("|")})$` } };
}
