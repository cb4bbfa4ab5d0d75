/** 95% of a standard normal distribution lies within this distance of zero. */
export const Z_95 = 1.959963984540054;

/** Enough for both expansions below to settle, on their own side of `SERIES_END`. */
const TERMS = 60;
const SERIES_END = 3;

/** The chance that a standard normal value exceeds `z`, to 12 significant digits even far out. */
export function normalTail(z: number): number {
  if (z < 0) return 1 - normalTail(-z);
  const density = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
  return z < SERIES_END ? 0.5 - density * centralSeries(z) : density / tailFraction(z);
}

/** z + z^3/3 + z^5/(3*5) + ... */
function centralSeries(z: number): number {
  let sum = 0;
  let term = z;
  for (let i = 1; i <= TERMS; i++) {
    sum += term;
    term *= (z * z) / (2 * i + 1);
  }
  return sum;
}

/** Laplace's continued fraction, z + 1/(z + 2/(z + ...)). Out here, subtracting from a half would lose the digits. */
function tailFraction(z: number): number {
  let fraction = z;
  for (let i = TERMS; i > 0; i--) fraction = z + i / fraction;
  return fraction;
}
