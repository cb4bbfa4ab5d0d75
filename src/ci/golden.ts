// A suite's golden files in CI: read from the pull request's head as data, and patched here, not by its code.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { removeTemporary, temporaryFolder } from "../disk/temporary.js";
import { slashed } from "../formats/input/files.js";
import { foldRepeats } from "../formats/repeats.js";
import { git } from "../git/git.js";
import { type GoldenChange, goldenChanges } from "../golden/changes.js";
import { EDITORS, edited } from "../golden/file.js";
import { patchAt } from "../golden/patch.js";
import { updatesOf } from "../golden/update.js";
import { compare } from "../judge/compare.js";
import { mergeComparisons } from "../judge/merge.js";
import { casesOf } from "../measure/cases.js";
import { goldenPath, readGolden, relabelled, shareOf } from "../measure/golden.js";
import type { Comparison } from "../model/comparison.js";
import { utf16Of } from "../model/encoding.js";
import { PacegateError } from "../model/error.js";
import type { Policy } from "../model/policy.js";
import type { Run } from "../model/run.js";
import type { Case } from "../model/suite.js";
import { githubOf } from "./event.js";
import { rootOf, type Session, suiteOf } from "./session.js";
import type { Target } from "./target.js";

const MOST_BYTES = 32 * 2 ** 20;

export interface GoldenVerdict {
  comparison: Comparison;
  baseline: Run[];
  paths: string[];
  patch: Buffer;
  /** What the pull request itself changed in the files. */
  changes: GoldenChange[];
}

/** Each golden file, with a case that it judges. Empty for a suite that has a history. */
export function goldenCases(session: Session, name: string): Map<string, Case> {
  const [suite, { golden }] = [suiteOf(session, name), session.flags];
  if (golden !== undefined)
    return new Map([
      [golden, { name, suiteName: name, suite: { command: "", read: { name: session.options.name } }, params: {} }],
    ]);
  if (suite?.golden === undefined) return new Map();
  return new Map(casesOf(name, suite, rootOf(session)).map((one) => [goldenPath(one, rootOf(session)) ?? "", one]));
}

/** The file as the pull request has it, and as its base does. */
async function versionsOf({ event }: Session, target: Target, file: string, path: string, start?: string) {
  const at = (commit?: string) => (commit ? githubOf(event).file(path, commit, MOST_BYTES) : undefined);
  const local = existsSync(file) ? readFileSync(file) : undefined;
  if (target.baseBranch === undefined) {
    // A test merge holds the base's own later changes, so the head is held against the merge base.
    const { github } = event;
    if (!github || !target.pull) return { judged: local };
    const [head, base] = [
      await at(target.head),
      await at(await github.mergeBase((await github.pull(target.pull)).base.branch, target.head)),
    ];
    return { judged: local, head, base };
  }
  const [head, base] = [
    await at(target.head),
    await at(await githubOf(event).mergeBase(target.baseBranch, target.head)),
  ];
  const untouched = head && base ? Buffer.from(head).equals(base) : head === base;
  return { judged: (untouched && (await at(start))) || head, head, base };
}

export async function judgeGoldens(
  session: Session,
  target: Target,
  suite: string,
  current: Run[],
  policy: Policy,
  start?: string,
): Promise<GoldenVerdict> {
  const top = await git(["rev-parse", "--show-toplevel"]);
  const folder = temporaryFolder("pacegate-golden-");
  const verdict = { baseline: [] as Run[], paths: [] as string[], changes: [] as GoldenChange[] };
  const [parts, patches]: [{ suite: string; comparison: Comparison }[], Buffer[]] = [[], []];
  const machine =
    session.flags.machine ?? suiteOf(session, suite)?.machine ?? session.options.machine ?? current[0]?.machine;
  const options = { ...session.options, machine };
  try {
    for (const [file, one] of goldenCases(session, suite)) {
      const path = slashed(relative(top, resolve(file)));
      const { judged, head, base } = await versionsOf(session, target, file, path, start);
      if (!judged)
        throw new PacegateError("the golden file is not there. Commit it, or check its path.", { file: path });
      const copy = join(folder, basename(file));
      const read = (bytes: Uint8Array) => {
        writeFileSync(copy, bytes);
        return readGolden(one, copy, options).catch((error) => {
          throw error instanceof PacegateError ? new PacegateError(error.message.replaceAll(copy, path)) : error;
        });
      };
      if (head && !(base && Buffer.from(head).equals(base))) {
        const changes = goldenChanges(base && (await read(base)).run, (await read(head)).run);
        for (const change of changes) verdict.changes.push({ ...change, benchmark: `${path}: ${change.benchmark}` });
      }
      const { run, format = "" } = await read(judged);
      const shares = current.map((whole) => shareOf(one, whole));
      const comparison = compare({ baseline: [run], current: shares, policy });
      // A case that did not run has no verdict of its own, and its removed rows speak for it.
      const absent = shares.every(({ measurements }) => measurements.length === 0) && !policy.partial;
      parts.push({ suite, comparison: relabelled(one, absent ? { ...comparison, noVerdict: undefined } : comparison) });
      verdict.baseline.push(run);
      verdict.paths.push(path);
      // What a failed job left out must stay. The rest is patched, since a fork's run also fails for being slow.
      const rows = comparison.rows.filter((row) => !(target.jobsFailed && row.verdict === "removed"));
      const [editor, updates] = [
        EDITORS[format],
        comparison.noVerdict ? [] : updatesOf({ ...comparison, rows }, foldRepeats(shares)),
      ];
      if (!editor || !run.golden || updates.length === 0 || utf16Of(judged)) continue;
      const { before, after } = edited(copy, (text) => editor(text, updates, { file: path, machine }));
      if (!before.equals(after)) patches.push(patchAt(path, before, after));
    }
  } finally {
    removeTemporary(folder);
  }
  return { ...verdict, comparison: mergeComparisons(parts), patch: Buffer.concat(patches) };
}
