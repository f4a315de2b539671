import type { ResultColumn } from '#shared/view.ts';
import type { RowSet } from './row-set.ts';

/** Values for consecutive rows from `top`. Rows past the last one are new. */
export type Patch = Readonly<{
  top: number;
  length: number;
  columns: readonly string[];
  text: (row: number, column: number) => string | null;
}>;

/** What the grid needs from whoever stores its edits. */
export type GridEditing = Readonly<{
  /** Why a column, or without one the whole grid, cannot be edited; null if it can. */
  lockOf: (column?: ResultColumn) => string | null;
  /** The rows' values with the edits that they do not hold yet. */
  cell: RowSet['cell'];
  isRefused: (row: number, column: string) => boolean;
  /** Why the value that a cell shows was not stored. */
  refusalOf: (rowKey: string, column: string) => string | undefined;
  /** Settles with the reason if the value is refused. */
  setCell: (rowKey: string, column: string, text: string | null) => Promise<string | undefined>;
  /** Gives up a refused value. */
  discard: (rowKey: string, column: string) => void;
  patch: (patch: Patch) => void;
}>;
