// Which commits may be a baseline for the one that is checked out. Ancestry decides, never time.

import { PacegateError } from "../model/error.js";
import type { Git } from "./git.js";

/** How many more commits each fetch brings into a shallow checkout. */
const DEEPENING_STEPS = [128, 512, 2048];

export interface AncestryOptions {
  /** The branch or commit that this one is to be merged into. */
  base?: string;
  /** Where the branch left its base, if that is known. `base` and `head` are then not used. */
  from?: string;
  /** The commit that was measured. */
  head?: string;
}

/** The branch that a CI host says this pull request is for. */
function targetBranch({ env }: Git): string | undefined {
  return (
    env.GITHUB_BASE_REF ||
    env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME ||
    env.CHANGE_TARGET ||
    env.CI_DEFAULT_BRANCH ||
    undefined
  );
}

interface CommitObject {
  parents: string[];
  message: string;
}

/** Reads the object itself, since a shallow checkout hides a commit's parents from every other command. */
async function readCommit(git: Git, commit: string): Promise<CommitObject> {
  const [header = "", ...body] = ((await git.ask(["cat-file", "commit", commit])) ?? "").split("\n\n");
  const parents = [...header.matchAll(/^parent (\w+)$/gm)].map(([, hash]) => hash ?? "");
  return { parents, message: body.join("\n\n") };
}

/** The first parent of the merge commit that a CI host made to test a pull request. */
async function testMergeParent(
  git: Git,
  head: string,
  { parents, message }: CommitObject,
): Promise<string | undefined> {
  const { env } = git;
  if (parents.length !== 2) return undefined;
  const announced =
    (/^refs\/pull\/\d+\/merge$/.test(env.GITHUB_REF ?? "") && (env.GITHUB_SHA ?? head) === head) ||
    (env.CI_MERGE_REQUEST_EVENT_TYPE === "merged_result" && (env.CI_COMMIT_SHA ?? head) === head) ||
    /^Merge [0-9a-f]{40} into [0-9a-f]{40}/.test(message) ||
    (await git.ask(["for-each-ref", "--points-at", head, "refs/remotes/pull/*/merge", "refs/pull/*/merge"]));
  return announced ? parents[0] : undefined;
}

export class Ancestry {
  private fetches = 0;
  /** Why the last fetch failed. */
  complaint?: string;
  /** Where the branch left its base. */
  mergeBase = "";
  /** The head is on the base branch itself, so the baseline starts at the commit before it. */
  onBase = false;
  private firstParent?: string;

  private constructor(
    readonly git: Git,
    private readonly head: string,
    private readonly remote: string | undefined,
    /** The base's name on the remote, if it is to be fetched too. */
    private branch?: string,
  ) {}

  static async find(git: Git, { base, from, head: ref = "HEAD" }: AncestryOptions): Promise<Ancestry> {
    if (from !== undefined) {
      const known = new Ancestry(git, from, await git.mainRemote());
      known.mergeBase = from;
      if ((await git.resolveCommit(from)) || (await known.deepen(true, [from]))) return known;
      throw known.unrelated(from, false);
    }
    const [head, remote] = await Promise.all([git.resolveCommit(ref), git.mainRemote()]);
    if (!head) throw new PacegateError(`${ref} is not a commit in this repository. Commit first, or fetch it.`);
    const ancestry = new Ancestry(git, head, remote);
    const described = await readCommit(git, head);
    ancestry.firstParent = described.parents[0];
    const parent = base === undefined ? await testMergeParent(git, head, described) : undefined;
    if (parent) ancestry.mergeBase = parent;
    else await ancestry.findMergeBase(base ?? targetBranch(git) ?? (await git.defaultBranch()));
    return ancestry;
  }

  /** Finds the merge base, and fetches what is missing for that. */
  private async findMergeBase(base: string | undefined): Promise<void> {
    if (base === undefined) throw new PacegateError("the default branch is not known. Name it with --base BRANCH.");
    const short = base.replace(/^refs\/(heads|remotes)\//, "");
    const name = this.remote && short.startsWith(`${this.remote}/`) ? short.slice(this.remote.length + 1) : short;
    const isBranch =
      !/^(HEAD|[0-9a-f]{7,64})$|[~^:@]|^-|^refs\//.test(name) && !(await this.git.resolveCommit(`refs/tags/${name}`));
    if (isBranch) this.branch = name;
    const refs = isBranch && this.remote ? [base, `refs/remotes/${this.remote}/${name}`] : [base];
    let tips = await this.git.resolveCommits(refs);
    for (;;) {
      // Against a local branch and the remote's at once, git takes whichever is nearer.
      const found = tips.length > 0 && (await this.git.ask(["merge-base", this.head, ...tips]));
      if (found) {
        this.mergeBase = found;
        break;
      }
      const wanted = /^[0-9a-f]{40}$/.test(base) ? [base] : [];
      if (!(await this.deepen(tips.length === 0, wanted))) throw this.unrelated(base, tips.length > 0);
      tips = await this.git.resolveCommits(refs);
    }
    if (this.mergeBase !== this.head || base === "HEAD") return;
    // A new branch with no commit of its own is still a branch.
    const here = await this.git.currentBranch();
    this.onBase = here === undefined || here === name || !isBranch;
  }

  private unrelated(base: string, exists: boolean): PacegateError {
    const cause = this.complaint ? ` (${this.complaint})` : "";
    return new PacegateError(
      exists
        ? `this commit and ${base} have no common ancestor here${cause}. Fetch more history, or name another --base.`
        : `${base} is not a branch or commit here${cause}. Fetch it, or name another --base.`,
    );
  }

  /** Fetches one more step of history. False if there is no more to be had. */
  async deepen(baseIsMissing = false, commits: string[] = []): Promise<boolean> {
    const [step, shallow] = [DEEPENING_STEPS[this.fetches], await this.git.isShallow()];
    if (!shallow && !(baseIsMissing && this.fetches === 0)) return false;
    if (!this.remote && shallow) this.complaint = "the checkout is shallow, and has no remote";
    if (!this.remote || step === undefined) return false;
    this.fetches++;
    const branch = this.branch ? [`+refs/heads/${this.branch}:refs/remotes/${this.remote}/${this.branch}`] : [];
    const depth = DEEPENING_STEPS.slice(0, this.fetches).reduce((sum, more) => sum + more);
    // --depth counts from the tips, and would cut a checkout that is deeper already.
    const extent = !shallow ? [] : baseIsMissing ? [`--depth=${depth}`] : [`--deepen=${step}`];
    const fetch = (wanted: string[]) => this.git.fetch([...extent, this.remote ?? "", ...wanted]);
    const own = shallow && !baseIsMissing ? [this.head] : [];
    let result = await fetch([...branch, ...commits, ...own]);
    // A commit that was made here is not on the remote.
    if (!result.ok && own.length > 0) result = await fetch([...branch, ...commits]);
    this.complaint = result.ok ? undefined : result.complaint;
    return result.ok;
  }

  /** The merge base and its ancestors, nearest first: a commit's place in the list is its distance. */
  async commits({ firstParent = true, most = 1_000_000 } = {}): Promise<string[]> {
    // On a merge into the base branch, the second parent is the branch's own work.
    const parent = this.onBase ? this.firstParent : this.mergeBase;
    const order = firstParent ? "--first-parent" : "--topo-order";
    const listing = parent && (await this.git.ask(["rev-list", order, `--max-count=${most}`, parent, "--"]));
    const found = listing ? listing.split("\n") : [];
    // A shallow checkout knows its parent's name without holding it.
    return [...(this.onBase ? [this.head] : []), ...(found.length > 0 || !parent ? found : [parent])];
  }
}
