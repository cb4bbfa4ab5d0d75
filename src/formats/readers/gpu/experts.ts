import { dirname, posix, relative } from "node:path";
import { expertLoad } from "../../../diagnose/experts.js";
import { slashed } from "../../../disk/paths.js";
import type { ExpertCounts, ExpertLoad } from "../../../model/analyses/experts.js";
import { PacegateError } from "../../../model/error.js";
import type { InputOptions } from "../../../model/reading.js";
import { plural } from "../../../model/text/words.js";
import { isStatisticsFile, looksLikeExpertStatistics, readTrtllmCounts, sglangCounts } from "../../experts/counts.js";
import type { Format } from "../../format.js";
import { absolute } from "../../input/files.js";
import { has } from "../../input/json.js";
import type { Results } from "../../results.js";

/** The smallest change that counts: a tenth of the mean load. From 0.02 to 0.06 triples it, yet the load is even. */
const MIN_IMBALANCE = 0.1;

function addImbalance(load: ExpertLoad, name: string, results: Results): void {
  const { by, ranks, stages, experts, overall, layers } = load;
  // Imbalance by rank and by expert get different metrics, so that they are never compared with each other.
  const metric = by === "rank" ? "imbalance" : "imbalance.expert";
  const figure = { name, metric, unit: "", better: "lower", minChange: MIN_IMBALANCE } as const;
  const params = { layer: "all" };
  results.add({ ...figure, params, value: overall.imbalance, notes: { ranks, experts } });
  // Load over fewer ranks is always more even, so the count is gated: lost rank files must not look like a gain.
  const count = (ranks ?? 0) * stages;
  if (by === "rank") results.add({ name, params, metric: "ranks", unit: "", better: "higher", value: count });
  for (const { layer, imbalance, idle } of layers) {
    if (!idle) results.add({ ...figure, params: { layer }, value: imbalance });
  }
}

function addCounts(counts: ExpertCounts, name: string, results: Results): void {
  const given = results.options.ranks;
  // Spreading the remaining counts over the full number of ranks would hide that files were lost.
  if (given && counts.ranks && given !== counts.ranks) {
    const each = (counts.stages?.length ?? 1) > 1 ? " in each pipeline stage" : "";
    const fault = `it has ${plural(counts.ranks, "rank file")}${each}, but --ranks is ${given}`;
    throw new PacegateError(`${fault}. Gather the files of every machine, or correct --ranks.`, { file: counts.path });
  }
  const ranks = given ?? counts.ranks;
  // A single rank is always even, but its figure is kept so that a run which lost all other ranks is noticed.
  if (ranks) addImbalance(expertLoad(counts, { by: "rank", ranks: given }), name, results);
  if (!ranks || ranks === 1) addImbalance(expertLoad(counts, { by: "expert" }), name, results);
}

/** Checks the content, since other tools use these file names too. An incomplete run is claimed, and then refused. */
function claim(paths: string[], input: InputOptions): string[] {
  const candidates = paths.filter(isStatisticsFile);
  const folders = new Set(candidates.filter((path) => looksLikeExpertStatistics(path, input)).map(dirname));
  return candidates.filter((path) => folders.has(dirname(path)));
}

/** The base name, prefixed by the folders that lead to it: `decode/experts`. */
function nameFor(place: string, base: string): string {
  return posix.join(place.replace(/(^|\/)(experts|expert_statistic)$/, ""), base);
}

async function read(paths: string[], results: Results, labels: Map<string, string | undefined>): Promise<void> {
  const { options } = results;
  const base = options.name ?? "experts";
  const names = new Map(paths.map((path) => [dirname(path), nameFor(posix.dirname(labels.get(path) ?? "."), base)]));
  // Folders that were given one by one can get the same name. Their paths then serve as names.
  const clash = new Set(names.values()).size < names.size;
  for (const [folder, name] of names) {
    const place = slashed(relative(absolute(results.file, options), absolute(folder, options)));
    addCounts(await readTrtllmCounts(folder, {}, options), clash ? place || base : name, results);
  }
}

export const trtllmExperts: Format = {
  name: "trtllm-experts",
  aliases: ["experts"],
  title: "TensorRT-LLM's [expert statistics](moe.md): a folder with `meta_info.json` and `rank*.safetensors`",
  gated: "imbalance by rank, of each layer and overall",
  folder: { claim, read },
};

export const sglangExperts: Format = {
  name: "sglang-experts",
  aliases: ["experts"],
  title: "SGLang's [expert distribution](moe.md): `logical_count` as JSON",
  gated: "imbalance by expert, or with `--ranks` by rank, of each layer and overall",
  json: {
    recognises: (document) => has(document, "logical_count"),
    read(document, results) {
      const name = results.options.name ?? results.label ?? "experts";
      addCounts(sglangCounts(document, results.file), name, results);
    },
  },
};
