// The one comment on a pull request, which covers every suite and is edited in place.

import { setTimeout as sleep } from "node:timers/promises";
import { type Comment, type Forge, TooLong } from "../../forges/forge.js";
import { plural } from "../../model/text/words.js";
import { markdownCode, markdownText } from "../../reports/escape.js";
import { blocksWithin, noVerdictBlocks } from "../markdown.js";
import {
  blocks,
  type CheckState,
  decoded,
  describeOverride,
  encoded,
  isWaived,
  NO_STATE,
  type StateKeeper,
  type SuiteState,
  suiteTable,
  TRIES,
} from "./state.js";

const MARKER = "<!-- pacegate -->";
/** Other workflows comment under the same name, and may quote the marker. */
const OWN_SHAPE = /^### .*\n<!-- pacegate -->\s*(<!-- pacegate-state [^>]*>)?\s*$/s;
/** Version 0.1.0 wrote a comment for each suite, which ends with this. */
const SUITE_MARKER = /<!-- pacegate [0-9a-f]+ -->\s*$/;
const SUPERSEDED = "pacegate now reports every suite in one comment.";
/** The hidden state takes the rest of a comment. */
const VISIBLE_SHARE = 0.6;
const LEAST_BYTES = 4000;

const isCurrent = ({ mine, body }: Comment) => mine && OWN_SHAPE.test(body);
const isOurs = (comment: Comment) => isCurrent(comment) || (comment.mine && SUITE_MARKER.test(comment.body));
const folded = (summary: string, text: string) => `<details><summary>${summary}</summary>\n\n${text}\n\n</details>`;

function titleOf({ suites, override }: CheckState): string {
  if (override?.kind === "skip") return "### ⏭️ Skipped";
  const states = Object.values(suites);
  const these = (some: SuiteState[]) =>
    states.length > 1 ? `${some.length} of ${plural(states.length, "suite")}` : markdownText(some[0]?.headline ?? "");
  const kinds: [string, (state: SuiteState) => boolean][] = [
    ["❌ Fail", (state) => state.outcome === "fail" && blocks(state, override)],
    ["❌ No verdict", ({ outcome }) => outcome === "error"],
    ["⏳ Measuring again", ({ outcome }) => outcome === "pending"],
    ["⚠️ Waived", (state) => isWaived(state, override)],
    ["⚠️ Warning", ({ outcome }) => outcome === "warn"],
    ["✅ Pass", () => true],
  ];
  const [title, holds] = kinds.find(([, holds]) => states.some(holds)) ?? [];
  return holds ? `### ${title}: ${these(states.filter(holds))}` : "### ⚠️ Nothing was measured";
}

/** The comment's paragraphs. A suite that needs no attention is folded, without its title. */
function blocksOf(state: CheckState): string[] {
  const { override, error, note } = state;
  if (error !== undefined) return noVerdictBlocks(error);
  const suites = Object.entries(state.suites);
  const isSettled = (suite: SuiteState) => override?.kind === "skip" || isWaived(suite, override);
  const excuse = [override && `**${describeOverride(override)}**`, note].flatMap((text) => text ?? []);
  const sections = suites.flatMap(([name, suite]) => {
    const [title, ...rest] = suite.details?.split("\n\n") ?? [];
    if (!title) return [];
    const [heading, body] = [suites.length > 1 ? [`#### ${markdownCode(name)}`] : [], rest.join("\n\n")];
    const quiet = isSettled(suite) || (suites.length > 1 && suite.outcome === "pass");
    return [[...heading, quiet ? folded("The report", body) : body].join("\n\n")];
  });
  const [only] = suites.length === 1 ? suites.map(([, suite]) => suite) : [];
  const title = (only && !isSettled(only) && only.details?.split("\n\n")[0]) || titleOf(state);
  return [title, ...excuse, ...(suites.length > 1 ? [suiteTable({ ...state, expected: [] })] : []), ...sections];
}

function bodyOf(state: CheckState, bytes: number): string {
  const text = `${blocksWithin(blocksOf(state), bytes * VISIBLE_SHARE)}\n\n${MARKER}\n`;
  return text + encoded(state, bytes - Buffer.byteLength(text));
}

/** How long each of this many suites' reports may be, in a comment of `bytes`. */
export function shareOf(bytes: number, suites: number): number {
  return (bytes * VISIBLE_SHARE - 4500) / suites - 500;
}

export class PullComment implements StateKeeper {
  constructor(
    private readonly forge: Forge,
    private readonly pull: number,
    private readonly head: string,
  ) {}

  /** What the comment says of another commit does not count for this one. */
  private stateIn(comment?: Comment): CheckState | undefined {
    const state = comment && isCurrent(comment) ? decoded(comment.body) : undefined;
    return state?.head === this.head ? state : undefined;
  }

  /** The comment to edit comes first. */
  private async ours(): Promise<Comment[]> {
    const all = (await this.forge.comments(this.pull)).filter(isOurs);
    return all.toSorted((a, b) => Number(isCurrent(b)) - Number(isCurrent(a)));
  }

  async read(): Promise<CheckState | undefined> {
    return this.stateIn((await this.ours())[0]);
  }

  /** `change` is told how many bytes the comment may have. With `onlyToEdit`, no new comment is made. */
  async update(change: (state: CheckState, bytes: number) => CheckState, onlyToEdit = false): Promise<CheckState> {
    const { forge, pull, head } = this;
    let [ours, bytes] = [await this.ours(), forge.commentLimit];
    for (let attempt = 1; ; ) {
      const [old] = ours;
      const state = { ...change({ ...NO_STATE, ...this.stateIn(old), error: undefined }, bytes), head };
      // A slow run of an older commit must not replace a newer one's comment.
      if ((!old && onlyToEdit) || (await forge.headOf(pull)) !== head) return state;
      const body = bodyOf(state, bytes);
      try {
        if (!old) await forge.addComment(pull, body);
        else if (old.body !== body) await forge.editComment(pull, old.id, body);
      } catch (error) {
        if (!(error instanceof TooLong) || bytes < LEAST_BYTES) throw error;
        bytes >>= 1;
        continue;
      }
      ours = await this.ours();
      // Two jobs may have commented at once. The later one then adds its suites to the earlier one's comment.
      for (const { id } of ours.slice(1)) await forge.editComment(pull, id, SUPERSEDED);
      ours = ours.slice(0, 1);
      const kept = ours[0] && JSON.stringify(decoded(ours[0].body)) === JSON.stringify(decoded(body));
      if (kept || !ours[0] || attempt++ === TRIES) return state;
      await sleep(Math.random() * 1000);
    }
  }
}
