import { writeFile } from 'node:fs/promises';
import { basename, extname, resolve } from 'node:path';
import { UserError } from '#shared/errors.ts';
import { defaultLevel, dictionaryFormat } from '#shared/features/dictionary.ts';
import type { DictionaryFormat, DictionaryRequest, WrittenDictionary } from '#shared/features/dictionary.ts';
import { isCleared } from '#shared/features/privacy.ts';
import { countOf, listNames } from '#shared/names.ts';
import { joinLines } from '#main/engine/files/pieces.ts';
import { eachDataset } from '#main/features/datasets/each-dataset.ts';
import { replaceTarget } from '#main/features/export/check-target.ts';
import type { Target } from '#main/features/export/output.ts';
import { writeDelimited } from '#main/features/export/write-text.ts';
import { writeSheets } from '#main/features/export/xlsx/write-xlsx.ts';
import type { Call } from '#main/features/services.ts';
import { aboveClearance } from '#main/privacy/actor.ts';
import { audit } from '#main/privacy/audit-log.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { usesLevels } from '#main/store/catalog/properties.ts';
import { datasetEntry, type Dictionary } from './describe-datasets.ts';
import { dictionaryPage } from './page.ts';
import { attributeTable, workbookTables } from './tables.ts';

const writers: Readonly<Record<DictionaryFormat, (dictionary: Dictionary, target: Target) => Promise<unknown>>> = {
  html: (dictionary, { path, signal }) => writeFile(path, dictionaryPage(dictionary), { signal }),
  csv: (dictionary, target) => writeDelimited({ ...target, ...attributeTable(dictionary) }, ','),
  xlsx: (dictionary, target) =>
    writeSheets(
      workbookTables(dictionary).map(([name, rows]) => ({ ...rows, name, units: [] })),
      target,
    ),
};

/** A failure leaves the earlier file as it was. */
export async function writeDictionary(
  request: DictionaryRequest,
  call: Omit<Call, 'emit'>,
): Promise<WrittenDictionary> {
  const { workspace, actor, signal } = call;
  const path = resolve(request.path);
  const format = dictionaryFormat.safeParse(extname(path).slice(1).toLowerCase()).data;
  if (format === undefined) {
    const hint = 'End the name in .html, .xlsx or .csv.';
    throw new UserError('refused', `The name "${basename(path)}" does not say which format to write.`, { hint });
  }
  const { level, chosen } = await workspace.read((catalog) => ({
    level: request.level ?? defaultLevel(usesLevels(catalog), actor.clearance),
    chosen: request.datasets && new Set(request.datasets.map((name) => requireDataset(catalog, name).id)),
  }));
  if (!isCleared(actor.clearance, level))
    throw new UserError('forbidden', aboveClearance('This dictionary', level, actor));

  const entries = await eachDataset(workspace, (catalog, dataset) => {
    signal.throwIfAborted();
    return chosen?.has(dataset.id) === false ? [] : datasetEntry(catalog, dataset, { ...actor, clearance: level });
  });
  const byName = new Intl.Collator('en', { numeric: true }).compare;
  const datasets = entries.flat().sort((a, b) => byName(a.name, b.name));
  if (datasets.length === 0) throw new UserError('refused', 'There are no datasets to describe.');
  const dictionary = { level, datasets, author: actor.name, at: new Date().toISOString() };
  const { target } = await replaceTarget(path, workspace, (temporary) =>
    writers[format](dictionary, { ...call, path: temporary, options: {}, joinLines }),
  );

  const what = chosen ? listNames(datasets.map(({ name }) => name)) : countOf(datasets.length, 'dataset');
  const summary = `Exported the data dictionary of ${what} to ${call.describeFile(target)}, up to ${level}`;
  await audit(workspace, actor, [{ kind: 'export', summary }]);
  const attributeCount = datasets.reduce((sum, { attributes }) => sum + attributes.length, 0);
  return { path, level, datasetCount: datasets.length, attributeCount };
}
