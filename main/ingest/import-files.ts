import { mkdtemp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Progress } from '#shared/model.ts';
import type { Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import type { ImportResult, WriteMode } from '#shared/import.ts';
import { unionType } from '#shared/widen.ts';
import type { RunningJob } from '#main/jobs/jobs.ts';
import { mapNewAttributes } from '#main/projects/mappings.ts';
import type { Services } from '#main/services.ts';
import { addSegment, retireSegments } from '#main/tables/segments.ts';
import { recordSourceFile, recordWrite, type Author } from '#main/tables/writes.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { cleanName } from '#main/workspace/clean-name.ts';
import { attributeId, createDataset, findDataset, requireAttribute, type Dataset } from '#main/workspace/datasets.ts';
import { hasProperty, setProperty } from '#main/workspace/properties.ts';
import type { AdoptSegment } from '#main/workspace/workspace.ts';
import { stageFile } from './read-file.ts';
import type { StagedFile } from './staged-file.ts';

export async function importFiles(
  request: Input<'import.run'>,
  { workspace, engine }: Services,
  job: RunningJob,
): Promise<ImportResult[]> {
  const { files, mode } = request;
  const names = files.map(({ file, dataset }) => cleanName(dataset ?? basename(file.path), "A dataset's name"));
  await workspace.read((catalog) => names.forEach((name) => existingTarget(catalog, name, mode)));

  await using folder = await workspace.scratch.newFolder();
  const staged = new Map<string, StagedFile[]>();
  for (const [index, { file, options = {} }] of files.entries()) {
    const context = {
      engine,
      folder: await mkdtemp(join(folder.path, 'file-')),
      signal: job.signal,
      report: ({ stage, fraction }: Progress) =>
        job.report({ stage, fraction: fraction === null ? null : (index + fraction) / files.length }),
    };
    const name = names[index] ?? '';
    staged.set(name, [...(staged.get(name) ?? []), await stageFile(file, options, context)]);
  }
  return await workspace.write(
    (catalog, adopt) => Array.from(staged, ([name, group]) => commit(catalog, adopt, name, group, request, job.author)),
    job.signal,
  );
}

function existingTarget(catalog: Catalog, name: string, mode: WriteMode | undefined): Dataset | undefined {
  const dataset = findDataset(catalog, name);
  if (dataset?.derived)
    throw new UserError('refused', `"${name}" is written by a project, so nothing can be imported into it.`);
  if (dataset === undefined || mode !== undefined) return dataset;
  const hint = 'Choose how to write to it (--mode append, upsert or replace), or give the new one another name.';
  throw new UserError('conflict', `There is already a dataset named "${name}".`, { hint });
}

function commit(
  catalog: Catalog,
  adopt: AdoptSegment,
  name: string,
  files: readonly StagedFile[],
  request: Input<'import.run'>,
  author: Author,
): ImportResult {
  const existing = existingTarget(catalog, name, request.mode);
  if (existing && request.mode === 'upsert') throw new UserError('refused', 'This version cannot upsert.');
  const dataset = existing?.id ?? createDataset(catalog, name, false);
  const kept = request.mode === 'append' ? existing : undefined;
  const attributes = new Map(kept?.attributes.map((attribute) => [attribute.name, attribute]));
  for (const column of files.flatMap((file) => file.columns)) {
    const before = attributes.get(column.name);
    const typed = [...(before && !before.untyped ? [before.type] : []), ...(column.empty ? [] : [column.type])];
    attributes.set(column.name, {
      id: attributeId(catalog, dataset, column.name),
      name: column.name,
      type: unionType(typed),
      untyped: typed.length === 0,
    });
  }
  const schema = { name, attributes: [...attributes.values()] };
  const key = request.key?.map((column) => requireAttribute(schema, column).id) ?? kept?.key ?? [];
  const rowCount = files.reduce((sum, file) => sum + file.source.rowCount, 0);
  let ordinal = kept?.nextOrdinal ?? 0;
  const write = recordWrite(catalog, {
    dataset,
    kind: existing ? (kept ? 'append' : 'replace') : 'import',
    author,
    schema: { attributes: schema.attributes, key },
    rowCount: (kept?.rowCount ?? 0) + rowCount,
    nextOrdinal: ordinal + rowCount,
  });
  if (kept === undefined) retireSegments(catalog, dataset, write);
  for (const { segmentPath, columns, source, settings, properties } of files) {
    const stored = columns.map(({ field, storedType, spelling }) => ({ field, storedType, spelling }));
    const entries = columns.map((column, index) => ({ ...column, column: stored[index] ?? column }));
    addSegment(catalog, dataset, write, {
      file: adopt(segmentPath),
      rowCount: source.rowCount,
      layout: {
        attributes: Object.fromEntries(
          entries.map((entry) => [attributeId(catalog, dataset, entry.name), { kind: 'stored', column: entry.column }]),
        ),
        record: entries.map((entry) => ({ name: entry.sourceName, column: entry.column })),
      },
      facts: {
        ordinal: { offset: ordinal },
        sourceFile: { value: recordSourceFile(catalog, write, source, settings) },
        sourceRow: { offset: 1 },
      },
    });
    ordinal += source.rowCount;
    for (const property of properties) {
      if (!hasProperty(catalog, { ...property, dataset: name })) setProperty(catalog, { ...property, dataset: name });
    }
  }
  mapNewAttributes(catalog, dataset);
  return { dataset: name, rowCount, attributeCount: attributes.size, notes: files.flatMap((file) => file.notes) };
}
