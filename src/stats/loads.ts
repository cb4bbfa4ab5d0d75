export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const average = (values: number[]) => sum(values) / Math.max(1, values.length);

export function indexOfMost(values: number[]): number {
  return values.reduce((most, value, at) => (value > (values[most] ?? value) ? at : most), 0);
}

/** Each load over the mean load. */
export function ratiosOf(loads: number[]): number[] {
  const mean = average(loads);
  return loads.map((load) => (mean > 0 ? load / mean : 0));
}
