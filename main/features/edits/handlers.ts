import type { Handlers } from '#main/features/services.ts';
import { changeTable } from '#main/store/tables/change-table.ts';
import { tableState } from '#main/store/tables/table-state.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { alterSchema } from './alter-schema.ts';
import { retype } from './change-type.ts';
import { editRows } from './edit-rows.ts';

export const editHandlers: Pick<Handlers, 'rows.edit' | 'dataset.alter' | 'dataset.misfits'> = {
  'rows.edit': (request, call) => changeTable(request.dataset, call, (state, bench) => editRows(request, state, bench)),

  'dataset.alter': ({ dataset, change }, call) =>
    changeTable(dataset, call, (state, bench) => alterSchema(change, state, bench)),

  'dataset.misfits': async ({ dataset, ...change }, { workspace, engine, signal }) => {
    const state = await workspace.read((catalog) => tableState(workspace, catalog, requireDataset(catalog, dataset)));
    return (await retype(state, change, { engine, signal })).misfits;
  },
};
