export const IS_LONG = process.env.COLOPHON_LONG === '1';
export const SEED = Number(process.env.COLOPHON_SEED ?? 1);

/** Numbers from 0 to below 1, the same for the same seed. */
export function randomFrom(seed = SEED) {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}
