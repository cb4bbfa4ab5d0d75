import type { Issue, Tracker } from "../forges/issues/tracker.js";

/** A tracker that reads from the real one, if there is one, and keeps what is written to itself. */
export function dryTracker(real?: Tracker): Tracker {
  const issues = new Map<number, Issue>();
  let loaded = false;
  const issue = async (number: number) => issues.get(number) as Issue;
  return {
    issue,
    async issues() {
      if (!loaded) for (const one of (await real?.issues()) ?? []) issues.set(one.number, one);
      loaded = true;
      return [...issues.values()];
    },
    async create({ title, body, assignees }) {
      const number = [...issues.keys()].reduce((last, one) => Math.max(last, one), 0) + 1;
      issues.set(number, { number, url: "", title, body, assignees, open: true });
      return issue(number);
    },
    edit: async (number, edit) => void issues.set(number, { ...(await issue(number)), ...edit }),
    pullOf: async (commit) => real?.pullOf(commit),
  };
}
