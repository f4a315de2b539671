import type { RowBlock, IndexRange } from '#renderer/api/row-block.ts';
import type { DataType } from '#shared/data-type.ts';
import type { ResultColumn } from '#shared/view.ts';

/** What the grid draws. It is a snapshot: a new one is made whenever more rows arrive. */
export type RowSet = Readonly<{
  columns: readonly ResultColumn[];
  privacy?: RowBlock['privacy'];
  /** The rows known so far, which is all of them once `counted`. */
  rowCount: number;
  counted: boolean;
  /** The length of each column's longer values, which sets its first width. */
  textLengths: ReadonlyMap<string, number>;
  /** Whether any of a row's values have arrived. */
  has: (row: number) => boolean;
  /** Undefined while the value has not arrived. */
  cell: RowBlock['cell'];
  key?: RowBlock['key'];
  /** Says which rows and columns are in sight. */
  show: (rows: IndexRange, columns: readonly string[]) => void;
  read: (offset: number, limit: number) => Promise<RowBlock>;
}>;

/** For a column of a wide view until some of its values have been read. */
export const UNMEASURED_LENGTH = 14;
const SAMPLE_ROWS = 40;

/** A decimal is shown with all the places of its type, so that a column's points line up. */
export function shownText(text: string, type: DataType): string {
  if (type.kind !== 'decimal' || type.scale === 0) return text;
  // An edit that is still being stored may be any text.
  const [, whole, places = ''] = /^(-?\d+)(?:\.(\d*))?$/.exec(text) ?? [];
  return whole === undefined ? text : `${whole}.${places.padEnd(type.scale, '0')}`;
}

export function measureText(block: RowBlock, { name, type }: ResultColumn): number {
  const rows = Array.from({ length: Math.min(block.length, SAMPLE_ROWS) }, (_, row) => row);
  return Math.max(0, ...rows.map((row) => shownText(block.cell(row, name) ?? '', type).length));
}

/** Rows that are all at hand. */
export function fixedRows(columns: readonly ResultColumn[], rows: readonly (readonly (string | null)[])[]): RowSet {
  const positions = new Map(columns.map(({ name }, index) => [name, index]));
  const slice = (offset: number, limit: number): RowBlock => ({
    columns,
    length: Math.min(limit, rows.length - offset),
    cell: (row, column) => rows[offset + row]?.[positions.get(column) ?? -1],
  });
  const all = slice(0, rows.length);
  return {
    columns,
    rowCount: rows.length,
    counted: true,
    textLengths: new Map(columns.map((column) => [column.name, measureText(all, column)])),
    has: () => true,
    cell: all.cell,
    show: () => undefined,
    read: (offset, limit) => Promise.resolve(slice(offset, limit)),
  };
}
