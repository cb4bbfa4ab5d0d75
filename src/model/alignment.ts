/** The flags that start each function on a 64-byte boundary, so that an edit elsewhere does not shift its code. */
export const ALIGN = {
  go: "-ldflags=-funcalign=64",
  rust: "-C llvm-args=-align-all-functions=6",
  c: "-falign-functions=64",
};
