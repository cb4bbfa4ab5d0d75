/** The SHA-256 of some content, in hexadecimal. */
export function sha256(content: string | Uint8Array): string {
  // Every command imports this file, and few need Node's crypto, which is slow to load.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(content).digest("hex");
}
