// Size limits on input. Anything larger is refused.

export const MAX_FILE_BYTES = 256 * 2 ** 20;
export const MAX_LOG_BYTES = 8 * 2 ** 30;
/** The highest compression ratio allowed for gzip data that unpacks to more than `MAX_FILE_BYTES`. */
export const MAX_GZIP_RATIO = 500;
export const MAX_MEASUREMENTS = 1_000_000;
export const MAX_JSON_DEPTH = 200;
export const MAX_NAME_LENGTH = 4096;

/** The sample of a long log always holds its first steps, which golden files list, and its last, which show how it ended. */
export const ALWAYS_KEPT = { first: 10_000, last: 100 };
