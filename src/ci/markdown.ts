// The pieces of Markdown that the comment, the check run and the replies to commands share.

import { markdownCode, markdownText } from "../reports/escape.js";

export const shortHash = (commit: string) => markdownCode(commit.slice(0, 12));

/** Each argument that is text, as one paragraph. */
export const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");

/** Joins the first block and each later one that still fits into `bytes`. */
export function blocksWithin(blocks: string[], bytes: number): string {
  return blocks.reduce((text, block) => {
    const longer = `${text}\n\n${block}`;
    return Buffer.byteLength(longer) <= bytes ? longer : text;
  });
}

export const noVerdictBlocks = (cause: string) => ["### ❌ No verdict", `The cause: ${markdownText(cause)}`];

export function outcomeTable(rows: { suite: string; mark: string; headline: string }[]): string {
  const lines = rows.map(
    ({ suite, mark, headline }) => `| ${markdownCode(suite, true)} | ${mark} | ${markdownText(headline)} |`,
  );
  return ["| suite | outcome | |", "| --- | --- | --- |", ...lines].join("\n");
}
