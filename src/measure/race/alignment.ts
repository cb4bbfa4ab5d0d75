// An edit moves the functions behind it, which alone can change a benchmark by several percent. Aligned builds move less.

import { ALIGN } from "../../model/alignment.js";
import type { Suite } from "../../model/suite.js";
import type { Variables } from "../../model/workspace.js";

interface Language {
  /** Finds its tools in a suite's commands. */
  tools: RegExp;
  /** Finds its alignment flag, whatever the boundary. */
  aligned: RegExp;
  /** The variables whose flags reach its build. */
  variables(env: Variables): string[];
  advice(env: Variables): string;
}

/** Cargo reads only the first of these that is set. */
function rustVariable(env: Variables): string | undefined {
  return ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS"].find((name) => env[name] !== undefined);
}

const LANGUAGES: Language[] = [
  {
    tools: /\bgo(\.exe)? +(test|build|run|install)\b/,
    aligned: /-funcalign\b/,
    variables: () => ["GOFLAGS"],
    advice: () => `build with ${ALIGN.go}`,
  },
  {
    tools: /\bcargo(\.exe)? +(\+\S+ +)?(bench|build|run|criterion)\b|\brustc /,
    aligned: /align-all-functions|min-function-alignment/,
    variables: (env) => [rustVariable(env) ?? "CARGO_BUILD_RUSTFLAGS"],
    advice: (env) => (rustVariable(env) ? `add ${ALIGN.rust} to ${rustVariable(env)}` : `build with ${ALIGN.rust}`),
  },
  {
    // `make` is left out, since projects in any language use it.
    tools: /(^|[\s/;&|(])(cmake|meson|cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-\d+)?\s/,
    aligned: /-falign-functions|-fmin-function-alignment/,
    variables: () => ["CFLAGS", "CXXFLAGS"],
    advice: () => `build with ${ALIGN.c}`,
  },
];

/** A clause that names the flag to add, if the suite builds compiled code without aligning its functions. */
export function alignmentAdvice(suite: Suite, env: Variables): string | undefined {
  const commands = [suite.setup, suite.command, suite.server?.command].flat().join(" ");
  const all = { ...env, ...suite.env };
  // A command may pass any of the suite's own variables to the compiler. Cargo's is read only if no other is set.
  const { CARGO_BUILD_RUSTFLAGS: _, ...own } = suite.env ?? {};
  const unaligned = LANGUAGES.find(({ tools, aligned, variables }) => {
    const flags = [commands, ...Object.values(own), ...variables(all).map((name) => all[name])];
    return tools.test(commands) && !aligned.test(flags.join(" "));
  });
  return unaligned?.advice(all);
}
