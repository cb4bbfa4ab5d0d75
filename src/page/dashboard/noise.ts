// Shows how noisy series are, and the smallest slowdown that each can show.

import { NOTABLE_SLOWDOWN } from "../../model/analyses/calibration.js";
import { formatWorse, percent } from "../../model/words.js";
import type { Trace } from "../../reports/dashboard/data.js";
import { element } from "../dom.js";

type Figures = Pick<Trace, "noise" | "detectable">;

export const isTooNoisy = ({ detectable = 0 }: Figures): boolean => detectable > NOTABLE_SLOWDOWN;

export function noiseNote({ noise, detectable }: Figures): HTMLElement {
  const note = element(
    "span",
    { class: "noise muted" },
    noise === undefined ? "noise not learned yet" : `noise ±${percent(noise)}`,
  );
  if (detectable === undefined) return note;
  const shows = `can show ${formatWorse(detectable)}`;
  note.append(" · ", isTooNoisy({ detectable }) ? element("b", { class: "doubt" }, shows) : shows);
  return note;
}
