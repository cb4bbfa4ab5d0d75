import * as z from "zod";
import type { Annotation, CheckContent, GitHub } from "./github-types.js";
import type { Rest } from "./rest.js";

const EXTERNAL_ID = "pacegate";
/** In one request. */
const MOST_ANNOTATIONS = 50;

const CHECKS = z
  .object({
    check_runs: z.array(
      z.object({
        id: z.number(),
        external_id: z.string().nullable(),
        status: z.string(),
        app: z.object({ slug: z.string().optional() }).nullable(),
        output: z.object({ text: z.string().nullable() }),
      }),
    ),
  })
  .transform((page) => page.check_runs);

function annotationOf({ path, line, level, title, message }: Annotation) {
  return {
    path,
    start_line: line,
    end_line: line,
    annotation_level: level,
    title: title.slice(0, 255),
    message: message.slice(0, 16_000),
  };
}

function bodyOf(name: string, { status, conclusion, title, summary, text, url, annotations }: CheckContent) {
  return {
    name,
    external_id: EXTERNAL_ID,
    status,
    conclusion,
    details_url: url,
    output: { title, summary, text, annotations: annotations?.slice(0, MOST_ANNOTATIONS).map(annotationOf) },
  };
}

export function checkRuns(rest: Rest, repo: string): Pick<GitHub, "findCheck" | "saveCheck"> {
  async function findCheck(commit: string, name: string) {
    // "latest" goes by the time of completion, and may hide a newer run that is still pending.
    const query = new URLSearchParams({ check_name: name, filter: "all" });
    const checks = await rest.list(`${repo}/commits/${encodeURIComponent(commit)}/check-runs?${query}`, CHECKS);
    const [newest] = checks
      .filter((check) => check.external_id === EXTERNAL_ID && check.app?.slug === "github-actions")
      .sort((a, b) => b.id - a.id);
    return newest && { id: newest.id, completed: newest.status === "completed", text: newest.output.text ?? "" };
  }

  return {
    findCheck,
    async saveCheck(commit, name, content, id) {
      const json = bodyOf(name, content);
      if (id !== undefined) return rest.send(`${repo}/check-runs/${id}`, { method: "PATCH", json });
      await rest.postOnce(`${repo}/check-runs`, { ...json, head_sha: commit }, async () => {
        const found = await findCheck(commit, name);
        return found?.text === content.text && found.completed === (content.status === "completed");
      });
    },
  };
}
