import type { ViewPrivacy } from '#shared/features/privacy.ts';
import type { ResultColumn } from '#shared/view.ts';

/** Positions from 0; `to` is exclusive. */
export type IndexRange = Readonly<{ from: number; to: number }>;

/** Consecutive rows. A value is decoded only when it is asked for. */
export type RowBlock = Readonly<{
  columns: readonly ResultColumn[];
  privacy?: ViewPrivacy;
  length: number;
  /** Undefined outside the block, and for a column that was not asked for. */
  cell: (row: number, column: string) => string | null | undefined;
  /** How edits and the inspector address a row. Only a dataset's own rows have one. */
  key?: (row: number) => string | undefined;
}>;
