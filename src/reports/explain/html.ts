import style from "inline:flame.css";
import script from "inline:flame.ts";
import type { Explanation } from "../../model/profile.js";
import { markupText } from "../escape.js";
import { htmlPage, jsonScript, textElement, warningElements } from "../html.js";
import { flameOf } from "./flame.js";
import { captionOf, LEGEND } from "./layout.js";
import { causeDetail, causeSentence, closingOf, type ExplanationReport, headlineOf, sidesOf } from "./wording.js";

/** What a page needs once, however many flame graphs it holds. */
export const FLAME_ASSETS = { style, script };

const CONTROLS = `<div class="controls">
<input type="search" placeholder="Search frames" aria-label="Search frames">
<button type="button" name="next">Next match</button>
<select aria-label="Zoom to a callee"></select>
<button type="button" name="out">Zoom out</button>
<button type="button" name="reset">Reset</button></div>`;

const KEYS =
  '<p class="muted keys">Arrow keys move, <kbd>Enter</kbd> zooms in, <kbd>Backspace</kbd> zooms out, ' +
  "<kbd>Esc</kbd> resets and <kbd>/</kbd> searches.</p>";

const code = (name: string) => textElement("code", name);

function legend(): string {
  const keys = LEGEND.map(([meaning, { tone, opacity, vanished }]) => {
    const look = `class="swatch${vanished ? " vanished" : ""}" style="--tone:var(--${tone});--opacity:${opacity}"`;
    return `<span><span ${look}></span>${meaning}</span>`;
  });
  return `<p class="legend">${keys.join("")}</p>`;
}

/** The causes and their flame graph, as HTML for any page that has `FLAME_ASSETS`. */
export function flameGraphHtml(explanation: Explanation): string {
  const flame = flameOf(explanation);
  const causes = explanation.causes.map((cause, at) => {
    const sentence = causeSentence(cause, explanation, code, markupText);
    const detail = causeDetail(cause, explanation, code, markupText);
    return `<li><button type="button" value="${flame.causes[at]}">${sentence}<small class="muted">${detail}</small></button></li>`;
  });
  return `<section class="flame">
${causes.length > 0 ? `<ol class="causes">${causes.join("")}</ol>` : ""}
<p>${markupText(closingOf(explanation).join(" "))}</p>
<noscript><p>The flame graph needs JavaScript.</p></noscript>
<div class="viewer" hidden>${CONTROLS}
<p class="matches muted" role="status"></p>${legend()}
<div class="graph" role="group" aria-label="Differential flame graph"></div>
<div class="detail"></div>
<p class="muted">${captionOf(flame)}</p>${KEYS}</div>
${jsonScript(flame)}</section>`;
}

export function explanationHtml({ explanation, labels }: ExplanationReport): string {
  const title = headlineOf(explanation);
  const body = [
    textElement("h1", title, explanation.causes.length > 0 ? "worse" : ""),
    textElement("p", sidesOf(labels), "muted"),
    ...warningElements(explanation.warnings),
    flameGraphHtml(explanation),
  ];
  return htmlPage({ title, body: body.join("\n"), ...FLAME_ASSETS });
}
