/** One figure, as a user's own format reports it. */
export interface CustomFigure {
  benchmark: string;
  /** The default follows from the unit: "time" for "ms", "bandwidth" for "GB/s". */
  metric?: string;
  /** Used when there are no samples. Null says that the benchmark gave no figure. */
  value?: number | null;
  samples?: number[];
  /** As written: "ms", "GB/s", or "" for none. The value and the samples are converted from it. */
  unit: string;
  /** The default follows from the unit. */
  better?: "lower" | "higher";
  /** Added to the benchmark's name, as in `gemm size=32`. */
  params?: Record<string, string | number | boolean>;
  /** Shown when they change, and no part of the name. */
  notes?: Record<string, string | number | boolean>;
  /** Why this benchmark failed, if it did. */
  failure?: string;
}

/** A user's own result format. `file` is the path as the user wrote it, or "standard input". */
export interface CustomFormat {
  /** What `--format` takes. It must differ from the names of the built-in formats. */
  name: string;
  /** Whether a file is in this format. `head` is about its first 64 KiB, unpacked and decoded. */
  detect(head: string, file: string): boolean;
  /** `text` is the whole file, unpacked and decoded. */
  read(text: string, file: string): CustomFigure[] | Promise<CustomFigure[]>;
}
