import { ArrowDown, ArrowUp, FileText, Table2, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { LevelBadge } from '#renderer/privacy/level-badge.tsx';
import { href, navigate } from '#renderer/shell/route.ts';
import { formatCount, formatTime, plural } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Heading } from '#renderer/ui/list.tsx';
import { SelectableList } from '#renderer/ui/selectable-list.tsx';
import type { DatasetSummary } from '#shared/model.ts';
import type { DatasetTable } from './dataset-table.ts';
import styles from './datasets.module.css';
import { PropertyChips } from './property-chips.tsx';
import { TagList } from './tags.tsx';

type DatasetListProps = Readonly<{
  table: DatasetTable;
  selected: ReadonlySet<string>;
  onSelect: (ids: ReadonlySet<string>) => void;
  /** Actions on the selection, by `KeyboardEvent.key`. */
  keys: Readonly<Record<string, () => void>>;
}>;

export function DatasetList({ table, ...selection }: DatasetListProps): ReactNode {
  return (
    <div className={styles.frame}>
      <SelectableList
        label="Datasets"
        columns="var(--dataset-columns)"
        head={<Headings table={table} />}
        items={table.getRowModel().rows}
        nameOf={({ original }) => original.name}
        onOpen={({ original }) => navigate({ section: 'datasets', name: original.name })}
        {...selection}
      >
        {({ original }) => <Cells dataset={original} />}
      </SelectableList>
    </div>
  );
}

function Headings({ table }: { table: DatasetTable }): ReactNode {
  return (
    <>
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
  const { name, properties, project, sourceFile, privacy, unclassifiedCount } = dataset;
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
      <div role="gridcell" className={list.inline}>
        <LevelBadge level={privacy} />
        {unclassifiedCount > 0 && unclassifiedCount < dataset.attributeCount && (
          <small className={list.quiet} title={plural(unclassifiedCount, 'unclassified attribute')}>
            {formatCount(unclassifiedCount)}{' '}
            {privacy === 'Unclassified' ? `of ${formatCount(dataset.attributeCount)}` : 'unclassified'}
          </small>
        )}
      </div>
      <PropertyChips properties={properties} />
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
