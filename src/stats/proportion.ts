/** The normal quantile that leaves 5% in each tail. */
const Z_90 = 1.6449;

/** Wilson's 90% interval of a proportion. Unlike the textbook one, it is not empty when nothing was seen. */
export function wilsonInterval(hits: number, trials: number): [number, number] {
  const centre = hits + Z_90 ** 2 / 2;
  const reach = Z_90 * Math.sqrt((hits * (trials - hits)) / trials + Z_90 ** 2 / 4);
  const share = (count: number) => Math.min(1, Math.max(0, count / (trials + Z_90 ** 2)));
  return [hits === 0 ? 0 : share(centre - reach), share(centre + reach)];
}
