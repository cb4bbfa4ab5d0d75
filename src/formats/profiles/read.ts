import { PacegateError } from "../../model/error.js";
import type { Profile } from "../../model/profile.js";
import type { InputOptions } from "../../model/reading.js";
import { decodeText } from "../../model/text/encoding.js";
import { listed } from "../../model/text/words.js";
import { findFiles } from "../input/files.js";
import { type Source, withSource } from "../input/source.js";
import type { ProfileFormat } from "./format.js";
import { PROFILE_FORMATS } from "./registry.js";

/** Undefined for a file that is no profile. */
async function readProfile(source: Source, formats: ProfileFormat[]): Promise<Profile | undefined> {
  const bytes = await source.head();
  // A profiler that was killed leaves an empty file, which would otherwise be passed over as no profile.
  if (bytes.length === 0 && /\.(p?prof|cpuprofile|json|gz|folded)$/.test(source.name)) {
    const advice = "If the run was too short to be sampled, profile a longer one. Otherwise write it again.";
    throw new PacegateError(`the profile is empty. ${advice}`, { file: source.name });
  }
  const head = { bytes, text: decodeText(bytes) };
  const format = formats.find((candidate) => candidate.detect(head));
  return format && { file: source.name, format: format.name, ...(await format.read(source)) };
}

/** Reads profiles, or folders or globs of repeats, in which other files are skipped. */
export async function readProfiles(
  paths: string[],
  options: InputOptions = {},
  formats = PROFILE_FORMATS,
): Promise<Profile[]> {
  const path = listed(paths);
  const profiles: Profile[] = [];
  for (const file of await findFiles(paths, options)) {
    const profile = await withSource(file.path, (source) => readProfile(source, formats), options);
    if (profile) profiles.push(profile);
  }
  if (profiles.length === 0) {
    const names = formats.map(({ name }) => name).join(", ");
    throw new PacegateError(`no profile was found. The formats that can be read are ${names}.`, { file: path });
  }
  if (profiles.every(({ roots }) => roots.length === 0))
    throw new PacegateError("the profile holds no samples. Profile a longer run.", { file: path });
  const [first] = profiles;
  const other = profiles.find(({ unit }) => unit !== first?.unit);
  if (first && other) {
    const kinds = listed([first, other].map(({ file, unit }) => `${file} (${unit})`));
    throw new PacegateError(`${kinds} measure different things. Keep one kind of profile in a folder.`, { file: path });
  }
  return profiles;
}
