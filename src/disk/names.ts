import { createHash } from "node:crypto";

/** Windows keeps these names for devices. */
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Returns a file name that is valid on every file system. Different names give different file names. */
export function fileNameFor(name: string): string {
  const plain = name
    .replace(/[^\w=.-]+|^\.|\.$/g, "_")
    .replace(DEVICE, "_$&")
    .slice(0, 100);
  return plain === name && /^[a-z\d][a-z\d=._-]*$/.test(name)
    ? name
    : `${plain}-${createHash("sha256").update(name).digest("hex").slice(0, 6)}`;
}
