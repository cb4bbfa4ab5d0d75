import { PacegateError } from "../../model/error.js";

export function damaged(cause: string, file: string, line?: number): PacegateError {
  return new PacegateError(`the profile is damaged or cut short: ${cause}. Write it again.`, { file, line });
}
