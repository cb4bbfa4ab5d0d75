// The shapes and text that every chart is drawn with.
// The same SVG goes into a page, a file and a PDF, so it uses only plain shapes and attributes.

import { sharedEnds } from "../../model/names.js";
import { markupText, visible } from "../escape.js";

export interface Chart {
  width: number;
  height: number;
  /** The text alternative, for screen readers. */
  title: string;
  body: string;
}

/** A chart with the words that introduce it. It can be drawn at any width. */
export interface Figure {
  heading: string;
  legend: string;
  draw(width: number): Chart;
}

/** Each tone's light and dark colour. Worse is vermilion and better is blue, which suits colour-blind readers. */
const TONES = {
  paper: ["#ffffff", "#0f1216"],
  panel: ["#f4f6f8", "#1a1f26"],
  ink: ["#1b1f24", "#e8ebef"],
  muted: ["#59626d", "#a2abb6"],
  grid: ["#dde1e6", "#333b45"],
  band: ["#e3e7ec", "#39424d"],
  neutral: ["#8892a0", "#7d8794"],
  worse: ["#c2410c", "#ff8a50"],
  doubt: ["#a16a00", "#f0bf4c"],
  better: ["#0b6bb5", "#62b4f5"],
  // For files and machines: Okabe and Ito's palette.
  first: ["#0072b2", "#56b4e9"],
  second: ["#e69f00", "#e69f00"],
  third: ["#009e73", "#2cc79b"],
  fourth: ["#cc79a7", "#e394c0"],
  fifth: ["#56b4e9", "#3d86c6"],
  sixth: ["#d55e00", "#f07c28"],
} as const;
export type Tone = keyof typeof TONES;
export const SERIES_TONES: Tone[] = ["first", "second", "third", "fourth", "fifth", "sixth"];

const FONT = "DejaVu Sans, Verdana, sans-serif";
const FONT_SIZE = 11;

export type Attributes = Record<string, string | number | undefined> & { fill?: Tone | "none"; stroke?: Tone };

/** Writes an SVG element around the markup in `content`. A tone becomes a light colour and a dark-theme class. */
export function shape(name: string, { fill, stroke, ...rest }: Attributes, content = ""): string {
  const classes = [rest.class, fill && fill !== "none" && `f-${fill}`, stroke && `s-${stroke}`].filter(Boolean);
  const all: Record<string, string | number | undefined> = {
    ...rest,
    fill: fill === "none" ? fill : fill && TONES[fill][0],
    stroke: stroke && TONES[stroke][0],
    class: classes.join(" ") || undefined,
  };
  const written = Object.entries(all).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return ` ${key}="${typeof value === "number" ? Number(value.toFixed(2)) : markupText(value)}"`;
  });
  return `<${name}${written.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

/** The `points` of a polyline or a polygon. */
export function pointList(points: (readonly [x: number, y: number])[]): string {
  return points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
}

/** Markup to put inside a shape, so that it shows this text on hover. */
export function tooltip(text: string): string {
  return `<title>${markupText(text)}</title>`;
}

export interface TextStyle {
  size?: number;
  anchor?: "start" | "middle" | "end";
  tone?: Tone;
  bold?: boolean;
}

export const CAPTION = { size: 10, tone: "muted" } as const;

/** One line of text, centred on `y`. */
export function label(x: number, y: number, text: string, style: TextStyle = {}): string {
  const { size = FONT_SIZE, anchor, tone = "ink", bold } = style;
  const font = { "font-size": size, "font-weight": bold ? "bold" : undefined, "text-anchor": anchor };
  return shape("text", { x, y: y + 0.35 * size, ...font, fill: tone }, markupText(text));
}

function emsOf(character: string): number {
  if (/[ilI.,:;'|! jf()[\]/t-]/.test(character)) return 0.38;
  if (/[mwMW%@…→ЖШЩЮжшщю]/.test(character) || character > "\u2e7f") return 1;
  if (/[=+<>±×#~&]/.test(character)) return 0.84;
  return /\p{Lu}/u.test(character) ? 0.74 : 0.64;
}

const ASCII_EMS = Array.from({ length: 128 }, (_, code) => emsOf(String.fromCharCode(code)));

/** Estimates the width in DejaVu Sans, which is at least as wide as the fallback fonts. */
export function textWidth(text: string, { size = FONT_SIZE, bold }: TextStyle = {}): number {
  let ems = 0;
  for (const character of visible(text)) ems += ASCII_EMS[character.charCodeAt(0)] ?? emsOf(character);
  return ems * size * (bold ? 1.13 : 1);
}

export function widest(texts: string[], style?: TextStyle): number {
  return texts.reduce((most, text) => Math.max(most, textWidth(text, style)), 0);
}

/** Shortens text to fit `width` by cutting out its middle, since names usually differ at their ends. */
export function fitted(text: string, width: number, style?: TextStyle): string {
  if (textWidth(text, style) <= width) return text;
  const characters = [...text];
  for (let half = Math.min(characters.length >> 1, Math.ceil(width / 6)); half > 0; half--) {
    const cut = `${characters.slice(0, half).join("")}…${characters.slice(-half).join("")}`;
    if (textWidth(cut, style) <= width) return cut;
  }
  return "…";
}

/** Fits labels that stand side by side. If two would look alike, all lose the ends that they share, or else are numbered. */
export function fittedApart(texts: string[], width: number, style?: TextStyle): string[] {
  // Even the shortest label keeps a character.
  const spare = Math.max(0, Math.min(...texts.map(({ length }) => length)) - 1);
  const [head, tail] = sharedEnds(texts);
  const start = Math.min(head, spare);
  const end = Math.min(tail, spare - start);
  const middles = texts.map((text) => `${start ? "…" : ""}${text.slice(start, text.length - end)}${end ? "…" : ""}`);
  const fit = (labels: string[]) => labels.map((text) => fitted(text, width, style));
  return (
    [texts, middles].map(fit).find((labels) => new Set(labels).size === texts.length) ??
    texts.map((_, at) => `#${at + 1}`)
  );
}

/** Wraps text to `width`, breaking after spaces and separators where possible. */
export function wrappedText(text: string, width: number, style?: TextStyle): string[] {
  const lines = [""];
  const cutAt = (place: RegExp) => (word: string) =>
    textWidth(word.trimEnd(), style) > width ? word.split(place) : word;
  const words = text
    .split(/(?<= )/)
    .flatMap(cutAt(/(?<=[,/_-])/))
    .flatMap(cutAt(/(?:)/u));
  for (const word of words) {
    const last = lines.at(-1) ?? "";
    if (last !== "" && textWidth((last + word).trimEnd(), style) > width) lines.push(word);
    else lines[lines.length - 1] = last + word;
  }
  return lines.map((line) => line.trimEnd());
}

export function placed(x: number, y: number, { body }: Pick<Chart, "body">): string {
  return `<g transform="translate(${x.toFixed(2)} ${y.toFixed(2)})">${body}</g>`;
}

/** Stacks charts vertically into one. */
export function stacked(charts: Chart[], gap = 16): Chart {
  let [top, body] = [0, ""];
  for (const chart of charts) {
    body += placed(0, top, chart);
    top += chart.height + gap;
  }
  const width = charts.reduce((widest, chart) => Math.max(widest, chart.width), 0);
  return { width, height: Math.max(0, top - gap), title: charts[0]?.title ?? "", body };
}

/** Splits items into pages no taller than `height`, with `gap` between items. A taller item gets a page to itself. */
export function paginate<T extends { height: number }>(items: T[], height: number, gap = 0): T[][] {
  const pages: T[][] = [];
  let used = 0;
  for (const item of items) {
    if (pages.length === 0 || used + item.height > height) {
      pages.push([]);
      used = 0;
    }
    pages.at(-1)?.push(item);
    used += item.height + gap;
  }
  return pages;
}

/** Wraps a chart in an `<svg>` element. `style` is an embedded style sheet, which only a standalone file needs. */
export function svgOf({ width, height, title, body }: Chart, style = ""): string {
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const frame = { xmlns: "http://www.w3.org/2000/svg", ...size, "font-family": FONT, role: "img", "aria-label": title };
  return shape("svg", frame, (style && `<style>${style}</style>`) + body);
}

/** The tones as CSS variables and classes, in light and dark. */
export function themeStyle(): string {
  const tones = Object.entries(TONES);
  const variables = (theme: 0 | 1) => `:root{${tones.map(([tone, pair]) => `--${tone}:${pair[theme]}`).join(";")}}`;
  const classes = tones.map(([tone]) => `.f-${tone}{fill:var(--${tone})}.s-${tone}{stroke:var(--${tone})}`);
  return `${variables(0)}@media screen and (prefers-color-scheme:dark){${variables(1)}}${classes.join("")}`;
}

/** A standalone SVG file with a background. It uses literal colours, since many viewers lack CSS variables. */
export function svgFile(chart: Chart): string {
  const margin = 20;
  const [width, height] = [chart.width + 2 * margin, chart.height + 2 * margin];
  const body = shape("rect", { width, height, fill: "paper" }) + placed(margin, margin, chart);
  const dark = Object.entries(TONES).map(([tone, pair]) => `.f-${tone}{fill:${pair[1]}}.s-${tone}{stroke:${pair[1]}}`);
  return `${svgOf({ ...chart, width, height, body }, `@media (prefers-color-scheme:dark){${dark.join("")}}`)}\n`;
}

/** Wraps text, and truncates it to `most` lines. */
export function linesOf(text: string, width: number, style: TextStyle | undefined, most: number): string[] {
  const lines = wrappedText(text, width, style);
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most - 1), fitted(lines.slice(most - 1).join(" "), width, style)];
}

/** A block of wrapped text. Each text of a list starts a new line, and is truncated to `style.lines` lines. */
export function paragraph(text: string | string[], width: number, style: TextStyle & { lines?: number } = {}): Chart {
  const texts = [text].flat();
  const lines = texts.flatMap((one) => linesOf(one, width, style, style.lines ?? Infinity));
  const step = Math.round((style.size ?? FONT_SIZE) * 1.4);
  const body = lines.map((line, at) => label(0, (at + 0.5) * step, line, style)).join("");
  return { width, height: lines.length * step, title: texts.join(" "), body };
}

/** The top of a picture: its headline, what it covers, and the warnings. */
export function headingBlock(headline: string, scope: string, warnings: string[], width: number): Chart {
  const parts = [
    paragraph(headline, width, { size: 16, bold: true }),
    paragraph(scope, width, { tone: "muted" }),
    ...warnings.map((warning) => paragraph(`Warning: ${warning}`, width, { tone: "doubt" })),
  ];
  return stacked(parts, 4);
}

export function captionBlock({ heading, legend }: Omit<Figure, "draw">, width: number): Chart {
  return stacked(
    [
      paragraph(heading, width, { size: 14, bold: true, lines: 8 }),
      paragraph(legend, width, { tone: "muted", lines: 8 }),
    ],
    2,
  );
}

export function figureBlock(figure: Figure, width: number): Chart {
  return stacked([captionBlock(figure, width), figure.draw(width)], 8);
}

/** A swatch and a text for each entry, on as many lines as they need. */
export function legendChart(entries: [text: string, paint: Attributes][], width: number): Chart {
  const [line, swatch] = [15, 11];
  let [x, y, body] = [0, line / 2, ""];
  for (const [text, paint] of entries) {
    const lines = wrappedText(text, width - 16);
    const taken = lines.length > 1 ? width : 16 + textWidth(lines.join(""));
    if (x > 0 && x + taken > width) [x, y] = [0, y + line + 2];
    body += shape("rect", { x: x + 0.5, y: y - swatch / 2, width: swatch, height: swatch, ...paint });
    body += lines.map((part, at) => label(x + 16, y + at * line, part)).join("");
    [x, y] = [x + taken + 18, y + (lines.length - 1) * line];
  }
  return { width, height: y + line / 2, title: "Legend", body };
}
