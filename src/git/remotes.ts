// A checkout's remotes, and where each is hosted.

import type { Git } from "./git.js";

export interface Remote {
  name: string;
  /** Absent for a path. An SSH remote is assumed to serve its web pages from the same host, over HTTPS. */
  web?: URL;
}

function webAddressOf(url: string): URL | undefined {
  const [, host, path] =
    /^(?:ssh|git):\/\/(?:[^/]*@)?([\w.-]+)(?::\d+)?\/(.+)$/.exec(url) ??
    /^(?:[^/:]*@)?([\w-]+\.[\w.-]+):\/?([^/].*)$/.exec(url) ??
    [];
  const address = host ? `https://${host}/${path}` : url;
  return /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
}

const FIRST = ["origin", "upstream"];

/** `upstream` comes first, since `origin` is then a fork, and `origin` next. Outside a repository there are none. */
export async function remotesOf(git: Git): Promise<Remote[]> {
  if (!(await git.inRepository())) return [];
  const settings = (await git.ask(["config", "--get-regexp", String.raw`^remote\..*\.url$`])) ?? "";
  return [...settings.matchAll(/^remote\.(\S+)\.url (.*)$/gm)]
    .map(([, name = "", url = ""]) => ({ name, web: webAddressOf(url) }))
    .sort((a, b) => FIRST.indexOf(b.name) - FIRST.indexOf(a.name));
}
