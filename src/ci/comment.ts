// The comments on a pull request: one for each suite, edited in place, and the reply when a command's run ends.

import { type Forge, TooLong } from "../forges/forge.js";
import type { GitHub } from "../forges/github.js";
import type { GoldenChange } from "../gate/baselines.js";
import { grouped } from "../model/words.js";
import { markdownReport } from "../reports/comparison/markdown.js";
import { markdownCode, markdownText } from "../reports/escape.js";
import { describeOverride, MARKS, type Override, type SuiteState } from "./check-run.js";
import type { Plan } from "./jobs.js";
import type { SuiteVerdict } from "./judge.js";

/** What a comment says beside the report. */
export interface CommentExtras {
  override?: Override;
  /** A second run is on its way. */
  pending?: boolean;
  /** The command that applies the golden files' patch. */
  applyPatch?: string;
  runUrl?: string;
  cc?: string;
}

const ROW_LIMITS = [undefined, 50, 20, 10, 5, 2, 1, 0];
const QUIET = ["unchanged", "ungated", "added"];

export function hasMoved({ judgement: report }: SuiteVerdict): boolean {
  if (!report || report.changes?.length) return true;
  return [report.comparison.overall, ...report.comparison.rows].some(({ verdict }) => !QUIET.includes(verdict));
}

function changesBlock(changes: GoldenChange[], most = changes.length): string {
  const rows = changes
    .slice(0, most)
    .map(
      ({ benchmark, metric, what }) =>
        `| ${markdownCode(benchmark, true)} | ${markdownCode(metric, true)} | ${markdownText(what)} |`,
    );
  const more = changes.length > rows.length ? `\n\nAnd ${grouped(changes.length - rows.length)} more.` : "";
  const title = `**This pull request changes its golden figures or limits (${grouped(changes.length)})**`;
  return `${title}\n\n| benchmark | metric | change |\n| --- | --- | --- |\n${rows.join("\n")}${more}`;
}

function blocksOf({ suite, judgement: report, error }: SuiteVerdict, extras: CommentExtras, most?: number): string[] {
  const { override, pending, applyPatch, runUrl, cc } = extras;
  const changes = report?.changes ?? [];
  const [title, ...body] = report
    ? markdownReport({ ...report, most })
        .trimEnd()
        .split("\n\n")
    : ["### ❌ No verdict", `The cause: ${markdownText((error ?? "").slice(0, 2000))}`];
  const blocks = [
    title,
    override && `**${describeOverride(override)}**`,
    pending && "**Measuring again on a fresh runner before this counts.**",
    // Before the rows, which are the first to be cut.
    changes.length > 0 && changesBlock(changes, most === undefined ? undefined : 10 * most),
    ...body,
    applyPatch && `To update the golden file, run this in the repository's root:\n\n\`\`\`sh\n${applyPatch}\n\`\`\``,
    report?.comparison.outcome === "fail" && cc?.match(/@[\w/-]+/g)?.join(" "),
    `<sub>pacegate · suite ${markdownCode(suite)}${runUrl ? ` · [reports and logs](${runUrl})` : ""}</sub>`,
  ];
  return blocks.filter((block): block is string => Boolean(block));
}

/** Markdown of at most `bytes`, with fewer whole rows if need be. */
export function verdictText(verdict: SuiteVerdict, extras: CommentExtras, bytes: number): string {
  const fits = (text: string) => Buffer.byteLength(text) <= bytes;
  for (const most of ROW_LIMITS) {
    const text = blocksOf(verdict, extras, most).join("\n\n");
    if (fits(text)) return text;
  }
  return blocksOf(verdict, extras, 0).reduce((text, block) =>
    fits(`${text}\n\n${block}`) ? `${text}\n\n${block}` : text,
  );
}

/** With `onlyToEdit`, no new comment is made, but an earlier one is brought up to date. */
export async function postComment(
  forge: Forge,
  { pull, head, key }: { pull: number; head: string; key: string },
  textFor: (bytes: number) => string,
  onlyToEdit: boolean,
): Promise<void> {
  const marker = `<!-- pacegate ${Buffer.from(key).toString("hex")} -->`;
  const old = (await forge.comments(pull)).findLast(({ mine, body }) => mine && body.trimEnd().endsWith(marker));
  // A slow run of an older commit must not replace a newer one's comment.
  if ((!old && onlyToEdit) || (await forge.headOf(pull)) !== head) return;
  for (let bytes = forge.commentLimit - marker.length - 2; ; bytes >>= 1) {
    const body = `${textFor(bytes)}\n\n${marker}`;
    try {
      if (!old) await forge.addComment(pull, body);
      else if (old.body !== body) await forge.editComment(pull, old.id, body);
      return;
    } catch (error) {
      if (!(error instanceof TooLong) || bytes < 4000) throw error;
    }
  }
}

export const shortHash = (commit: string) => markdownCode(commit.slice(0, 12));

/** Each argument that is text, as one paragraph. */
export const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");

/** Says nothing unless a comment started the run. */
export async function replyAtEnd(
  github: GitHub,
  plan: Plan,
  runUrl: string,
  states: Map<string, SuiteState>,
): Promise<void> {
  const { pull, head, suites, narrowed, buildOnly } = plan;
  if (pull === undefined || head === undefined) return;
  const rows = suites.map((suite) => {
    const { outcome = "error", headline = "" } = states.get(suite) ?? {};
    return `| ${markdownCode(suite, true)} | ${MARKS[outcome]} | ${markdownText(headline.slice(0, 200))} |`;
  });
  const opening = sentences(
    `[The run](${runUrl}) of ${shortHash(head)} has ended.`,
    buildOnly && "Only the set-ups ran.",
    narrowed && "It leaves the required check alone.",
  );
  await github.addComment(pull, [opening, "", "| suite | outcome | |", "| --- | --- | --- |", ...rows].join("\n"));
}
