import { ListFilter, Rows3, SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ExportButton } from '#renderer/export/export-button.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, FailureNote, FailureState, Loading, Spinner } from '#renderer/ui/feedback.tsx';
import { SearchInput } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer, StatusBar, Toolbar, WideLabel } from '#renderer/ui/layout.tsx';
import { ColumnPicker } from './column-picker.tsx';
import { DataGrid } from './data-grid.tsx';
import { FilterChips, FilterForm } from './filter-bar.tsx';
import type { GridMenus } from './grid-menus.tsx';
import styles from './rows-panel.module.css';
import type { ArrangedRows } from './use-arranged-rows.ts';

type RowsPanelProps = Readonly<{
  label: string;
  /** The name that an export is offered, without its extension. */
  exportName: string;
  rows: ArrangedRows;
  spotlight?: string;
  menus?: GridMenus;
  /** More controls for the toolbar. */
  children?: ReactNode;
}>;

/** The grid with its search, filters, export and counts. */
export function RowsPanel({ label, exportName, rows, spotlight, menus, children }: RowsPanelProps): ReactNode {
  const { shown, failure, table, filters } = rows;
  const [filtering, setFiltering] = useState<string | null>(null);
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
        <ColumnPicker table={table} />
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
          spotlight={spotlight}
          stale={failure !== null}
          menus={menus}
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
      {shown && (
        <StatusBar>
          <span role="status">
            {shown.rows.counted ? plural(shown.rows.rowCount, 'row') : failure ? 'Not counted' : 'Counting rows…'}
          </span>
          <span>
            {plural(columns.length - hidden, 'column')}
            {hidden > 0 && `, ${hidden} hidden`}
          </span>
          <Spacer />
          {rows.pending && (
            <span className={styles.pending}>
              <Spinner /> Updating
            </span>
          )}
          {failure && <span className={styles.stale}>Showing the last good result</span>}
        </StatusBar>
      )}
    </section>
  );
}
