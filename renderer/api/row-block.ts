import type { ResultColumn } from '#shared/view.ts';

/** Consecutive rows. A value is decoded only when it is asked for. */
export type RowBlock = Readonly<{
  columns: readonly ResultColumn[];
  length: number;
  /** Undefined outside the block. */
  cell: (row: number, column: string) => string | null | undefined;
}>;
