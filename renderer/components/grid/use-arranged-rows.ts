import type { ColumnVisibilityState, SortingState } from '@tanstack/react-table';
import { useMemo, useState } from 'react';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { ResultColumn, RowFilter, RowSource, View } from '#shared/view.ts';
import {
  columnId,
  columnName,
  namesOf,
  slotsOf,
  useGridTable,
  type GridOptions,
  type GridTable,
} from './grid-table.ts';
import { useRows, type LiveRows } from './use-rows.ts';

const SEARCH_DELAY = 150;
/** A script's count waits until typing has paused. */
export const SCAN_DELAY = 400;
const NO_COLUMNS: readonly ResultColumn[] = [];

export type ArrangedRows = LiveRows &
  Readonly<{
    table: GridTable;
    search: string;
    setSearch: (search: string) => void;
    filters: readonly RowFilter[];
    setFilters: (filters: RowFilter[]) => void;
    /** Whether a search, filter or sort is in force. */
    arranged: boolean;
    reset: () => void;
    /** Exactly what the grid shows; null while that is out of date. */
    currentView: View | null;
  }>;

type Arrangement = Readonly<{
  /** The source's columns, when they are known beforehand; keep it stable. Sorts and filters on any other are dropped. */
  columns?: string[];
  /** Widths, order and pins that the caller keeps. Keep it stable. */
  layout?: GridOptions;
  /** Read in place of the source while rows are sorted, filtered or searched. */
  arrangedSource?: RowSource;
  /** Changes with the privacy levels, which rows as of a write must follow too. */
  levelsKey?: string;
}>;

/** The rows of a source as the user has searched, filtered, sorted and laid them out. */
export function useArrangedRows(
  given: RowSource,
  { columns, layout, arrangedSource = given, levelsKey }: Arrangement = {},
): ArrangedRows {
  const [search, setSearch] = useState('');
  const [allFilters, setFilters] = useState<RowFilter[]>([]);
  const [allSorting, setSorting] = useState<SortingState>([]);
  const [columnVisibility, setColumnVisibility] = useState<ColumnVisibilityState>({});
  const [all, setAll] = useState({ columns: NO_COLUMNS, origin: '' });
  const searched = useDebounced(search, SEARCH_DELAY);
  const filters = allFilters.filter(({ column }) => columns?.includes(column) ?? true);
  const sorting = useMemo(
    () => allSorting.filter(({ id }) => columns?.includes(columnName(id)) ?? true),
    [allSorting, columns],
  );
  const arranged = search !== '' || filters.length > 0 || sorting.length > 0;
  const source = arranged ? arrangedSource : given;

  // A search must skip hidden columns, so it names the others, once this source's columns are known.
  const origin = JSON.stringify([source, columns]);
  const visible = all.columns.map(({ name }) => name).filter((name) => columnVisibility[columnId(name)] !== false);
  const narrowed =
    searched !== '' && all.origin === origin && visible.length > 0 && visible.length < all.columns.length;
  const live = useRows(
    {
      source,
      columns: narrowed ? visible : columns,
      filters,
      search: searched || undefined,
      sort: sorting.map(({ id, desc }) => ({ column: columnName(id), descending: desc })),
    },
    source.kind === 'script' ? SCAN_DELAY : 0,
    levelsKey,
  );
  const { shown } = live;
  const shownOrigin = shown && JSON.stringify([shown.view.source, shown.view.columns]);
  if (shown && (shownOrigin === origin || all.origin === '') && shown.rows.columns !== all.columns) {
    setAll({ columns: shown.rows.columns, origin: shownOrigin ?? '' });
  }

  const options = useMemo(
    () => ({
      ...layout,
      state: { ...layout?.state, sorting, columnVisibility },
      onSortingChange: setSorting,
      onColumnVisibilityChange: setColumnVisibility,
    }),
    [layout, sorting, columnVisibility],
  );
  const table = useGridTable(all.columns, shown?.rows.textLengths, options);

  return {
    ...live,
    table,
    search,
    setSearch,
    filters,
    setFilters,
    arranged,
    reset() {
      setSearch('');
      setFilters([]);
      setSorting([]);
    },
    currentView:
      shown && !live.failure && !live.pending && search === searched
        ? { ...shown.view, columns: namesOf(slotsOf(table)) }
        : null,
  };
}
