// What pacegate takes on. Anything past these is refused at once.

export const MAX_FILE_BYTES = 256 * 2 ** 20;
export const MAX_LOG_BYTES = 8 * 2 ** 30;
/** How many times its packed size gzip data may grow, once it is past the size of a result file. */
export const MAX_GZIP_RATIO = 500;
export const MAX_MEASUREMENTS = 1_000_000;
export const MAX_JSON_DEPTH = 200;
export const MAX_NAME_LENGTH = 4096;
