import { ArrowDown, ArrowUp, Table2 } from 'lucide-react';
import { createElement, type ReactNode } from 'react';
import { LevelBadge } from '#renderer/components/privacy-levels/level-badge.tsx';
import { DatasetState } from '#renderer/components/status/status.tsx';
import { attributesRoute, href, navigate } from '#renderer/navigation/route.ts';
import { nodeIcons } from '#renderer/screens/lineage/node-icons.ts';
import { formatCount, formatTime, plural } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Heading } from '#renderer/ui/list.tsx';
import { SelectableList } from '#renderer/ui/selectable-list.tsx';
import { sourceOf } from '#shared/dataset-source.ts';
import { knownProperty } from '#shared/features/property-keys.ts';
import type { FoundDataset } from '#shared/features/search.ts';
import type { DatasetSummary } from '#shared/model.ts';
import type { DatasetRow, DatasetTable } from './dataset-table.ts';
import styles from './datasets.module.css';
import { headingOf, type Grouping } from './grouping.ts';
import { PropertyChips } from './property-chips.tsx';
import { TagList } from './tags.tsx';

type DatasetListProps = Readonly<{
  table: DatasetTable;
  /** The table's rows, in their groups. */
  rows: readonly DatasetRow[];
  grouping: Grouping;
  /** By name, while there is a search. */
  found: ReadonlyMap<string, FoundDataset> | null;
  selected: ReadonlySet<string>;
  onSelect: (ids: ReadonlySet<string>) => void;
  /** Actions on the selection, by `KeyboardEvent.key`. */
  keys: Readonly<Record<string, () => void>>;
}>;

export function DatasetList({ table, rows, grouping, found, ...selection }: DatasetListProps): ReactNode {
  return (
    <div className={styles.frame}>
      <SelectableList
        label="Datasets"
        columns="var(--dataset-columns)"
        head={<Headings table={table} />}
        items={rows}
        groupOf={grouping === null ? undefined : (row) => headingOf(row, grouping)}
        nameOf={({ original }) => original.name}
        onOpen={({ original }) => navigate({ section: 'datasets', name: original.name })}
        {...selection}
      >
        {({ original }) => <Cells dataset={original} found={found?.get(original.name)} />}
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

/** Under the name: the attributes that a search found, or else the description. */
function Remark({ dataset, found }: CellsProps): ReactNode {
  const description = knownProperty(dataset.properties, 'description')?.value;
  if (!found?.attributeCount) return description && <p title={description}>{description}</p>;
  const more = found.attributeCount - found.attributes.length;
  return (
    <p>
      {found.attributes.map(({ name, description: title }) => (
        <a key={name} href={href(attributesRoute(dataset.name, name))} tabIndex={-1} title={title ?? undefined}>
          {name}
        </a>
      ))}
      {more > 0 && `+${formatCount(more)}`}
    </p>
  );
}

type CellsProps = Readonly<{ dataset: DatasetSummary; found: FoundDataset | undefined }>;

function Cells({ dataset, found }: CellsProps): ReactNode {
  const { name, properties, privacy, unclassifiedCount } = dataset;
  const source = sourceOf(dataset);
  return (
    <>
      <div role="gridcell" className={list.inline}>
        <Table2 />
        <div className={styles.name}>
          <a className={list.link} href={href({ section: 'datasets', name })} tabIndex={-1} title={name}>
            {name}
          </a>
          <Remark dataset={dataset} found={found} />
        </div>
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
      <PropertyChips properties={properties.filter(({ key }) => key.toLowerCase() !== 'description')} />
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
