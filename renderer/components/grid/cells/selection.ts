import type { RowSet } from '../row-set.ts';

/** Positions among the rows and visible columns, from 0. */
export type Cell = Readonly<{ row: number; column: number }>;

/** `anchor` is the active cell; `focus` is the corner that Shift moves. */
export type Selection = Readonly<{ anchor: Cell; focus: Cell }>;

/** All four bounds are inclusive. */
export type Range = Readonly<{ top: number; bottom: number; left: number; right: number }>;

export function rangeOf({ anchor, focus }: Selection): Range {
  return {
    top: Math.min(anchor.row, focus.row),
    bottom: Math.max(anchor.row, focus.row),
    left: Math.min(anchor.column, focus.column),
    right: Math.max(anchor.column, focus.column),
  };
}

/** A row's number, column -1, lies in any range that covers the row. */
export function contains({ top, bottom, left, right }: Range, { row, column }: Cell): boolean {
  return row >= top && row <= bottom && (column < 0 || (column >= left && column <= right));
}

export function clampCell({ row, column }: Cell, last: Cell): Cell {
  return { row: Math.max(0, Math.min(row, last.row)), column: Math.max(0, Math.min(column, last.column)) };
}

const FIND_DISTANCE = 256;

/** The position of a row among those that have arrived, looking outwards from `near`. */
export function findRow({ key: keyAt }: RowSet, key: string, near: number): number | undefined {
  for (let distance = 0; distance <= FIND_DISTANCE; distance++) {
    const row = [near - distance, near + distance].find((candidate) => keyAt?.(candidate) === key);
    if (row !== undefined) return row;
  }
  return undefined;
}

/** Where a key leads, as in a spreadsheet; `far` is Ctrl or Command. Null for a key that does not move. */
export function cellAfterKey(key: string, far: boolean, from: Cell, last: Cell, pageRows: number): Cell | null {
  const step = far ? Infinity : 1;
  const moves: Record<string, readonly [number, number]> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-pageRows, 0],
    PageDown: [pageRows, 0],
    Home: [far ? -Infinity : 0, -Infinity],
    End: [far ? Infinity : 0, Infinity],
  };
  const move = moves[key];
  return move ? clampCell({ row: from.row + move[0], column: from.column + move[1] }, last) : null;
}
