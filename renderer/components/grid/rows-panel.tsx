import { ListFilter, Rows3, SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ExportButton } from '#renderer/components/export/export-button.tsx';
import { FloorNotice, WithheldNotice } from '#renderer/components/privacy-levels/level-notices.tsx';
import { LevelPathDialog } from '#renderer/components/privacy-levels/level-path-dialog.tsx';
import { ProfileDialog } from '#renderer/components/profile/profile-dialog.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, FailureNote, FailureState, Loading, Spinner } from '#renderer/ui/feedback.tsx';
import { SearchInput } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer, StatusBar, Toolbar, WideLabel } from '#renderer/ui/layout.tsx';
import type { ViewPrivacy } from '#shared/features/privacy.ts';
import { ColumnPicker, type MetadataChoice } from './column-picker.tsx';
import { DataGrid, type DataGridProps } from './data-grid.tsx';
import { FilterChips, FilterForm } from './filter-bar.tsx';
import styles from './rows-panel.module.css';
import type { ArrangedRows } from './use-arranged-rows.ts';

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
  ...grid
}: RowsPanelProps): ReactNode {
  const { shown, failure, table, filters } = rows;
  const [filtering, setFiltering] = useState<string | null>(null);
  const [profiling, setProfiling] = useState<string | null>(null);
  const [explaining, setExplaining] = useState<string | null>(null);
  // A write has the same rows counted again, which should not make the count blink.
  const [counted, setCounted] = useState<{ key: string; rowCount: number }>();
  if (shown?.rows.counted && (counted?.key !== shown.key || counted.rowCount !== shown.rows.rowCount))
    setCounted({ key: shown.key, rowCount: shown.rows.rowCount });
  const columns = table.getAllLeafColumns().flatMap(({ columnDef }) => columnDef.meta ?? []);
  const hidden = columns.length - table.getVisibleLeafColumns().length;
  // The editor lists what is wrong with a script.
  const ownFailure = failure?.code === 'bad-script' ? null : failure;
  const reset = rows.arranged && <Button onClick={rows.reset}>Clear search, filters and sort</Button>;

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
            rows.setFilters([...filters, filter]);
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
      {shown ? (
        <DataGrid
          label={label}
          table={table}
          rows={shown.rows}
          rowsKey={shown.key}
          stale={failure !== null}
          {...grid}
          dataset={shown.view.source.kind === 'dataset' ? shown.view.source.dataset : undefined}
          onExplain={setExplaining}
          onProfile={setProfiling}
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
      {shown && profiling !== null && (
        <ProfileDialog
          view={rows.currentView ?? shown.view}
          column={profiling}
          onFilter={(added) => rows.setFilters([...filters, ...added])}
          onClose={() => setProfiling(null)}
        />
      )}
    </section>
  );
}
