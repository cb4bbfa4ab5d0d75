// A table that the reader filters and sorts. Rows are added to the document a batch at a time, which keeps it quick.

import { grouped, plural } from "../model/text/words.js";
import { byId, element } from "./dom.js";
import { found, type Searchable } from "./search.js";

export interface Entry extends Searchable {
  /** The option of the menu beside the filter that picks this row. */
  choice: string;
}

export interface Column<T> {
  header: string;
  /** The cells' classes. A `number` column sorts downwards first. */
  kind: string;
  hint?: string;
  key(entry: T): string | number | null;
}

interface Table<T> {
  entries: T[];
  columns: Column<T>[];
  /** The index of the column that the entries come sorted by, if there is one. */
  sorted?: number;
  batch: number;
  lineOf(entry: T): HTMLElement;
}

/** What the reader has set. It is kept in the browser's history, so that Back returns to the same rows. */
interface State {
  query: string;
  choice: string;
  column?: number;
  descending: boolean;
  listed: number;
}

const collator = new Intl.Collator("en", { numeric: true });

function sortedBy<T>(entries: T[], { key }: Column<T>, descending: boolean): T[] {
  return entries.toSorted((one, other) => {
    const [a, b] = [key(one), key(other)];
    // A missing value sorts last in both directions.
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order =
      typeof a === "string" ? collator.compare(a, String(b)) : Number(a > Number(b)) - Number(a < Number(b));
    return descending ? -order : order;
  });
}

/** Fills in and wires up the markup of `tableControls` and `TABLE` in reports/html.ts. */
export function showTable<T extends Entry>({ entries, columns, sorted, batch, lineOf }: Table<T>): void {
  const [search, menu] = [byId<HTMLInputElement>("search"), byId<HTMLSelectElement>("choice")];
  const [body, more] = [byId("rows"), byId("more")];
  const state: State = { query: "", choice: "", column: sorted, descending: false, listed: batch, ...history.state };
  let matching = entries;

  const remember = () => history.replaceState(state, "");

  function list(from: number): HTMLElement[] {
    const lines = matching.slice(from, state.listed).map(lineOf);
    body.append(...lines);
    more.hidden = state.listed >= matching.length;
    const first = more.hidden ? "" : `first ${grouped(state.listed)} of `;
    byId("count").textContent = first + plural(matching.length, "row");
    return lines;
  }

  function draw(): void {
    const { query, choice, descending } = state;
    const column = columns[state.column ?? -1];
    matching = found(entries, query).filter((entry) => choice === "" || entry.choice === choice);
    if (column) matching = sortedBy(matching, column, descending);
    for (const [at, header] of headers.entries())
      header.ariaSort = at !== state.column ? null : descending ? "descending" : "ascending";
    document.body.classList.toggle("filtered", query.trim() !== "" || choice !== "");
    body.replaceChildren();
    list(0);
  }

  function change(settings: Partial<State>): void {
    Object.assign(state, settings, { listed: batch });
    draw();
    remember();
  }

  const headers = columns.map(({ header, kind, hint }, column) => {
    const button = element("button", { type: "button", ...(hint && { title: hint }) }, header);
    button.addEventListener("click", () =>
      change({ column, descending: column === state.column ? !state.descending : kind.includes("number") }),
    );
    return element("th", { class: kind, scope: "col" }, button);
  });

  byId("headers").append(...headers);
  search.value = state.query;
  menu.value = state.choice;
  // The report may have been written anew since, without that option.
  if (menu.selectedIndex < 0) menu.value = state.choice = "";
  search.addEventListener("input", () => change({ query: search.value }));
  menu.addEventListener("change", () => change({ choice: menu.value }));
  more.addEventListener("click", () => {
    state.listed += batch;
    list(state.listed - batch)[0]
      ?.querySelector<HTMLElement>("button, [tabindex]")
      ?.focus();
    remember();
  });
  // A link within the page starts a new entry in the history.
  addEventListener("hashchange", remember);
  draw();
  byId("controls").hidden = byId("table").hidden = false;
}
