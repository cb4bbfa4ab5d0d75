// One comment for each suite, edited in place.

import { type Forge, TooLong } from "../forges/forge.js";
import type { GoldenChange } from "../golden/changes.js";
import { grouped } from "../model/words.js";
import { markdownCode, markdownText } from "../reports/escape.js";
import { markdownReport } from "../reports/markdown.js";
import { describeOverride } from "./gate.js";
import type { Override } from "./types.js";
import type { SuiteVerdict } from "./verdict.js";

export interface Trimmings {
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

export function hasMoved({ report, changes = [] }: SuiteVerdict): boolean {
  if (!report || changes.length > 0) return true;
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

function blocksOf({ suite, report, error, changes = [] }: SuiteVerdict, trimmings: Trimmings, most?: number): string[] {
  const { override, pending, applyPatch, runUrl, cc } = trimmings;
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
export function verdictText(verdict: SuiteVerdict, trimmings: Trimmings, bytes: number): string {
  const fits = (text: string) => Buffer.byteLength(text) <= bytes;
  for (const most of ROW_LIMITS) {
    const text = blocksOf(verdict, trimmings, most).join("\n\n");
    if (fits(text)) return text;
  }
  return blocksOf(verdict, trimmings, 0).reduce((text, block) =>
    fits(`${text}\n\n${block}`) ? `${text}\n\n${block}` : text,
  );
}

/** `onlyToEdit` says nothing new, but withdraws what was said before. */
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
