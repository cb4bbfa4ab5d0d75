/** Returns the JSON data that the report embedded in the page. */
export function pageData<T>(): T {
  return JSON.parse(byId("data").textContent ?? "null") as T;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

/** Creates an element. Children that are strings become text nodes, and are never parsed as HTML. */
export function element<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Name] {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

export const muted = (text: string) => element("span", { class: "muted" }, text);

/** Runs the action of each key that is pressed. The browser keeps its own shortcuts. */
export function onKeys(target: HTMLElement, actions: Record<string, (event: KeyboardEvent) => void>): void {
  target.addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action(event);
  });
}
