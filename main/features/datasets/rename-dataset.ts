import { renameTable } from '#shared/language/renames.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { listDataflows, saveDataflow } from '#main/store/catalog/dataflows.ts';
import { freeDatasetName, type Dataset } from '#main/store/catalog/datasets.ts';
import type { Stored } from '#main/store/catalog/pipelines.ts';

/** Every saved script that reads the dataset gets its new name. */
export function renameDataset(catalog: Catalog, { id, name: from }: Dataset, wanted: string): void {
  if (wanted === from) return;
  const to = freeDatasetName(catalog, wanted);
  catalog.run('UPDATE datasets SET name = ? WHERE id = ?', to, id);
  const carried = (script: string): string => renameTable(script, from, to);
  for (const table of ['queries', 'projects', 'input_scripts']) {
    for (const row of catalog.all<{ id: number; script: string }>(`SELECT id, script FROM ${table}`)) {
      const script = carried(row.script);
      if (script !== row.script) catalog.run(`UPDATE ${table} SET script = ? WHERE id = ?`, script, row.id);
    }
  }
  for (const pipeline of listDataflows<Stored>(catalog, 'pipeline')) {
    const { definition } = pipeline;
    const [source, script] = [carried(definition.source), carried(definition.script)];
    if (source !== definition.source || script !== definition.script)
      saveDataflow(catalog, 'pipeline', { ...pipeline, definition: { ...definition, source, script } });
  }
}
