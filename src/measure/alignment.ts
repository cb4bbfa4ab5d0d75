import type { Suite } from "../model/suite.js";
import type { Variables } from "../model/workspace.js";

export function alignmentAdvice(_suite: Suite, _env: Variables): string | undefined {
  return undefined;
}
