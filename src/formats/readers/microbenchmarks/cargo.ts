// Shared by the Rust harnesses: cargo names each binary before it starts it.

import { occurrences } from "../../identity.js";

const LAUNCH = /^ *Running .{0,400}\bdeps[\\/]([\w-]{1,100})-([\da-f]{16})\b/;
export const LAUNCH_HINTS = ["/deps/", "\\deps\\"];

/** Follows which binary is running. */
export class CargoBinary {
  origin: { binary?: string } = {};
  private readonly number = occurrences();

  line(text: string): void {
    const [, name, hash] = (text.includes("Running ") && LAUNCH.exec(text)) || [];
    if (!name) return;
    // Two crates of a workspace may each have a `bench`. Only the hash differs, and that changes between builds.
    const nth = this.number(name, hash);
    this.origin = { binary: nth > 1 ? `${name}#${nth}` : name };
  }
}
