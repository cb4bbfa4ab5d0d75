import { spawn } from "node:child_process";
import { ENV } from "./cli.js";
import { git } from "./git.js";
import { scratch } from "./scratch.js";
import { serve } from "./server.js";

/** A bare repository behind git's own HTTP server. `refuse` may answer a request with an error instead. */
export async function gitOverHttp(refuse: (url: string, login: string) => number | undefined = () => undefined) {
  const origin = scratch();
  git(origin, "init", "-q", "--bare");
  git(origin, "config", "uploadpack.allowFilter", "true");
  const address = await serve(async ({ url = "", method, headers, headersDistinct }, response, sent) => {
    const status = refuse(url, String(headersDistinct.authorization));
    if (status !== undefined) return response.writeHead(status, { "www-authenticate": "Basic" }).end();
    const [path, query = ""] = url.split("?");
    const env = {
      ...ENV,
      // It answers at the root, and at OWNER/REPO as a forge does.
      PATH_INFO: /\/(info\/refs|git-\w+-pack)$/.exec(path)?.[0] ?? path,
      QUERY_STRING: query,
      REQUEST_METHOD: method,
      CONTENT_TYPE: headers["content-type"],
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
      REMOTE_USER: "bot",
      GIT_PROJECT_ROOT: origin,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: String(headers["git-protocol"]),
    };
    const child = spawn("git", ["http-backend"], { env });
    // git does not read the body of every request.
    child.stdin.on("error", () => {}).end(sent);
    const output = Buffer.concat(await child.stdout.toArray());
    const end = output.indexOf("\r\n\r\n");
    const fields = output.toString("latin1", 0, end).split(/\r\n|: /);
    return response.writeHead(200, fields).end(output.subarray(end + 4));
  });
  return { origin, address };
}
