/** Environment variables. */
export type Variables = Record<string, string | undefined>;

/** The repository's web address in a job of GitHub or Gitea. Gitea ends its server's address with a slash. */
export function repositoryAddress({
  GITHUB_SERVER_URL: server,
  GITHUB_REPOSITORY: repository,
}: Variables): string | undefined {
  return server && repository ? `${server.replace(/\/+$/, "")}/${repository}` : undefined;
}

/** The folder and the environment to work in. They are passed down, so that nothing depends on the process's own. */
export interface Workspace {
  cwd: string;
  env: Variables;
}
