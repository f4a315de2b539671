import type { RowBlock } from '#renderer/api/row-block.ts';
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
  /** Undefined while the row has not arrived. */
  cell: RowBlock['cell'];
  key?: RowBlock['key'];
  /** Says which rows are in sight; `to` is exclusive. */
  show: (from: number, to: number) => void;
  read: (offset: number, limit: number) => Promise<RowBlock>;
}>;

const SAMPLE_ROWS = 40;

/** Lengths never fall below the earlier ones, so that columns hold still while rows change under them. */
export function measureText(block: RowBlock, earlier?: ReadonlyMap<string, number>): Map<string, number> {
  const rows = Array.from({ length: Math.min(block.length, SAMPLE_ROWS) }, (_, row) => row);
  return new Map(
    block.columns.map(({ name }) => [
      name,
      Math.max(earlier?.get(name) ?? 0, ...rows.map((row) => block.cell(row, name)?.length ?? 0)),
    ]),
  );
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
    textLengths: measureText(all),
    cell: all.cell,
    show: () => undefined,
    read: (offset, limit) => Promise.resolve(slice(offset, limit)),
  };
}
