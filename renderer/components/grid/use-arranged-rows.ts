import { useQuery } from '@tanstack/react-query';
import { functionalUpdate, type ColumnVisibilityState, type SortingState } from '@tanstack/react-table';
import { use, useCallback, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { readRows } from '#renderer/api/read-rows.ts';
import { QueryChart } from '#renderer/components/chart/query-chart.ts';
import { useUsesLevels } from '#renderer/components/privacy-levels/level-badge.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { Chart } from '#shared/features/chart.ts';
import type { ResultColumn, RowFilter, RowSource, View } from '#shared/view.ts';
import {
  renamesBetween,
  UNARRANGED,
  withNames,
  type Arrangement,
  type KeptArrangement,
} from '#shared/features/arrangement.ts';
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
    /** Adds those that are not in force already. */
    addFilters: (filters: readonly RowFilter[]) => void;
    chart: Chart | undefined;
    setChart: (chart: Chart | undefined) => void;
    /** Whether the chart is part of a saved query. */
    isChartSaved: boolean;
    /** Whether a search, filter or sort is in force. */
    arranged: boolean;
    reset: () => void;
    /** Exactly what the grid shows; null while that is out of date. */
    currentView: View | null;
  }>;

type Options = Readonly<{
  /** The source's columns, when they are known beforehand; keep it stable. Sorts and filters on any other are dropped. */
  columns?: string[];
  /** Widths, order and pins that the caller keeps. Keep it stable. */
  layout?: GridOptions;
  /** For a caller that remembers the arrangement, and follows renames itself. Keep its members stable. */
  kept?: KeptArrangement;
  /** Read in place of the source while rows are sorted, filtered or searched. */
  arrangedSource?: RowSource;
  /** Changes with the privacy levels and units, which rows as of a write must follow too. */
  propertiesKey?: string;
}>;

/** The rows of a source as the user has searched, filtered, sorted and laid them out. */
export function useArrangedRows(
  given: RowSource,
  { columns, layout, kept, arrangedSource = given, propertiesKey }: Options = {},
): ArrangedRows {
  const [search, setSearch] = useState('');
  const own = useState(UNARRANGED);
  const [whole, arrange] = kept ?? own;
  const arrangement = useMemo(
    () => (columns ? withNames(whole, (name) => (columns.includes(name) ? name : undefined)) : whole),
    [whole, columns],
  );
  const { filters, sort, hidden } = arrangement;
  const set = (change: Partial<Arrangement>): void => arrange((now) => ({ ...now, ...change }));
  const ofQuery = use(QueryChart);
  const { chart, setChart } =
    ofQuery && given.kind === 'script'
      ? ofQuery
      : { chart: arrangement.chart, setChart: (next: Chart | undefined) => set({ chart: next }) };
  const [all, setAll] = useState({ columns: NO_COLUMNS, origin: '' });
  const searched = useDebounced(search, SEARCH_DELAY);
  const arranged = search !== '' || filters.length > 0 || sort.length > 0;
  const source = arranged ? arrangedSource : given;

  // A search must skip hidden columns, so it names the others, once this source's columns are known.
  const origin = JSON.stringify([source, columns]);
  const visible = all.columns.map(({ name }) => name).filter((name) => !hidden.includes(name));
  const narrowed =
    searched !== '' && all.origin === origin && visible.length > 0 && visible.length < all.columns.length;
  const live = useRows(
    { source, columns: narrowed ? visible : columns, filters: [...filters], search: searched || undefined, sort },
    source.kind === 'script' ? SCAN_DELAY : 0,
    propertiesKey,
  );
  const { shown } = live;
  const shownOrigin = shown && JSON.stringify([shown.view.source, shown.view.columns]);
  if (shown && (shownOrigin === origin || all.origin === '') && shown.rows.columns !== all.columns) {
    setAll({ columns: shown.rows.columns, origin: shownOrigin ?? '' });
  }

  const isSeeking = useRenames(source, all.columns, live, (renames) => {
    const rename = (name: string): string => renames.get(name) ?? name;
    arrange((now) => withNames(now, rename));
    const renamed = withNames({ ...UNARRANGED, chart }, rename).chart;
    if (JSON.stringify(renamed) !== JSON.stringify(chart)) setChart(renamed);
  });
  const { failure, pending } = isSeeking ? { failure: null, pending: true } : live;

  const options = useMemo((): GridOptions => {
    return {
      ...layout,
      state: { ...layout?.state, sorting: sortingOf(arrangement), columnVisibility: visibilityOf(arrangement) },
      onSortingChange: (update) =>
        arrange((now) => ({
          ...now,
          sort: functionalUpdate(update, sortingOf(now)).map(({ id, desc }) => ({
            column: columnName(id),
            descending: desc,
          })),
        })),
      onColumnVisibilityChange: (update) =>
        arrange((now) => ({
          ...now,
          hidden: Object.entries(functionalUpdate(update, visibilityOf(now))).flatMap(([id, isVisible]) =>
            isVisible ? [] : columnName(id),
          ),
        })),
    };
  }, [layout, arrangement, arrange]);
  const table = useGridTable(all.columns, shown?.rows.textLengths, options, useUsesLevels());

  return {
    shown,
    failure,
    pending,
    table,
    search,
    setSearch,
    filters,
    setFilters: (next) => set({ filters: next }),
    addFilters: useCallback(
      (added) =>
        arrange((now) => ({
          ...now,
          filters: [...new Map([...now.filters, ...added].map((one) => [JSON.stringify(one), one])).values()],
        })),
      [arrange],
    ),
    chart,
    setChart,
    isChartSaved: chart !== undefined && chart === ofQuery?.saved,
    arranged,
    reset() {
      setSearch('');
      set({ filters: [], sort: [] });
    },
    currentView:
      shown && !failure && !pending && search === searched ? { ...shown.view, columns: namesOf(slotsOf(table)) } : null,
  };
}

function sortingOf({ sort }: Arrangement): SortingState {
  return sort.map(({ column, descending }) => ({ id: columnId(column), desc: descending }));
}

function visibilityOf({ hidden }: Arrangement): ColumnVisibilityState {
  return Object.fromEntries(hidden.map((name) => [columnId(name), false]));
}

/**
 * Reports the columns that a change to a script has renamed. A filter or sort on an old name makes the view fail, so the
 * new columns are then read alone. True while they are.
 */
function useRenames(
  source: RowSource,
  shownColumns: readonly ResultColumn[],
  { failure, pending }: LiveRows,
  onRenames: (renames: ReadonlyMap<string, string>) => void,
): boolean {
  const isScript = source.kind === 'script';
  const { data: readColumns, isLoading } = useQuery({
    queryKey: [WORKSPACE_KEY, 'columns', source],
    queryFn: async ({ signal }) => (await readRows({ source }, 0, 0, signal)).columns,
    enabled: isScript && !pending && failure?.code === 'not-found',
    gcTime: 0,
  });
  const known = useRef(NO_COLUMNS);
  const see = useEffectEvent((columns: readonly ResultColumn[] | undefined) => {
    if (!isScript || !columns) return;
    const renames = renamesBetween(known.current, columns);
    known.current = columns;
    if (renames.size > 0) onRenames(renames);
  });
  useLayoutEffect(() => see(shownColumns), [shownColumns]);
  useLayoutEffect(() => see(readColumns), [readColumns]);
  return isLoading || (pending && readColumns !== undefined);
}
