// The entry point of the history dashboard. The URL's hash says what is shown, so every view has a link.

import { detail } from "./dashboard/detail.js";
import { type Entry, entries } from "./dashboard/history.js";
import { overview } from "./dashboard/overview.js";
import { currentView, type Screen, type View } from "./dashboard/view.js";
import { byId } from "./dom.js";

/** The overview is built once and kept, so that going back restores it as the reader left it. */
let home: Screen | undefined;
let left: { scroll: number; focus: Element | null } | undefined;
let shown: { key?: string; screen: Screen } | undefined;

function open(entry: Entry | undefined, view: View): void {
  if (shown && shown.screen === home) left = { scroll: scrollY, focus: document.activeElement };
  if (!entry) home ??= overview();
  const screen = entry ? detail(entry) : (home as Screen);
  const arriving = shown !== undefined;
  shown = { key: entry?.key, screen };
  document.title = entry ? `${entry.benchmark} · Benchmark history` : "Benchmark history";
  byId("view").replaceChildren(screen.root);
  screen.update(view);
  scrollTo(0, entry ? 0 : (left?.scroll ?? 0));
  const focus = entry ? screen.root.querySelector("h1") : left?.focus;
  if (arriving && focus instanceof HTMLElement) focus.focus({ preventScroll: true });
}

function route(): void {
  const view = currentView();
  const entry = entries.find(({ key }) => key === view.series);
  if (shown && shown.key === entry?.key) shown.screen.update(view);
  else open(entry, view);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("resize", route);
route();
