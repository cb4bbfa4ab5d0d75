/** Environment variables. */
export type Variables = Record<string, string | undefined>;

/** The folder and the environment to work in. They are passed down, so that nothing depends on the process's own. */
export interface Workspace {
  cwd: string;
  env: Variables;
}
