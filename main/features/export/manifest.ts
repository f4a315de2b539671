import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { typeName } from '#shared/data-type.ts';
import { describeHighest, isCleared, strictest, type Clearance } from '#shared/features/privacy.ts';
import { describeDefinition } from '#shared/features/rules.ts';
import type { User } from '#shared/features/users.ts';
import type { Exported } from '#shared/view.ts';
import { describeRules } from '#main/features/rules/status.ts';
import { sourceName } from '#main/privacy/explain.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { privateNames, withoutPrivateNames } from '#main/privacy/private-names.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { resultColumns } from '#main/query/checked-view.ts';
import { countRows } from '#main/query/read-rows.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { projectWriting } from '#main/store/catalog/projects.ts';
import { datasetsBehind, filesRead, type DatasetBehind } from './datasets-behind.ts';
import { queryStatements, stepsOf } from './manifest-steps.ts';
import type { OpenTable } from './output.ts';

// A manifest travels with its file, so it is what a user with the export's level as their clearance could learn in the
// app. Its field names are documented, and other programs read them.

/** `written` is where the file is now, and `path` where it will be. */
type ExportedTo = Exported & Readonly<{ path: string; written: string }>;

export async function manifestOf(tables: readonly OpenTable[], exported: ExportedTo, reader: Reader): Promise<string> {
  const { privacy, rowCount } = exported;
  const file = {
    name: basename(exported.path),
    ...(await checksumOf(exported.written, reader.signal)),
    rows: rowCount,
  };
  const counts =
    tables.length === 1 ? [rowCount] : await Promise.all(tables.map(({ checked }) => countRows(checked, reader)));
  // Unclassified is no clearance, and does not cover P4.
  const clearance: Clearance = privacy.level === 'Unclassified' ? 'P3' : privacy.level;
  const recipient: User = { name: '', role: 'analyst', clearance };
  const contents = await reader.workspace.read((catalog) =>
    withoutPrivateNames(
      {
        tables: tables.map((table, index) => tableEntry(catalog, table, counts[index] ?? 0, clearance)),
        datasets: datasetsBehind(catalog, tables).map((dataset) => datasetEntry(catalog, dataset, recipient)),
      },
      privateNames(catalog, recipient),
    ),
  );
  const about = { exported_by: reader.actor.name, exported_at: new Date().toISOString() };
  return `${JSON.stringify({ file, ...about, level: describeHighest(privacy), ...contents }, null, 2)}\n`;
}

async function checksumOf(path: string, signal: AbortSignal): Promise<Readonly<{ sha256: string; bytes: number }>> {
  const hash = createHash('sha256');
  const stream = createReadStream(path, { signal, highWaterMark: 1 << 20 });
  for await (const chunk of stream) hash.update(chunk as Buffer);
  return { sha256: hash.digest('hex'), bytes: stream.bytesRead };
}

function tableEntry(catalog: Catalog, { view, checked }: OpenTable, rows: number, clearance: Clearance): object {
  const { withheld, withheldInputs } = checked.privacy();
  const { source } = view;
  return {
    dataset: source.kind === 'dataset' ? source.dataset : undefined,
    query: source.kind === 'script' ? queryStatements(catalog, checked, clearance) : undefined,
    sheet: view.sheet,
    rows,
    // The export is at least as strict as what it was filtered on.
    filters: view.filters?.length ? view.filters : undefined,
    search: view.search || undefined,
    columns: resultColumns(checked).map(({ name, type, privacy }) => ({ name, type: typeName(type), level: privacy })),
    withheld_columns: withheld,
    withheld_inputs: withheldInputs,
    lowered: checked.gate.lowerings(checked.table.columns.values()).map((lowering) => {
      const { dataset, attribute } = sourceName(catalog, lowering.attribute);
      const { fromLevel: from, user: by, at, reason } = lowering;
      const to = levelsOf(catalog).of(lowering.attribute, lowering.asOf).level;
      return { dataset, attribute, from, to, by, at, reason };
    }),
  };
}

function datasetEntry(catalog: Catalog, dataset: DatasetBehind, recipient: User): object {
  const { id, name, write } = dataset;
  const levels = levelsOf(catalog);
  const level = strictest(levels.attributesOf(id).map((source) => levels.of(source, write).level));
  const isCurrent = findDataset(catalog, id)?.writeIndex === write;
  return {
    name,
    level,
    // How many rows passed a filter says something about what it tested.
    rows: isCleared(recipient.clearance, levels.floorOf(id, write).level) ? dataset.rows : undefined,
    written_at: dataset.at,
    project: projectWriting(catalog, id)?.name,
    files: filesRead(catalog, dataset).map(({ hash, bytes, ...file }) => ({
      name: file.name,
      rows: file.rows,
      read_at: file.at,
      // With these, a guess at the stricter values of a small file could be confirmed.
      ...(isCleared(recipient.clearance, levels.of(-id, write).level) && {
        sha256: hash.replace('sha256:', ''),
        bytes,
      }),
    })),
    steps: stepsOf(catalog, dataset, recipient.clearance),
    rules: describeRules(catalog, recipient, [id]).map(({ definition, state, message, isRefused }) => ({
      name: definition?.name,
      test: definition ? describeDefinition(definition) : 'Withheld',
      // A stored result is about the latest rows, or about a refresh that it refused.
      ...(isCurrent && !isRefused ? { state, message } : { state: 'unchecked' }),
    })),
  };
}
