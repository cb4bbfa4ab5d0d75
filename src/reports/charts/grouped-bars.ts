// A group of bars for each benchmark, with one bar for each file. Labels make the colours optional.

import type { SideBySideRow } from "../../model/analyses/side-by-side.js";
import { formatValue } from "../../model/text/words.js";
import { maxOf, minOf } from "../../stats/quantiles.js";
import { type Mark, marksOf } from "../side-by-side/marks.js";
import { type Axis, valueAxis } from "./axis.js";
import {
  type Attributes,
  type Chart,
  label,
  legendChart,
  placed,
  SERIES_TONES,
  shape,
  type TextStyle,
  textWidth,
  tooltip,
  widest,
  wrappedText,
} from "./svg.js";

export interface BarGroup extends Pick<SideBySideRow, "figures" | "better"> {
  name: string;
}

const LINE = 15;
const BAR = 11;
const GROUP_GAP = 9;
const SMALL = { size: 10 };
/** The height of the axis's labels. */
export const AXIS_HEIGHT = 26;

/** The palette has six colours. The next six files reuse them in a pale shade with an outline. */
function paintOf(file: number): Attributes {
  const fill = SERIES_TONES[file % SERIES_TONES.length];
  return Math.floor(file / SERIES_TONES.length) % 2 === 0 ? { fill } : { fill, stroke: fill, "fill-opacity": 0.25 };
}

/** The label before each bar: the file's name or, if the names are long, a letter that the legend explains. */
function tagsOf(files: string[], width: number): string[] {
  if (files.every((file) => textWidth(file, SMALL) <= width * 0.22)) return files;
  return files.map((_, at) => (files.length <= 26 ? String.fromCharCode(65 + at) : `#${at + 1}`));
}

export function fileLegend(files: string[], width: number): Chart {
  const tags = tagsOf(files, width);
  const texts = tags === files ? files : files.map((file, at) => `${tags[at]}: ${file}`);
  return legendChart(
    texts.map((text, at) => [text, paintOf(at)]),
    width,
  );
}

/** The space that a word after a bar takes. */
const widthOf = ([text, style]: [string, TextStyle]) => textWidth(text, style) + 6;

/** Draws any subset of the groups in `all`, always on the one scale that fits them all. */
export class GroupedBars {
  private readonly tags: string[];
  /** The lowest and highest value, extended to include zero. */
  readonly extent: [number, number];
  private readonly left: number;
  private readonly plotWidth: number;
  private readonly wrapped = new Map<string, string[]>();

  constructor(
    all: BarGroup[],
    readonly files: string[],
    private readonly unit: string,
    readonly width: number,
  ) {
    this.tags = tagsOf(files, width);
    const values = all.flatMap(({ figures }) => figures.filter((figure) => typeof figure === "number"));
    this.extent = [Math.min(0, minOf(values)), Math.max(0, maxOf(values))];
    this.left = widest(this.tags, SMALL) + 8;
    const widths = all.flatMap((group) =>
      marksOf(group).map((mark, at) => this.wordsOf(group, at, mark).reduce((sum, word) => sum + widthOf(word), 6)),
    );
    const right = Math.max(40, maxOf(widths));
    this.plotWidth = Math.max(40, width - this.left - right);
  }

  heightOf({ name }: BarGroup): number {
    return (this.linesOf(name).length + this.files.length) * LINE + GROUP_GAP;
  }

  chart(groups: BarGroup[], title: string): Chart {
    const height = groups.reduce((sum, group) => sum + this.heightOf(group), 0) - GROUP_GAP + 4;
    const axis = valueAxis({ values: this.extent, unit: this.unit, width: this.plotWidth, height });
    let [top, body] = [0, placed(this.left, 0, axis)];
    for (const group of groups) {
      body += placed(0, top, { body: this.group(group, axis) });
      top += this.heightOf(group);
    }
    return { width: this.width, height: height + AXIS_HEIGHT, title, body };
  }

  /** Cached, because wrapping long names takes most of the drawing time. */
  private linesOf(name: string): string[] {
    const lines = this.wrapped.get(name) ?? wrappedText(name, this.width);
    this.wrapped.set(name, lines);
    return lines;
  }

  private figureText({ figures }: BarGroup, file: number): string {
    const figure = figures[file] ?? "missing";
    return typeof figure === "number" ? formatValue(figure, this.unit) : `× ${figure}`;
  }

  /** What follows a bar: its figure, its change, and whether it is the best. */
  private wordsOf(group: BarGroup, file: number, { best, change, tone }: Mark): [string, TextStyle][] {
    const figure = group.figures[file];
    const ink = typeof figure === "number" ? "ink" : figure === "failed" ? "worse" : "muted";
    const words: [string, TextStyle][] = [
      [this.figureText(group, file), { ...SMALL, tone: ink, bold: best }],
      [change, { ...SMALL, tone }],
      [best ? "best" : "", { ...SMALL, tone: "better", bold: true }],
    ];
    return words.filter(([text]) => text !== "");
  }

  private group(group: BarGroup, axis: Axis): string {
    const lines = this.linesOf(group.name);
    // A background behind the name keeps the grid lines from running through it.
    const paper = shape("rect", { y: -1, width: this.width, height: lines.length * LINE + 1, fill: "paper" });
    const name = lines.map((line, at) => label(0, (at + 0.5) * LINE, line));
    const bars = marksOf(group).map((mark, file) =>
      this.bar(group, file, mark, (lines.length + file + 0.5) * LINE, axis),
    );
    return paper + name.join("") + bars.join("");
  }

  private bar(group: BarGroup, file: number, mark: Mark, y: number, axis: Axis): string {
    const figure = group.figures[file];
    const text = this.figureText(group, file);
    const [zero, tip] = [axis.at(0), axis.at(typeof figure === "number" ? figure : 0)];
    const start = this.left + Math.max(zero, tip) + 5;
    let end = start;
    const words = this.wordsOf(group, file, mark).map((word) => {
      const drawn = label(end, y, ...word);
      end += widthOf(word);
      return drawn;
    });
    const box = { x: this.left + Math.min(zero, tip), y: y - BAR / 2, width: Math.abs(tip - zero), height: BAR };
    return [
      label(this.left - 6, y, this.tags[file] ?? "", { ...SMALL, anchor: "end", tone: "muted" }),
      shape("rect", { x: start - 2, y: y - LINE / 2, width: end - start - 2, height: LINE, fill: "paper" }),
      typeof figure === "number"
        ? shape("rect", { class: "bar", ...box, ...paintOf(file) }, tooltip(`${this.files[file]}: ${text}`))
        : "",
      ...words,
    ].join("");
  }
}
