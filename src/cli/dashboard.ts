// `report` with no file: the history as one page.

import type { Command } from "commander";
import { alongMainline } from "../git/mainline.js";
import { DEFAULT_WINDOW } from "../history/baseline.js";
import { changesWithWaivers } from "../history/changes.js";
import { timelineOf } from "../history/timeline.js";
import { listWaivers } from "../history/waivers.js";
import { PacegateError } from "../model/error.js";
import { plural } from "../model/words.js";
import { type JudgedTimeline, suitesOf } from "../reports/dashboard/assemble.js";
import type { Dashboard } from "../reports/dashboard/data.js";
import { storeError } from "../stores/store.js";
import { commitLinks } from "./commit-links.js";
import { addBaseFlag, readHistory } from "./history/shared.js";
import { save, tell, warn } from "./output.js";
import { addStoreFlags, type StoreFlags } from "./store.js";

export interface DashboardFlags extends StoreFlags {
  out?: string[];
  base?: string;
  publish?: string | true;
  repoUrl?: string;
}

type History = Awaited<ReturnType<typeof readHistory>>;

/** Not at the root, where a site has its own index. */
const PUBLISHED = "pacegate/index.html";

export function addDashboardFlags(command: Command): Command {
  addStoreFlags(command, "all");
  return addBaseFlag(command)
    .option("--publish [path]", `put the dashboard on the git store's branch (default: ${PUBLISHED})`)
    .option("--repo-url <url>", "the repository's page, for links to commits (default: from CI or the remote)")
    .optionsGroup("Options:");
}

function checkTargets(files: string[]): void {
  if (files.length === 0) throw new PacegateError("say where the dashboard goes: --out index.html, or --publish.");
  const file = files.find((path) => !/\.html?$/i.test(path));
  if (file === undefined) return;
  throw new PacegateError("the history's dashboard is HTML. Give a name that ends in .html.", { file });
}

/** One line is in order already. Several may each have commits that the others lack. */
async function commitOrder({ lines, summaries, config }: History, base = config.base): Promise<string[]> {
  if (lines.length === 1) return lines.flatMap(({ runs }) => runs.map(({ commit }) => commit));
  const kept = summaries.filter(({ state }) => state === "kept").map(({ commit }) => commit);
  return (await alongMainline([...new Set(kept)], base)).ordered;
}

async function dashboardOf(history: History, base?: string): Promise<Dashboard> {
  const { store, lines, config } = history;
  const notes: string[] = [];
  const waivers = await listWaivers(store, notes);
  warn(notes);
  const judged: JudgedTimeline[] = [];
  for (const line of lines) {
    const timeline = timelineOf(line, config.policy);
    judged.push({ ...timeline, changes: await changesWithWaivers(timeline, waivers, config.policy) });
  }
  return {
    suites: suitesOf(judged, await commitOrder(history, base)),
    machines: [...new Set(lines.map(({ machine }) => machine))].sort(),
    failing: lines.flatMap(({ runs, machine }) =>
      (runs.at(-1)?.measurements ?? []).flatMap(({ benchmark, failure }) =>
        failure ? `${benchmark}${lines.length > 1 ? ` on ${machine}` : ""}` : [],
      ),
    ),
    window: config.window ?? DEFAULT_WINDOW,
  };
}

function checkStore({ store, lines, summaries }: History, publishing: boolean): void {
  if (publishing && !store.publish) {
    throw storeError(store.location, "cannot publish a page: only git:BRANCH can. Use --out, and upload the file.");
  }
  if (lines.length > 0) return;
  throw storeError(
    store.location,
    summaries.some(({ state }) => state === "kept")
      ? "has runs of other branches only. Name one with --base."
      : "has no runs to draw. Add some with `pacegate record` or `pacegate import`, or name another with --store.",
  );
}

export async function writeDashboard(flags: DashboardFlags): Promise<void> {
  const { out = [] } = flags;
  const path = flags.publish === true ? PUBLISHED : flags.publish;
  checkTargets(path === undefined ? out : [...out, path]);
  const links = await commitLinks(flags.repoUrl);
  const history = await readHistory(flags);
  checkStore(history, path !== undefined);
  const dashboard = { ...(await dashboardOf(history, flags.base)), links };
  const { dashboardHtml } = await import("../reports/dashboard/html.js");
  const page = dashboardHtml(dashboard);
  const drawn = plural(dashboard.suites.flatMap(({ series }) => series).length, "series", "series");
  for (const file of out) {
    save(file, page);
    tell(`Wrote the history of ${drawn} to ${file}.`);
  }
  if (path === undefined) return;
  await history.store.publish?.(path, Buffer.from(page));
  tell(`Published the history of ${drawn} as ${path} in ${history.store.location}.`);
}
