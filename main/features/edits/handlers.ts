import type { Handlers } from '#main/features/services.ts';
import { changeTable } from '#main/commit/transaction.ts';
import { tableState } from '#main/store/tables/table-state.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { alterSchema } from './alter-schema.ts';
import { retype } from './change-type.ts';
import { editRows } from './edit-rows.ts';

export const editHandlers: Pick<Handlers, 'rows.edit' | 'dataset.alter' | 'dataset.misfits'> = {
  'rows.edit': (request, call) =>
    changeTable(request.dataset, call, (state, transaction) => editRows(request, state, transaction)),

  'dataset.alter': ({ dataset, change }, call) =>
    changeTable(dataset, call, (state, transaction) => alterSchema(change, state, transaction)),

  'dataset.misfits': async ({ dataset, ...change }, { workspace, engine, signal }) => {
    const state = await workspace.read((catalog) =>
      tableState({ workspace }, catalog, requireDataset(catalog, dataset)),
    );
    return (await retype(state, change, { engine, signal })).misfits;
  },
};
