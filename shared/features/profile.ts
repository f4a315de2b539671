import type { DataType } from '../data-type.ts';
import type { RowFilter } from '../view.ts';

/** A brief profile of a large table lists only the values that have this share of its rows. */
export const COMMON_SHARE = 0.001;

/** Its filters select exactly the rows that it counts. */
export type ProfileBar = Readonly<{ label: string; count: number; filters: readonly RowFilter[] }>;

export type ColumnProfile = Readonly<{
  type: DataType;
  rowCount: number;
  nullCount: number;
  /** The values, null or not, that do not fit the type or break a rule about this column alone. */
  failingCount: number;
  /** The nulls that are not failing. */
  missingCount: number;
  /** Null in a brief profile of a large table, as are the lowest and highest text. */
  distinctCount: number | null;
  min: string | null;
  max: string | null;
  chart: 'histogram' | 'top-values';
  bars: readonly ProfileBar[];
}>;

/** Of some of a column's rows: how many are not null and, for a number, their exact sum. */
export type ColumnTotal = Readonly<{ count: number; sum: string | null }>;
