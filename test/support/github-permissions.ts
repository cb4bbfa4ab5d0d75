// Which of a job's `permissions` each call of the API needs.

/** As a workflow writes them: `{ contents: "read" }`. A scope that is absent is "none". */
export type Permissions = Record<string, string>;

/** The first pattern that matches the operation's id gives the scopes, of which one is enough. */
const SCOPES: [RegExp, string[]][] = [
  [/^(users\/.*|repos\/get|repos\/get-collaborator-permission-level)$/, ["metadata"]],
  [/^actions\//, ["actions"]],
  [/^checks\//, ["checks"]],
  [/^repos\/.*status/, ["statuses"]],
  [/^pulls\/get$/, ["pull-requests", "contents"]],
  // Every comment in the fake is on a pull request.
  [/^(pulls\/|issues\/.*comment|repos\/list-pull-requests)/, ["pull-requests"]],
  [/^issues\//, ["issues"]],
  [/^/, ["contents"]],
];

export function grants(permissions: Permissions, scope: string, level: "read" | "write"): boolean {
  return [level, "write"].includes({ metadata: "read", ...permissions }[scope] ?? "none");
}

/** Any token may read a public repository. */
export function permits(permissions: Permissions, operation: string, method: string, isPrivate: boolean): boolean {
  if (method === "GET" && !isPrivate) return true;
  const scopes = SCOPES.find(([pattern]) => pattern.test(operation))?.[1] ?? [];
  return scopes.some((scope) => grants(permissions, scope, method === "GET" ? "read" : "write"));
}
