import { isPrivacyKey, parseClearance, strictest, type Level } from '#shared/features/privacy.ts';
import { traceFiles, type TracedFile } from '#main/privacy/carry-tags.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { dataflowsInto } from '#main/store/catalog/dataflows.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';
import { digestOf } from '#main/system/digest.ts';
import { recordMembers } from '../mapping/mapped-rows.ts';
import type { Prepared } from '../plan/prepare.ts';
import type { SavedUploader } from '../uploaders.ts';

/** A new attribute has a negative ID until the commit gives it its own. */
export type IdOf = (attribute: Pick<Attribute, 'id'>) => number;

/** Call before the uploader is saved, as that forgets which attributes the columns filled last time. */
export function traceUpload(catalog: Catalog, dataset: number, { upload, target }: Prepared, idOf: IdOf): TracedFile[] {
  const names = [
    ...target.attributes.map((attribute) => ({ id: idOf(attribute), name: attribute.name })),
    ...dataflowsInto<SavedUploader['definition']>(catalog, 'uploader', dataset).flatMap(({ definition }) =>
      definition.earlier.map(({ attribute, column }) => ({ id: attribute, name: column })),
    ),
  ];
  const files = upload.incoming.map(({ properties }, index) => ({
    reads: new Map(
      Array.from(target.feeds[index] ?? [], ([id, feed]) => {
        const columns = 'column' in feed ? [feed.column.renamedFrom ?? feed.column.name] : feed.formula.reads;
        return [idOf({ id }), { columns, isFormula: 'formula' in feed }];
      }),
    ),
    stated: new Map(
      properties
        .filter(({ key }) => isPrivacyKey(key))
        .map(({ attribute, value }) => [attribute, parseClearance(value)]),
    ),
  }));
  return traceFiles(catalog, dataset, names, files);
}

/** A formula or a copy is computed from the attributes that hold the columns which it reads. */
export function fileLineage({ upload, target }: Prepared, files: readonly TracedFile[], idOf: IdOf): Lineage {
  const columns: Record<number, number[]> = {};
  const filled = new Set<number>();
  const formulas = new Set<string>();
  const unmapped = files.flatMap((file, index) => {
    const feeds = target.feeds[index] ?? [];
    const mapped = new Set<string>();
    for (const [attribute, feed] of feeds) {
      const id = idOf({ id: attribute });
      if ('column' in feed) mapped.add(feed.column.rawField ?? feed.column.field);
      const byColumn =
        file.reads.get(id)?.columns.map((column) => attributesFor(column, 'formula' in feed, file)) ?? [];
      if (byColumn.length === 0 || byColumn.some((ids) => ids.length === 0 || ids.includes(id))) filled.add(id);
      const read = byColumn.flat().filter((other) => other !== id);
      if (read.length === 0) continue;
      columns[id] = [...new Set([...(columns[id] ?? []), ...read])];
      if ('formula' in feed) formulas.add(feed.formula.text);
    }
    const { record = [], recordNames } = upload.incoming[index] ?? {};
    return record.flatMap(({ field, name }, place): Level[] => {
      if (mapped.has(field)) return [];
      const column = recordNames?.[place] ?? name;
      // The raw record has the level of every attribute anyway, so also of one that this column is known by.
      return [
        file.stated.get(column) ?? file.stated.get(null) ?? (file.namesakes(column).length > 0 ? 'P1' : 'Unclassified'),
      ];
    });
  });
  return {
    columns,
    rows: [],
    order: [],
    datasets: [],
    definition: digestOf([...formulas]),
    files: { filled: [...filled], unmapped: unmapped.length === 0 ? null : strictest(unmapped) },
  };
}

/** The attributes that say how sensitive a column is. */
function attributesFor(column: string, isFormula: boolean, file: TracedFile): readonly number[] {
  const [holders, namesakes] = [file.holders(column), file.namesakes(column)];
  if (isFormula) return holders.length > 0 ? holders : namesakes;
  // Of two attributes that take one column, one is a copy of the other.
  const original = holders.find((id) => namesakes.includes(id));
  return original === undefined ? holders.slice(0, 1) : [original];
}

/** Which members of the raw source record went into which attribute, so that erasing can take them out with it. */
export function membersUsed({ upload, target }: Prepared, idOf: IdOf): Lineage['members'] {
  const taken: Record<number, string[]> = {};
  const computed: Record<number, string[]> = {};
  upload.incoming.forEach(({ record, recordNames }, index) => {
    const members = recordMembers(record, (column) => column);
    const byField = new Map(members.map(({ name, column }) => [column.field, name]));
    const byName = new Map(record.map(({ name, field }, place) => [recordNames?.[place] ?? name, byField.get(field)]));
    for (const [attribute, feed] of target.feeds[index] ?? []) {
      const id = idOf({ id: attribute });
      const own = 'column' in feed ? byField.get(feed.column.rawField ?? feed.column.field) : undefined;
      const reads = 'column' in feed ? (feed.column.madeFrom ?? []) : feed.formula.reads;
      const [used, names] =
        own === undefined ? [computed, reads.flatMap((name) => byName.get(name) ?? [])] : [taken, [own]];
      used[id] = [...new Set([...(used[id] ?? []), ...names])];
    }
  });
  return { taken, computed };
}
