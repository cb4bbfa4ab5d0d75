// What takes the place of actions/checkout, actions/upload-artifact and the actions that install a toolchain.

import { mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import { REPOSITORY } from "../github-state.js";
import type { Texts } from "./definitions.js";
import type { Ended, RunningJob } from "./steps.js";

type StandIn = (inputs: Texts, job: RunningJob) => Ended | Promise<Ended>;

const CHECKOUT_INPUTS = ["ref", "fetch-depth", "filter", "persist-credentials", "path", "token"];

function refused({ machine }: RunningJob, message: string): Ended {
  machine.say(`Error: ${message}`);
  return { ok: false };
}

async function checkout(inputs: Texts, { server, machine, run, token, inContainer }: RunningJob): Promise<Ended> {
  const unknown = Object.keys(inputs).filter((name) => !CHECKOUT_INPUTS.includes(name));
  if (unknown.length > 0) throw new Error(`the stand-in for actions/checkout has no input ${unknown}`);
  const wanted = inputs.ref || run.event.ref;
  const isCommit = /^[0-9a-f]{40}$/.test(wanted);
  const ref = isCommit || wanted.startsWith("refs/") ? wanted : `refs/heads/${wanted}`;
  const local = ref.replace("refs/heads/", "refs/remotes/origin/").replace("refs/pull/", "refs/remotes/pull/");
  const refspec = isCommit ? ref : `+${inputs.ref ? ref : run.event.sha}:${local}`;
  const depth = Number(inputs["fetch-depth"] || 1);
  const branch = /^refs\/heads\/(.+)/.exec(ref)?.[1];

  const header = `http.${server.serverUrl}/.extraheader`;
  const login = Buffer.from(`x-access-token:${inputs.token || token}`).toString("base64");
  const fetch = ["fetch", "-q", "--no-tags", ...(inputs.filter ? [`--filter=${inputs.filter}`] : [])];
  const commands = [
    ["init", "-q", "-b", "master"],
    ["remote", "add", "origin", `${server.serverUrl}/${REPOSITORY.full_name}`],
    ["config", header, `AUTHORIZATION: basic ${login}`],
    ...(depth === 0 ? [[...fetch, "origin", "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*"]] : []),
    [...fetch, ...(depth > 0 ? [`--depth=${depth}`] : []), "origin", refspec],
    ["checkout", "-q", "--force", ...(branch ? ["-B", branch] : []), local],
    ...(inputs["persist-credentials"] === "false" ? [["config", "--unset", header]] : []),
  ];

  const folder = resolve(machine.workspace, inputs.path ?? "");
  mkdirSync(folder, { recursive: true });
  // The action trusts the folder only for its own commands, so later steps in a container find another's repository.
  if (inContainer) machine.variables.GIT_TEST_ASSUME_DIFFERENT_OWNER = "1";
  for (const command of commands) {
    if (!(await machine.spawn(["git", ...command], folder, { GIT_TEST_ASSUME_DIFFERENT_OWNER: "0" })))
      return { ok: false };
  }
  return { ok: true };
}

/** By their path below the deepest folder that holds every pattern. */
function filesToUpload(lines: string[], cwd: string, dot: boolean) {
  const patterns = lines.filter((line) => !line.startsWith("!")).map((line) => resolve(cwd, line));
  const ignore = lines.filter((line) => line.startsWith("!")).map((line) => resolve(cwd, line.slice(1)));
  const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();
  let root = patterns[0] ?? cwd;
  const holdsAll = () => patterns.every((pattern) => !relative(root, pattern).startsWith(".."));
  while (isDynamicPattern(root) || !isFolder(root) || !holdsAll()) root = dirname(root);
  const below = (path: string) => relative(root, path) || "**";
  const names = globSync(patterns.map(below), { cwd: root, dot, ignore: ignore.map(below) });
  return Object.fromEntries(names.map((name) => [name, readFileSync(resolve(root, name))]));
}

function uploadArtifact(inputs: Texts, job: RunningJob): Ended {
  const { server, machine, run } = job;
  const name = inputs.name || "artifact";
  const lines = inputs.path?.match(/\S(.*\S)?/g);
  if (!lines) return refused(job, "Input required and not supplied: path");
  const files = filesToUpload(lines, machine.workspace, inputs["include-hidden-files"] === "true");
  if (Object.keys(files).length === 0) {
    machine.say(`No files were found with the provided path: ${inputs.path}`);
    return { ok: inputs["if-no-files-found"] !== "error" };
  }
  if (!/^github\.com$|\.ghe\.com$|\.localhost$/.test(new URL(server.serverUrl).hostname)) {
    return refused(job, "upload-artifact@v4+ is not currently supported on GHES.");
  }
  if (/["<>|*?\\/:\r\n]/.test(name)) return refused(job, `The artifact name is not valid: ${name}`);
  if (inputs.overwrite === "true") {
    server.hub.artifacts = server.hub.artifacts.filter((old) => old.run !== run.record.id || old.name !== name);
  } else if (run.uploaded.has(name)) {
    return refused(job, `An artifact with this name already exists on the workflow run: ${name}`);
  }
  run.uploaded.add(name);
  return { ok: true, outputs: { "artifact-id": `${server.hub.addArtifact(run.record.id, name, files).id}` } };
}

function setupNode(_: Texts, { machine }: RunningJob): Ended {
  machine.path.unshift(dirname(process.execPath));
  return { ok: true };
}

const STAND_INS: [RegExp, StandIn][] = [
  [/^actions\/checkout@/, checkout],
  [/^actions\/upload-artifact@/, uploadArtifact],
  [/^actions\/setup-node@/, setupNode],
  [/^actions\/setup-[\w-]+@/, () => ({ ok: true })],
];

export const standInFor = (uses: string) => STAND_INS.find(([pattern]) => pattern.test(uses))?.[1];
