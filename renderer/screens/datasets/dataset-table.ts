import {
  createColumnHelper,
  createSortedRowModel,
  rowSortingFeature,
  sortFn_basic,
  tableFeatures,
  useTable,
  type ReactTable,
  type Row,
} from '@tanstack/react-table';
import { compareNames } from '#renderer/ui/format.ts';
import { sourceOf } from '#shared/dataset-source.ts';
import type { DatasetSummary } from '#shared/model.ts';
import { strictness } from '#shared/features/privacy.ts';

const features = tableFeatures({
  rowSortingFeature,
  sortedRowModel: createSortedRowModel(),
  sortFns: { basic: sortFn_basic },
});

export type DatasetTable = ReactTable<typeof features, DatasetSummary>;

export function propertiesText({ properties }: Pick<DatasetSummary, 'properties'>): string {
  return properties.map(({ key, value }) => `${key}: ${value}`).join('\n');
}

const column = createColumnHelper<typeof features, DatasetSummary>();
export type DatasetRow = Row<typeof features, DatasetSummary>;
const text = {
  sortFn: (a: DatasetRow, b: DatasetRow, id: string) => compareNames(a.getValue(id), b.getValue(id)),
  sortDescFirst: false,
} as const;
const figure = { sortFn: 'basic', sortDescFirst: true } as const;

const columns = column.columns([
  column.accessor('name', { header: 'Name', ...text }),
  column.accessor('rowCount', { header: 'Rows', ...figure }),
  column.accessor('attributeCount', { header: 'Attributes', ...figure }),
  column.accessor(({ privacy }) => strictness.indexOf(privacy), { id: 'privacy', header: 'Privacy', ...figure }),
  column.accessor(propertiesText, { id: 'properties', header: 'Properties', ...text }),
  column.accessor(({ tags }) => tags.join('\n'), { id: 'tags', header: 'Tags', ...text }),
  column.accessor((dataset) => sourceOf(dataset)?.name ?? '', {
    id: 'source',
    header: 'Source',
    ...text,
  }),
  column.accessor('modifiedAt', { header: 'Modified', ...figure }),
]);

export function useDatasetTable(datasets: readonly DatasetSummary[]): DatasetTable {
  return useTable({
    features,
    columns,
    data: datasets,
    getRowId: ({ id }) => String(id),
    enableSortingRemoval: false,
    initialState: { sorting: [{ id: 'name', desc: false }] },
  });
}
