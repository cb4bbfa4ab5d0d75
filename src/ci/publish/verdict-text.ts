// One suite's verdict as Markdown, for the comment, the check run and the step summary.

import { existsSync } from "node:fs";
import type { GoldenChange } from "../../gate/judging/baselines.js";
import type { Project } from "../../gate/project.js";
import { shortCommit } from "../../model/history.js";
import { grouped, listed } from "../../model/text/words.js";
import { markdownReport } from "../../reports/comparison/markdown.js";
import { markdownBlock, markdownCode, markdownText, shellWord } from "../../reports/escape.js";
import type { SuiteVerdict } from "../judge.js";
import { blocksWithin, noVerdictBlocks } from "../markdown.js";
import { describeOverride, type Override } from "../state/state.js";

/** What a comment says beside the report. */
export interface CommentExtras {
  override?: Override;
  /** The command that applies the golden files' patch. */
  applyPatch?: string;
  /** The flame graphs' pages, and the artifact that holds them where reports are uploaded. */
  flames?: { pages: string[]; artifact?: string };
  /** What the advice to the author may say. */
  pull?: { reproduce?: string; waivedBy?: string; golden?: boolean };
  runUrl?: string;
  cc?: string;
}

export const UNTOUCHED = "not measured, since none of its paths changed";
const ROW_LIMITS = [undefined, 50, 20, 10, 5, 2, 1, 0];
const QUIET = ["unchanged", "ungated", "added"];

export function hasMoved({ judgement: report, untouched }: SuiteVerdict): boolean {
  if (untouched) return false;
  if (!report || report.changes?.length) return true;
  return [report.comparison.overall, ...report.comparison.rows].some(({ verdict }) => !QUIET.includes(verdict));
}

/** The command that measures a suite in the same way on the author's machine. */
export function reproduction(project: Project, { suite, judgement }: SuiteVerdict): string | undefined {
  const { definition } = project.suite(suite);
  if (!definition || !judgement) return undefined;
  const { race, base } = judgement.comparison;
  const [commit, { file = "" }] = [race?.commit ?? base?.commit, project.config];
  // CI measures a test merge, which holds more of the base than the author's branch does.
  const how = commit && !definition.golden ? `--against "$(git merge-base HEAD ${shortCommit(commit)})"` : "--check";
  const config = /^pacegate\.ya?ml$/.test(file) ? "" : ` --config ${shellWord(file)}`;
  // Everyone who has the checkout has the built action too.
  const built = [".github", ".gitlab"]
    .map((host) => `${host}/pacegate/pacegate.mjs`)
    .find((path) => existsSync(project.path(path)));
  return `${built ? `node ${built}` : "pacegate"} run ${shellWord(suite)} ${how}${config}`;
}

const MOST_EDITS = { lines: 24, width: 100 };

/** A pull request can loosen its own gate, so reviewers are shown how it edits the config. */
export function editsNote(lines: string[]): string | undefined {
  const shown = lines.slice(0, MOST_EDITS.lines).map((line) => line.slice(0, MOST_EDITS.width));
  const block = markdownBlock(lines.length > shown.length ? [...shown, "…"] : shown, "diff");
  return lines.length > 0 ? `**This pull request changes the gate's config.**\n\n${block}` : undefined;
}

function changesBlock(changes: GoldenChange[], most = changes.length): string {
  const rows = changes
    .slice(0, most)
    .map(
      ({ benchmark, metric, what }) =>
        `| ${markdownCode(benchmark, true)} | ${markdownCode(metric, true)} | ${markdownText(what)} |`,
    );
  const more = changes.length > rows.length ? `\n\nAnd ${grouped(changes.length - rows.length)} more.` : "";
  const title = `**This pull request changes its golden values or limits (${grouped(changes.length)})**`;
  return `${title}\n\n| benchmark | metric | change |\n| --- | --- | --- |\n${rows.join("\n")}${more}`;
}

function flamesNote({ pages, artifact }: NonNullable<CommentExtras["flames"]>): string {
  const place = artifact ? `the run's artifact ${markdownCode(artifact)}` : "this job's reports";
  const names = listed(pages.map((page) => markdownCode(page)));
  return `For the ${pages.length > 1 ? "flame graphs" : "flame graph"}, open ${names} in ${place}.`;
}

function blocksOf(
  { suite, judgement: report, error, untouched, pending }: SuiteVerdict,
  extras: CommentExtras,
  most?: number,
): string[] {
  const { override, pull, applyPatch, flames, runUrl, cc } = extras;
  const changes = report?.changes ?? [];
  const [title, ...body] = report
    ? markdownReport({ ...report, most, pull })
        .trimEnd()
        .split("\n\n")
    : untouched
      ? [`### ✅ Pass: ${UNTOUCHED}`]
      : noVerdictBlocks((error ?? "").slice(0, 2000));
  const blocks = [
    title,
    override && `**${describeOverride(override)}**`,
    pending && "**Measuring again on a fresh runner before this counts.**",
    // Before the rows, which are the first to be cut.
    changes.length > 0 && changesBlock(changes, most === undefined ? undefined : 10 * most),
    ...body,
    flames && flamesNote(flames),
    applyPatch && `To update the golden file, run this in the repository's root:\n\n\`\`\`sh\n${applyPatch}\n\`\`\``,
    report?.comparison.outcome === "fail" && cc?.match(/@[\w/-]+/g)?.join(" "),
    `<sub>pacegate · suite ${markdownCode(suite)}${runUrl ? ` · [reports and logs](${runUrl})` : ""}</sub>`,
  ];
  return blocks.filter((block): block is string => Boolean(block));
}

/** Markdown of at most `bytes`, with fewer whole rows if need be. */
export function verdictText(verdict: SuiteVerdict, extras: CommentExtras, bytes: number): string {
  for (const most of ROW_LIMITS) {
    const text = blocksOf(verdict, extras, most).join("\n\n");
    if (Buffer.byteLength(text) <= bytes) return text;
  }
  return blocksWithin(blocksOf(verdict, extras, 0), bytes);
}
