import { availableParallelism, totalmem } from 'node:os';
import { UserError } from '#shared/errors.ts';

/** How much of the machine the engine uses, and how much it takes on at once. */
export type EngineSettings = Readonly<{
  /** The most that queries may hold together. */
  megabytes: number;
  threads: number;
  /** The most rows in a slice: consecutive rows of a table that one query sorts or writes. */
  sliceRows: number;
}>;

const MIN_MEGABYTES = 900;
/** The least that DuckDB's tuning guide asks for. */
const MEGABYTES_PER_THREAD = 125;
/** What one thread's batches of rows take in a rewrite of 4,096 attributes. */
const WIDEST_MEGABYTES_PER_THREAD = 1_500;
const SLICE_ROWS = 491_520;
/** Two slices are sorted at once, within the smallest memory limit. */
const SLICE_BYTES = 160_000_000;
/** What a value takes in DuckDB's memory, apart from text of more than 12 bytes. */
const BYTES_PER_CELL = 16;
/** DuckDB works on this many rows at a time, so a smaller slice saves nothing. */
export const VECTOR_ROWS = 2048;

/** Each setting as it is chosen here, or else by the environment, or else by the machine. */
export function engineSettings(chosen: Partial<EngineSettings> = {}): EngineSettings {
  const machineBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const asked = chosen.megabytes ?? numberIn('COLOPHON_MEMORY_MB') ?? Math.floor(machineBytes / 3 / 1e6);
  const megabytes = Math.max(MIN_MEGABYTES, asked);
  const threads = chosen.threads ?? numberIn('COLOPHON_THREADS') ?? availableParallelism();
  return {
    megabytes,
    threads: Math.min(threads, Math.floor(megabytes / MEGABYTES_PER_THREAD)),
    sliceRows: chosen.sliceRows ?? numberIn('COLOPHON_SLICE_ROWS') ?? SLICE_ROWS,
  };
}

function numberIn(variable: string): number | undefined {
  const text = process.env[variable];
  if (!text) return undefined;
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new UserError('refused', `${variable} must be a whole number above 0, and is "${text}".`);
}

/**
 * DuckDB spills only at its limit, so a sort would fill any that it is given. A query therefore starts with what the
 * threads need, and gets the full memory, shared among fewer threads, only if it does not fit.
 */
export function limitsOf({ megabytes, threads }: EngineSettings, isFull: boolean): Omit<EngineSettings, 'sliceRows'> {
  return isFull
    ? { megabytes, threads: Math.max(1, Math.min(threads, Math.floor(megabytes / WIDEST_MEGABYTES_PER_THREAD))) }
    : { megabytes: Math.max(MIN_MEGABYTES, threads * MEGABYTES_PER_THREAD), threads };
}

/** How many rows of this width make a slice. Halving keeps the cuts in place when the width changes a little. */
export function sliceRowsFor({ sliceRows }: EngineSettings, columns: number, textBytes = 0): number {
  let rows = sliceRows;
  while (rows > VECTOR_ROWS && rows * (columns * BYTES_PER_CELL + textBytes) > SLICE_BYTES) rows = Math.ceil(rows / 2);
  return rows;
}
