import type { Command } from "commander";
import { type Bisection, type BisectOptions, bisect } from "../../gate/running/paired.js";
import { INTERRUPTED } from "../../gate/running/run.js";
import { shortCommit } from "../../model/history.js";
import { brief } from "../../model/profile.js";
import { jsonDocument } from "../../model/text/output.js";
import { listed } from "../../model/text/words.js";
import { whyLines } from "../../reports/comparison/causes.js";
import { changeCell, intervalCell, valueCell } from "../../reports/comparison/wording.js";
import { addReadFlags, addRunFlags, type ProjectFlags, suitesAndCommand } from "../flags.js";
import type { Terminal } from "../terminal.js";

function linesOf({ commit, subject, candidates, parent, evidence, ends }: Bisection): string[] {
  const { benchmark, metric, unit, baseline, current, reason } = evidence;
  const figures = `${valueCell(baseline, unit)} → ${valueCell(current, unit)}, ${changeCell(evidence)} (${intervalCell(evidence)})`;
  const broken = candidates.slice(0, -1).map(shortCommit);
  return [
    `${commit} is the first slow commit${broken.length > 0 ? " that can be measured" : ""}: ${subject}`,
    `  ${benchmark} (${metric}) against ${shortCommit(parent)}: ${figures}`,
    `  ${reason}`,
    `  From the good commit to the bad one, the change is ${changeCell(ends)}.`,
    ...(broken.length > 0
      ? [`  Just before it, ${listed(broken)} could not be measured, and may be the cause instead.`]
      : []),
  ];
}

export function define(command: Command, terminal: Terminal): void {
  command
    .usage("[options] <good> <bad> [suite...] [-- COMMAND]")
    .argument("<good>", "a commit that is fast")
    .argument("<bad>", "a later commit that is slow")
    .argument("[suite...]", "the suites to measure (default: all); a command to measure can follow -- instead")
    .option("--benchmark <pattern>", "the benchmark to follow (default: the one that slowed down the most)")
    .option("--json", "print the commit and its evidence as JSON")
    .addHelpText("after", "\nExample:\n  pacegate bisect v1.4.0 main --setup make -- ./bench")
    .action(
      async (
        good: string,
        bad: string,
        operands: string[],
        flags: ProjectFlags & BisectOptions & { json?: boolean },
      ) => {
        const [options, running] = [{ ...flags, ...suitesAndCommand(operands, terminal) }, terminal.interruptible()];
        try {
          const found = await terminal.project(flags, (project) => bisect(project, good, bad, options), running);
          const { explanation } = found;
          const document = { ...found, explanation: explanation && brief(explanation) };
          await (flags.json ? terminal.print(jsonDocument(document)) : terminal.say(...linesOf(found)));
          if (explanation && !flags.json) await terminal.print(`\n${whyLines(explanation).join("\n")}\n`);
        } catch (error) {
          if (!running.signal?.aborted) throw error;
          terminal.exitCode = INTERRUPTED;
        }
      },
    );
  addRunFlags(command, "how long to race each commit: a time, or a multiple of one run, such as 20x (default: 1m)");
  addReadFlags(command);
}
