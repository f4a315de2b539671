import { ArrowDown, ArrowUp, Table2 } from 'lucide-react';
import { createElement, type ReactNode } from 'react';
import { LevelBadge } from '#renderer/components/privacy-levels/level-badge.tsx';
import { DatasetState } from '#renderer/components/status/status.tsx';
import { href, navigate } from '#renderer/navigation/route.ts';
import { nodeIcons } from '#renderer/screens/lineage/node-icons.ts';
import { formatCount, formatTime, plural } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Heading } from '#renderer/ui/list.tsx';
import { SelectableList } from '#renderer/ui/selectable-list.tsx';
import { sourceOf } from '#shared/dataset-source.ts';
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
            <button type="button" data-repeats onClick={header.column.getToggleSortingHandler()}>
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
  const { name, properties, privacy, unclassifiedCount } = dataset;
  const source = sourceOf(dataset);
  return (
    <>
      <div role="gridcell" className={list.inline}>
        <Table2 />
        <a className={list.link} href={href({ section: 'datasets', name })} tabIndex={-1} title={name}>
          {name}
        </a>
        <DatasetState dataset={name} />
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
        title={source && source.kind !== 'file' ? `Written by the ${source.kind} ${source.name}` : source?.name}
      >
        {source && createElement(nodeIcons[source.kind])}
        <span className={list.quiet}>{source?.name}</span>
      </div>
      <div role="gridcell" className={list.quiet}>
        {formatTime(dataset.modifiedAt)}
      </div>
    </>
  );
}
