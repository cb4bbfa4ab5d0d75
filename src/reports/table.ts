// The markup of a table that the reader filters and sorts. It stays hidden until page/table.ts has filled it.

import { markupText } from "./escape.js";

const HINT = "Every word must match. param=value matches the whole value, and a name in quotes only itself.";

/** The filter, and a menu that picks rows by their `subject`. */
export function tableControls(subject: string, choices: [value: string, text: string][]): string {
  const options = choices.map(([value, text]) => `<option value="${markupText(value)}">${markupText(text)}</option>`);
  // Without `autocomplete="off"`, Back would fill the controls in after the script has read them.
  return `<div id="controls" hidden>
<input id="search" type="search" autocomplete="off" placeholder="Filter by name" aria-label="Filter by name" title="${HINT}">
<select id="choice" autocomplete="off" aria-label="Filter by ${subject}"><option value="">every ${subject}</option>${options.join("")}</select>
<span id="count" class="muted" role="status"></span></div>`;
}

export const TABLE = `<table><thead><tr id="headers"></tr></thead><tbody id="rows"></tbody></table>
<p><button id="more" type="button">Show more</button></p>`;

export const NO_SCRIPT = "<noscript><p>The table of all rows needs JavaScript.</p></noscript>";
