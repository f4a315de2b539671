import type { Handlers } from '#main/features/services.ts';
import { requireAttribute, requireDataset } from '#main/store/catalog/datasets.ts';
import { traceColumn } from './column.ts';

export const lineageHandlers: Pick<Handlers, 'lineage.column'> = {
  'lineage.column': ({ dataset, attribute }, { workspace }) =>
    workspace.read((catalog) => traceColumn(catalog, requireAttribute(requireDataset(catalog, dataset), attribute).id)),
};
