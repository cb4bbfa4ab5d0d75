// A view, and its link. It holds names and hashes, not places, so a link outlives new runs.

export interface View {
  /** The overview's search. */
  q?: string;
  /** An entry's key. */
  series?: string;
  /** The first and last commit in view. */
  from?: string;
  to?: string;
  /** Machines that are switched off. */
  hide?: string[];
}

export interface Screen {
  root: HTMLElement;
  /** Called once the root is in the page, and whenever the view or the window changes. */
  update(view: View): void;
}

export function currentView(): View {
  const params = new URLSearchParams(location.hash.slice(1));
  const [q, series, from, to] = ["q", "series", "from", "to"].map((name) => params.get(name) ?? undefined);
  return { q, series, from, to, hide: params.getAll("hide") };
}

export function linkTo(view: View): string {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(view)) {
    for (const each of [value].flat()) if (each) params.append(name, each);
  }
  return `#${params}`;
}

/** A small move, such as one more letter of a search, is no stop for the back button. */
export function go(change: View, { small = false } = {}): void {
  const link = linkTo({ ...currentView(), ...change });
  if (link === linkTo(currentView())) return;
  history[small ? "replaceState" : "pushState"](null, "", link);
  dispatchEvent(new Event("hashchange"));
}
