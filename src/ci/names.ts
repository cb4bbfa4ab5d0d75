// The names on which the workflows that `init` writes, and the commands that run in them, must agree.

export const DEFAULT_RUNNER = "ubuntu-latest";

/** What a command in a comment starts with, unless the config has `ci.prefix`. */
export const DEFAULT_PREFIX = "/pacegate";
/** Another way to write the command `run`. */
export const RUN_ALIAS = "/benchmark";

/** The `run-name` of a workflow run that a comment started. */
export const commandRunName = (pull: number | string) => `pacegate command for #${pull}`;
