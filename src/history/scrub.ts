// Masks secrets in the names and notes of measurements.

import { foldRepeats } from "../formats/repeats.js";
import type { Measurement } from "../model/run.js";
import { withoutSecrets } from "../model/text/secrets.js";

export function scrubbedTexts(texts: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, withoutSecrets(text)]));
}

function scrubbedOne(measurement: Measurement): Measurement {
  const { benchmark, params, notes, failure } = measurement;
  return {
    ...measurement,
    benchmark: withoutSecrets(benchmark),
    ...(params && { params: scrubbedTexts(params) }),
    ...(notes && { notes: scrubbedTexts(notes) }),
    ...(failure && { failure: withoutSecrets(failure) }),
  };
}

export function mergeDuplicates(measurements: Measurement[]): Measurement[] {
  return foldRepeats(measurements.map((one) => ({ measurements: [one] }))).measurements;
}

/** Masks secrets. Apply it both before storing and before checking results, so that their names still match. */
export function scrubbed(measurements: Measurement[]): Measurement[] {
  const all = measurements.map(scrubbedOne);
  // Names that differed only in a secret are now equal, so merge them as repeats.
  return all.every(({ benchmark }, at) => benchmark === measurements[at]?.benchmark) ? all : mergeDuplicates(all);
}
