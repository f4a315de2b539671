import { ChartColumnBig, ListFilter, Rows3, SearchX } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { ChartPane } from '#renderer/components/chart/chart-pane.tsx';
import { suggestChart } from '#renderer/components/chart/suggest-chart.ts';
import { ExportButton } from '#renderer/components/export/export-button.tsx';
import { FloorNotice, WithheldNotice } from '#renderer/components/privacy-levels/level-notices.tsx';
import { LevelPathDialog } from '#renderer/components/privacy-levels/level-path-dialog.tsx';
import { useProfilesShown, type Profiling } from '#renderer/components/profile/header-profile.tsx';
import { ProfileDialog } from '#renderer/components/profile/profile-dialog.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, FailureNote, FailureState, Loading, Spinner } from '#renderer/ui/feedback.tsx';
import { SearchInput } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer, StatusBar, Toolbar, WideLabel } from '#renderer/ui/layout.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { ViewPrivacy } from '#shared/features/privacy.ts';
import type { View } from '#shared/view.ts';
import { ColumnPicker, type MetadataChoice } from './column-picker.tsx';
import { DataGrid, type DataGridProps, type Selected } from './data-grid.tsx';
import { FilterChips, FilterForm } from './filter-bar.tsx';
import { slotsOf } from './grid-table.ts';
import styles from './rows-panel.module.css';
import { SelectionTotals } from './selection-totals.tsx';
import { SCAN_DELAY, type ArrangedRows } from './use-arranged-rows.ts';

/** Long enough for the rows to be painted first. */
const PAINT_DELAY = 60;

type RowsPanelProps = Pick<DataGridProps, 'ref' | 'revealedColumn' | 'menus' | 'marks' | 'editing' | 'onSelect'> &
  Readonly<{
    label: string;
    /** The name that an export is offered, without its extension. */
    exportName: string;
    rows: ArrangedRows;
    metadata?: MetadataChoice;
    /** For a view that names its columns: those that it could not name. */
    withheld?: ViewPrivacy['withheld'];
    /** Shown under the rows, where it does not move them. */
    notice?: ReactNode;
    /** More for the status bar. */
    status?: ReactNode;
    /** More controls for the toolbar. */
    children?: ReactNode;
  }>;

/** The grid with its search, filters, export and counts. */
export function RowsPanel({
  label,
  exportName,
  rows,
  metadata,
  withheld,
  notice,
  status,
  children,
  onSelect,
  ...grid
}: RowsPanelProps): ReactNode {
  const { shown, failure, table, filters } = rows;
  const [filtering, setFiltering] = useState<string | null>(null);
  const [profiled, setProfiled] = useState<string | null>(null);
  const [explaining, setExplaining] = useState<string | null>(null);
  const [selected, setSelected] = useState<Selected | null>(null);
  // A saved query opens on its chart, and a dataset on its rows.
  const [isCharting, setCharting] = useState(rows.isChartSaved);
  const chart = isCharting ? rows.chart : undefined;
  const scanned = useScannedView(rows);
  const hasProfiles = useProfilesShown((state) => state.shown);
  const profiling = useMemo(
    (): Profiling => ({ view: scanned, onFilter: rows.addFilters }),
    [scanned, rows.addFilters],
  );
  // A write has the same rows counted again, which should not make the count blink.
  const [counted, setCounted] = useState<{ key: string; rowCount: number }>();
  if (shown?.rows.counted && (counted?.key !== shown.key || counted.rowCount !== shown.rows.rowCount))
    setCounted({ key: shown.key, rowCount: shown.rows.rowCount });
  const columns = table.getAllLeafColumns().flatMap(({ columnDef }) => columnDef.meta ?? []);
  const hidden = columns.length - table.getVisibleLeafColumns().length;
  // The editor lists what is wrong with a script.
  const ownFailure = failure?.code === 'bad-script' ? null : failure;
  const reset = rows.arranged && <Button onClick={rows.reset}>Clear search, filters and sort</Button>;
  const visible = slotsOf(table).map(({ column }) => column);

  function select(next: Selected | null): void {
    setSelected(next);
    onSelect?.(next);
  }

  function toggleChart(): void {
    if (!rows.chart && shown) rows.setChart(suggestChart(visible, shown.rows));
    setCharting(!chart);
    select(null);
  }

  return (
    <section className={styles.panel} aria-label={label}>
      <Toolbar>
        <SearchInput label="Search rows" value={rows.search} onChange={rows.setSearch} />
        <Button
          variant="ghost"
          icon={ListFilter}
          title="Filter rows"
          disabled={!shown}
          onClick={() => setFiltering(columns[0]?.name ?? null)}
        >
          <WideLabel>Filter</WideLabel>
        </Button>
        <ColumnPicker table={table} metadata={metadata} />
        <Button
          variant="ghost"
          icon={ChartColumnBig}
          title={chart ? 'Go back to the rows' : 'Draw these rows as a chart'}
          aria-pressed={chart !== undefined}
          disabled={!shown}
          onClick={toggleChart}
        >
          <WideLabel>Chart</WideLabel>
        </Button>
        {children}
        <Spacer />
        <ExportButton view={rows.currentView} name={exportName} />
      </Toolbar>
      <FilterChips filters={filters} onChange={rows.setFilters} />
      {filtering !== null && (
        <FilterForm
          key={filtering}
          columns={columns}
          firstColumn={filtering}
          onCancel={() => setFiltering(null)}
          onApply={(filter) => {
            rows.addFilters([filter]);
            setFiltering(null);
          }}
        />
      )}
      {shown && ownFailure && (
        <div className={styles.failure}>
          <FailureNote failure={ownFailure} />
          {reset}
        </div>
      )}
      {shown && chart ? (
        <ChartPane view={scanned} chart={chart} columns={visible} name={exportName} onChange={rows.setChart} />
      ) : shown ? (
        <DataGrid
          label={label}
          table={table}
          rows={shown.rows}
          rowsKey={shown.key}
          stale={failure !== null}
          {...grid}
          dataset={shown.view.source.kind === 'dataset' ? shown.view.source.dataset : undefined}
          onExplain={setExplaining}
          onSelect={select}
          onProfile={setProfiled}
          profiling={hasProfiles ? profiling : undefined}
          onFilter={setFiltering}
          empty={
            <EmptyState icon={reset ? SearchX : Rows3} title={reset ? 'No rows match' : 'No rows'}>
              {reset}
            </EmptyState>
          }
        />
      ) : ownFailure ? (
        <FailureState failure={ownFailure}>{reset}</FailureState>
      ) : failure ? (
        <EmptyState icon={Rows3} title="No preview yet" text="Rows appear here as soon as the script has no errors." />
      ) : (
        <Loading />
      )}
      {shown && <WithheldNotice withheld={withheld ?? shown.rows.privacy?.withheld ?? []} />}
      <FloorNotice floor={shown?.rows.privacy?.floor ?? null} />
      {notice}
      {shown && (
        <StatusBar>
          <span role="status">
            {counted?.key === shown.key ? plural(counted.rowCount, 'row') : failure ? 'Not counted' : 'Counting rows…'}
          </span>
          <span>
            {plural(columns.length - hidden, 'column')}
            {hidden > 0 && `, ${hidden} hidden`}
          </span>
          {status}
          <Spacer />
          {selected && (selected.bottom > selected.top || selected.right > selected.left) && (
            <SelectionTotals
              view={shown.view}
              rows={shown.rows}
              columns={visible.slice(selected.left, selected.right + 1)}
              top={selected.top}
              bottom={selected.bottom}
            />
          )}
          {rows.pending && (
            <span className={styles.pending}>
              <Spinner /> Updating
            </span>
          )}
          {failure && <span className={styles.stale}>Showing the last good result</span>}
        </StatusBar>
      )}
      {shown && explaining !== null && (
        <LevelPathDialog
          view={{ ...shown.view, columns: shown.rows.columns.map(({ name }) => name) }}
          column={explaining}
          onClose={() => setExplaining(null)}
        />
      )}
      {shown && profiled !== null && (
        <ProfileDialog
          view={rows.currentView ?? shown.view}
          column={profiled}
          onFilter={rows.addFilters}
          onClose={() => setProfiled(null)}
        />
      )}
    </section>
  );
}

/** The view to compute over once its rows are on screen. It is null while others are awaited, which cancels that work. */
function useScannedView({ shown, pending, failure }: ArrangedRows): View | null {
  const key = shown && !pending && !failure ? JSON.stringify({ ...shown.view, sort: undefined }) : null;
  const isSettled = useDebounced(key, shown?.view.source.kind === 'script' ? SCAN_DELAY : PAINT_DELAY) === key;
  return useMemo(() => (key !== null && isSettled ? (JSON.parse(key) as View) : null), [key, isSettled]);
}
