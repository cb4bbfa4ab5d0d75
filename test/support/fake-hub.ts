import { createHash } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { type Handler, serve } from "./server.js";

const TOKEN = "a-token-for-the-fake-hub";
const DATASET = "team/benchmarks";
const PAGE = 50;

type Answer = [status: number, body: unknown, headers?: Record<string, string>];

/** The Hugging Face Hub, with one private dataset of one branch. Like the real one, it overwrites in silence. */
export class FakeHub {
  readonly spec = `hf://datasets/${DATASET}`;
  readonly files = new Map<string, Buffer>();
  /** The Authorization headers that reached the LFS storage, which is another origin. */
  readonly leaked: string[] = [];
  readonly #lfs = new Map<string, Buffer>();
  readonly #pathsAt = new Map([[sha("0"), new Set<string>()]]);
  branch = "main";
  commits = 0;
  /** Sees each request first, and returns true if it has dealt with it. */
  intercept?: (request: IncomingMessage, response: ServerResponse, answer: () => Answer) => boolean;
  env = { HF_ENDPOINT: "", HF_TOKEN: TOKEN };
  #storage = "";

  static async start(): Promise<FakeHub> {
    const hub = new FakeHub();
    hub.#storage = await serve(hub.#serveStorage);
    hub.env.HF_ENDPOINT = await serve((request, response, body) => {
      const answer = () => hub.#answer(request, body.toString());
      if (hub.intercept?.(request, response, answer)) return;
      const [status, content, headers] = answer();
      response.writeHead(status, headers).end(Buffer.isBuffer(content) ? content : JSON.stringify(content));
    });
    return hub;
  }

  #serveStorage: Handler = (request, response, body) => {
    if (request.headers.authorization) this.leaked.push(request.headers.authorization);
    if (request.method === "PUT") this.#lfs.set(sha(body), body);
    response.end(request.method === "GET" ? this.#lfs.get(request.url?.slice(1) ?? "") : undefined);
  };

  #answer(request: IncomingMessage, body: string): Answer {
    const { authorization } = request.headers;
    // Echoes the token, as a careless proxy might.
    if (authorization !== `Bearer ${TOKEN}`) return [401, { error: `Invalid credentials: ${authorization}` }];
    const url = new URL(request.url ?? "", this.env.HF_ENDPOINT);
    if (url.pathname === `/datasets/${DATASET}.git/info/lfs/objects/batch`) return this.#lfsBatch(body);
    const route = /^(\/api)?\/datasets\/([^/]+\/[^/]+)\/([^/]+)\/([^/]+)\/?(.*)$/.exec(url.pathname) ?? [];
    const [, api, dataset, call, revision = "", path = ""] = route.map((part) => decodeURIComponent(part ?? ""));
    if (dataset !== DATASET) return missing("RepoNotFound");
    const paths = this.#pathsAt.get(revision === this.branch ? this.#head : revision);
    if (!paths) return missing("RevisionNotFound");
    switch (`${request.method} ${api}/${call}`) {
      case "GET /resolve":
        return this.#resolve(path);
      case "GET /api/revision":
        return [200, { sha: this.#head }];
      case "GET /api/tree":
        return this.#tree(path, url);
      case "POST /api/paths-info":
        return [200, (JSON.parse(body).paths as string[]).filter((file) => paths.has(file)).map(fileEntry)];
      case "POST /api/preupload":
        return preupload(body);
      case "POST /api/commit":
        return this.#commit(body);
      default:
        return [404, { error: "no such call" }];
    }
  }

  get #head(): string {
    return sha(String(this.commits));
  }

  #resolve(path: string): Answer {
    const content = this.files.get(path);
    if (!content) return missing("EntryNotFound");
    return this.#lfs.has(sha(content)) ? [302, "", { location: `${this.#storage}/${sha(content)}` }] : [200, content];
  }

  #tree(folder: string, url: URL): Answer {
    const files = [...this.files.keys()].filter((file) => !folder || file.startsWith(`${folder}/`));
    if (folder && files.length === 0) return missing("EntryNotFound");
    if (url.searchParams.get("recursive") !== "true") return [400, { error: "only recursive lists are faked" }];
    const folders = new Set(files.map((file) => file.replace(/\/?[^/]*$/, "")).filter((path) => path !== folder));
    const sized = (path: string) => ({ ...fileEntry(path), size: this.files.get(path)?.length });
    const entries = [...[...folders].map((path) => ({ type: "directory", path })), ...files.map(sized)];
    const start = Number(url.searchParams.get("cursor"));
    url.searchParams.set("cursor", String(start + PAGE));
    const more = start + PAGE < entries.length;
    return [200, entries.slice(start, start + PAGE), more ? { link: `<${url}>; rel="next"` } : {}];
  }

  #lfsBatch(body: string): Answer {
    const objects = (JSON.parse(body).objects as { oid: string }[]).map((object) =>
      this.#lfs.has(object.oid)
        ? object
        : { ...object, actions: { upload: { href: `${this.#storage}/${object.oid}` } } },
    );
    return [200, { transfer: "basic", objects }];
  }

  #commit(body: string): Answer {
    const [header, ...lines] = body.split("\n").map((line) => JSON.parse(line));
    if (header.key !== "header" || !header.value.summary) return [400, { error: "no summary" }];
    if ((header.value.parentCommit ?? this.#head) !== this.#head)
      return [412, { error: "A commit has happened since" }];
    for (const { key, value } of lines) {
      if (key === "deletedFile" && !this.files.has(value.path)) return missing("EntryNotFound");
      if (key === "lfsFile" && !this.#lfs.has(value.oid)) return [400, { error: "LFS object not uploaded" }];
      if (key === "file" && needsLfs(value.path, value.content)) return [400, { error: "must go to LFS" }];
    }
    for (const { key, value } of lines) {
      if (key === "deletedFile") this.files.delete(value.path);
      else this.files.set(value.path, this.#lfs.get(value.oid) ?? Buffer.from(value.content, "base64"));
    }
    this.commits++;
    this.#pathsAt.set(this.#head, new Set(this.files.keys()));
    return [200, { commitOid: this.#head, commitUrl: `${this.env.HF_ENDPOINT}/commit/${this.#head}` }];
  }
}

function preupload(body: string): Answer {
  const files: { path: string; sample: string }[] = JSON.parse(body).files;
  if (files.length > 100) return [413, { error: "too many files" }];
  const modes = files.map(({ path, sample }) => ({ path, uploadMode: needsLfs(path, sample) ? "lfs" : "regular" }));
  return [200, { files: modes }];
}

/** What the default .gitattributes names, and anything binary. */
function needsLfs(path: string, base64: string): boolean {
  return base64 !== "" && (path.endsWith(".gz") || Buffer.from(base64, "base64").subarray(0, 512).includes(0));
}

function fileEntry(path: string) {
  return { type: "file", path };
}

function missing(code: string): Answer {
  return [404, { error: code }, { "x-error-code": code }];
}

function sha(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}
