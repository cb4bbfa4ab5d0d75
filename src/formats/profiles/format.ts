import type { Profile } from "../../model/profile.js";
import type { Source } from "../input/source.js";

export type ProfileContent = Omit<Profile, "file" | "format">;

/** The start of a file, unpacked. It may end in the middle of a line. */
interface Head {
  bytes: Buffer;
  text: string;
}

export interface ProfileFormat {
  name: string;
  /** True for a damaged profile too, so that it gets an error and is not passed over. */
  detect(head: Head): boolean;
  read(source: Source): Promise<ProfileContent>;
}
