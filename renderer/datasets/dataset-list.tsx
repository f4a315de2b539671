import { ArrowDown, ArrowUp, FileText, Table2, Workflow } from 'lucide-react';
import { useId, useRef, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import { href, navigate } from '#renderer/shell/route.ts';
import { Badge } from '#renderer/ui/feedback.tsx';
import { formatCount, formatTime } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Heading, List, useListWindow, WindowedRows } from '#renderer/ui/list.tsx';
import type { DatasetSummary } from '#shared/model.ts';
import { propertiesText, type DatasetTable } from './dataset-table.ts';
import styles from './datasets.module.css';
import { TagList } from './tags.tsx';

type DatasetListProps = Readonly<{
  table: DatasetTable;
  /** Actions on the selection, by `KeyboardEvent.key`. */
  keys: Readonly<Record<string, () => void>>;
}>;

export function DatasetList({ table, keys }: DatasetListProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const activeId = useId();
  const { rows } = table.getRowModel();
  const window = useListWindow(element, rows.length);
  const [cursor, setCursor] = useState({ anchor: '', active: '' });
  const active = rows.findIndex(({ id }) => id === cursor.active);

  function select(index: number, how: 'only' | 'toggle' | 'extend'): void {
    const row = rows[Math.max(0, Math.min(index, rows.length - 1))];
    if (!row) return;
    const to = rows.indexOf(row);
    const anchor = how === 'extend' ? rows.findIndex(({ id }) => id === cursor.anchor) : -1;
    const from = anchor < 0 ? to : anchor;
    if (how === 'toggle') row.toggleSelected();
    else
      table.setRowSelection(
        Object.fromEntries(rows.slice(Math.min(from, to), Math.max(from, to) + 1).map(({ id }) => [id, true])),
      );
    setCursor({ anchor: anchor < 0 ? row.id : cursor.anchor, active: row.id });
    window.scrollToIndex(to);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target instanceof HTMLButtonElement) return;
    const moves: Record<string, number> = { ArrowDown: active + 1, ArrowUp: active - 1, Home: 0, End: rows.length };
    const next = moves[event.key];
    const action = keys[event.key];
    const name = rows[active]?.original.name;
    if (next !== undefined) select(next, event.shiftKey ? 'extend' : 'only');
    else if (event.key === ' ' && event.target === event.currentTarget) select(active, 'toggle');
    else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) table.toggleAllRowsSelected(true);
    else if (event.key === 'Escape') table.resetRowSelection(true);
    else if (event.key === 'Enter' && name !== undefined) navigate({ section: 'datasets', name });
    else if (action) action();
    else return;
    event.preventDefault();
  }

  function onClick(event: MouseEvent, index: number): void {
    const toggle = event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement;
    select(index, event.shiftKey ? 'extend' : toggle ? 'toggle' : 'only');
  }

  return (
    <div className={styles.frame}>
      <List
        ref={element}
        role="grid"
        label="Datasets"
        columns="var(--dataset-columns)"
        aria-multiselectable
        aria-rowcount={rows.length + 1}
        aria-activedescendant={window.getVirtualIndexes().includes(active) ? activeId : undefined}
        onKeyDown={onKeyDown}
        head={<Headings table={table} />}
      >
        <WindowedRows window={window} items={rows}>
          {(row, index) => (
            <div
              key={row.id}
              role="row"
              id={index === active ? activeId : undefined}
              className={list.row}
              aria-rowindex={index + 2}
              aria-selected={row.getIsSelected()}
              data-active={index === active}
              onClick={(event) => onClick(event, index)}
              onDoubleClick={({ target }) =>
                !(target instanceof HTMLInputElement) && navigate({ section: 'datasets', name: row.original.name })
              }
            >
              <div role="gridcell" className={list.inline}>
                <input
                  type="checkbox"
                  tabIndex={-1}
                  aria-label={`Select ${row.original.name}`}
                  checked={row.getIsSelected()}
                  readOnly
                />
              </div>
              <Cells dataset={row.original} />
            </div>
          )}
        </WindowedRows>
      </List>
    </div>
  );
}

function Headings({ table }: { table: DatasetTable }): ReactNode {
  return (
    <>
      <Heading className={list.inline}>
        <input
          type="checkbox"
          aria-label="Select all"
          checked={table.getIsAllRowsSelected()}
          onChange={table.getToggleAllRowsSelectedHandler()}
        />
      </Heading>
      {table.getFlatHeaders().map((header) => {
        const sorted = header.column.getIsSorted();
        return (
          <Heading
            key={header.id}
            numeric={header.id.endsWith('Count')}
            aria-sort={sorted ? (sorted === 'asc' ? 'ascending' : 'descending') : undefined}
          >
            <button type="button" onClick={header.column.getToggleSortingHandler()}>
              <table.FlexRender header={header} />
              {sorted && (sorted === 'asc' ? <ArrowUp /> : <ArrowDown />)}
            </button>
          </Heading>
        );
      })}
    </>
  );
}

function Cells({ dataset }: { dataset: DatasetSummary }): ReactNode {
  const { name, properties, project, sourceFile } = dataset;
  const [property] = properties;
  return (
    <>
      <div role="gridcell" className={list.inline}>
        <Table2 />
        <a className={list.link} href={href({ section: 'datasets', name })} tabIndex={-1} title={name}>
          {name}
        </a>
      </div>
      <div role="gridcell" className={list.number}>
        {formatCount(dataset.rowCount)}
      </div>
      <div role="gridcell" className={list.number}>
        {formatCount(dataset.attributeCount)}
      </div>
      <div role="gridcell" className={list.inline} title={propertiesText(dataset)}>
        {property && (
          <span className={styles.property}>
            <span>{property.key}</span> <b>{property.value}</b>
          </span>
        )}
        {properties.length > 1 && <Badge>+{properties.length - 1}</Badge>}
      </div>
      <div role="gridcell" className={list.inline}>
        <TagList tags={dataset.tags} />
      </div>
      <div
        role="gridcell"
        className={list.inline}
        title={project === null ? (sourceFile ?? undefined) : `Written by the project ${project}`}
      >
        {project === null ? sourceFile !== null && <FileText /> : <Workflow />}
        <span className={list.quiet}>{project ?? sourceFile}</span>
      </div>
      <div role="gridcell" className={list.quiet}>
        {formatTime(dataset.modifiedAt)}
      </div>
    </>
  );
}
