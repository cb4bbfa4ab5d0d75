// The bucket "benchmarks" on loopback: as much of S3 as `record` and `check` use, with two keys to a page.

import { serve } from "./server.js";

const PAGE = 2;
export const credentials = { accessKeyId: "test-key", secretAccessKey: "secret-of-the-test" };

/** Without `conditional` it refuses If-None-Match, as Backblaze B2 does. */
export async function fakeS3({ conditional = true } = {}) {
  const objects = new Map<string, Buffer>();

  function list(query: URLSearchParams): string {
    const [prefix, after] = [query.get("prefix") ?? "", query.get("continuation-token") ?? ""];
    const keys = [...objects.keys()].filter((key) => key.startsWith(prefix) && key > after).sort();
    const more = keys.length > PAGE;
    const contents = keys
      .slice(0, PAGE)
      .map((key) => `<Contents><Key>${key}</Key><Size>${objects.get(key)?.length}</Size></Contents>`);
    const next = more ? `<NextContinuationToken>${keys[PAGE - 1]}</NextContinuationToken>` : "";
    return `<ListBucketResult><IsTruncated>${more}</IsTruncated>${next}${contents.join("")}</ListBucketResult>`;
  }

  const origin: string = await serve(({ method, url = "", headers }, response, sent) => {
    const { pathname, searchParams } = new URL(url, origin);
    const key = pathname.slice("/benchmarks/".length);
    const refuse = (status: number, code: string) =>
      response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);
    if (key === "") return response.end(list(searchParams));
    if (method === "GET") return objects.has(key) ? response.end(objects.get(key)) : refuse(404, "NoSuchKey");
    if (headers["if-none-match"] && !conditional) return refuse(501, "NotImplemented");
    if (headers["if-none-match"] && objects.has(key)) return refuse(412, "PreconditionFailed");
    objects.set(key, sent);
    return response.end();
  });
  return { origin, objects };
}

export function awsEnv(endpoint: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  };
}
