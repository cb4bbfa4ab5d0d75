/** A figure as github-action-benchmark stores it. */
export function bench(name: string, value: number | undefined, unit: string, extra?: string) {
  return { name, value, unit, extra };
}

export function storedRun(tool: string, benches: unknown[], id = "a".repeat(40), date = Date.UTC(2026, 0, 5)) {
  return { commit: { id, url: `https://example.test/o/r/commit/${id}` }, date, tool, benches };
}

export function dataJs(entries: Record<string, unknown[]>): string {
  return `window.BENCHMARK_DATA = ${JSON.stringify({ lastUpdate: 0, repoUrl: "", entries }, null, 2)}`;
}
