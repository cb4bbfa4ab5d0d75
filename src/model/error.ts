export interface Place {
  file?: string;
  line?: number;
}

/** Prefixes a message with `file:line:`, as compilers do. */
export function located(message: string, { file, line }: Place): string {
  if (file === undefined) return message;
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}

/** Bad usage or input: shown without a stack trace, with exit code 2. The message gives the cause and what to do. */
export class PacegateError extends Error {
  override name = "PacegateError";
  readonly file?: string;
  readonly line?: number;

  constructor(message: string, place: Place = {}) {
    super(located(message, place));
    this.file = place.file;
    this.line = place.line;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
