import {
  columnOrderingFeature,
  columnPinningFeature,
  columnResizingFeature,
  columnSizingFeature,
  columnVisibilityFeature,
  metaHelper,
  rowSortingFeature,
  tableFeatures,
  useTable,
  type Column,
  type ColumnDef,
  type Header,
  type ReactTable,
  type TableOptions,
} from '@tanstack/react-table';
import { textWidth } from '#renderer/ui/text-width.ts';
import { useMemo } from 'react';
import { isNamed } from '#renderer/components/history/use-id-links.ts';
import { isNumeric, typeName } from '#shared/data-type.ts';
import { hiddenColumns } from '#shared/language/hidden-columns.ts';
import type { ResultColumn } from '#shared/view.ts';
import { UNMEASURED_LENGTH } from './row-set.ts';

const features = tableFeatures({
  columnOrderingFeature,
  columnPinningFeature,
  columnResizingFeature,
  columnSizingFeature,
  columnVisibilityFeature,
  rowSortingFeature,
  columnMeta: metaHelper<ResultColumn>(),
});

type Features = typeof features;
type NoRow = Record<string, never>;
export type GridTable = ReactTable<Features, NoRow>;
export type GridColumn = Column<Features, NoRow>;

/** A visible column and where it stands. `left` counts from the first column. */
export type Slot = Readonly<{
  header: Header<Features, NoRow>;
  column: ResultColumn;
  index: number;
  left: number;
  width: number;
  pinned: boolean;
  /** The width of the columns just before it that are not drawn. */
  gap?: number;
}>;

// TanStack Table manages only the columns. There are too many rows for it, so they come from a RowSet.
const NO_ROWS: NoRow[] = [];
const CHARACTER_WIDTH = 7.3;
/** Tabular digits are wider than most letters, and a number that is cut short misleads. */
const DIGIT_WIDTH = 8.2;
/** IDs show as names, which are not known yet when a column is first sized. */
const NAME_LENGTH = 22;
/** Room for the picture of a column's values. */
const MIN_FIRST_WIDTH = 108;

/** The table keys plain objects by ID, so a column named `constructor` needs the prefix. */
export function columnId(name: string): string {
  return `:${name}`;
}

export function columnName(id: string): string {
  return id.slice(1);
}

/** What a header says under the column's name. */
export function subtitleOf({ type, metadata, unit }: ResultColumn): string {
  return metadata ? hiddenColumns[metadata].label : unit ? `${unit} · ${typeName(type)}` : typeName(type);
}

function firstWidth(column: ResultColumn, textLength: number, hasBadge: boolean): number {
  const { name, type, change, metadata, privacy } = column;
  const length = isNamed(metadata) ? NAME_LENGTH : textLength;
  const subtitle = subtitleOf(column).length + (change ? 10 : 2) + (hasBadge ? privacy.length * 0.75 : 0);
  const heading = Math.max(MIN_FIRST_WIDTH, textWidth(name, '600 13px') + 34, subtitle * CHARACTER_WIDTH + 40);
  return Math.round(Math.min(320, Math.max(heading, length * (isNumeric(type) ? DIGIT_WIDTH : CHARACTER_WIDTH) + 24)));
}

export type GridOptions = Pick<
  TableOptions<Features, NoRow>,
  | 'state'
  | 'enableSorting'
  | 'enableHiding'
  | 'onSortingChange'
  | 'onColumnVisibilityChange'
  | 'onColumnSizingChange'
  | 'onColumnOrderChange'
  | 'onColumnPinningChange'
>;

export function useGridTable(
  columns: readonly ResultColumn[],
  textLengths: ReadonlyMap<string, number> | undefined,
  /** Keep it stable: a new object makes a new table, and every cell is drawn again. */
  options: GridOptions,
  hasBadges = false,
): GridTable {
  const definitions = useMemo(
    () =>
      columns.map((column): ColumnDef<Features, NoRow> => ({
        id: columnId(column.name),
        accessorFn: () => null,
        meta: column,
        size: firstWidth(column, textLengths?.get(column.name) ?? UNMEASURED_LENGTH, hasBadges),
        minSize: 56,
      })),
    [columns, textLengths, hasBadges],
  );
  return useTable(
    useMemo(
      () => ({
        features,
        columns: definitions,
        data: NO_ROWS,
        manualSorting: true,
        sortDescFirst: false,
        columnResizeMode: 'onChange' as const,
        ...options,
      }),
      [definitions, options],
    ),
  );
}

export function slotsOf(table: GridTable): Slot[] {
  const slots: Slot[] = [];
  let left = 0;
  for (const header of table.getHeaderGroups()[0]?.headers ?? []) {
    const column = header.column.columnDef.meta;
    if (!column) continue;
    const width = header.column.getSize();
    slots.push({ header, column, index: slots.length, left, width, pinned: header.column.getIsPinned() === 'start' });
    left += width;
  }
  return slots;
}

export function namesOf(slots: readonly Slot[]): string[] {
  return slots.map(({ column }) => column.name);
}

/** Puts a column where another stands, pinned if that one is. */
export function moveColumn(table: GridTable, id: string, target: GridColumn): void {
  const moved = (ids: readonly string[]): string[] =>
    ids.filter((other) => other !== id).toSpliced(ids.indexOf(target.id), 0, id);
  table.setColumnPinning(({ start, end }) => ({
    start: target.getIsPinned() ? moved(start) : start.filter((other) => other !== id),
    end,
  }));
  if (!target.getIsPinned()) table.setColumnOrder(moved(table.getAllLeafColumns().map((column) => column.id)));
}
