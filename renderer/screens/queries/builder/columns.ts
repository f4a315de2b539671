import type { DataType } from '#shared/data-type.ts';
import { hiddenColumns, hiddenNameIn, hiddenNames } from '#shared/language/hidden-columns.ts';
import type { DatasetDetail } from '#shared/model.ts';
import { freeName, looseName } from '#shared/names.ts';
import { termId, type BuilderModel, type ColumnRef, type Join } from './model.ts';

export type Schemas = ReadonlyMap<string, Pick<DatasetDetail, 'attributes' | 'key'>>;

/** A column that a query can read. `spelling` is its name in its own dataset, as scripts know it. */
export type BuilderColumn = Readonly<{ ref: ColumnRef; label: string; spelling: string; type: DataType }>;

/** By `termId`, in the order of the datasets, each with its metadata last. */
export type BuilderColumns = ReadonlyMap<string, BuilderColumn>;

function columnsOf(dataset: string, table: string | null, schemas: Schemas): BuilderColumn[] {
  const attributes = schemas.get(dataset)?.attributes;
  if (!attributes) return [];
  const names = new Set(attributes.map(({ name }) => name));
  return [
    ...attributes.map(({ name, type }) => ({
      ref: { table, name, metadata: false },
      label: name,
      spelling: name,
      type,
    })),
    ...hiddenNames.map((name) => ({
      ref: { table, name, metadata: true },
      label: hiddenColumns[name].label,
      spelling: hiddenNameIn(name, (taken) => names.has(taken)),
      type: hiddenColumns[name].type,
    })),
  ];
}

export function builderColumns({ dataset, joins }: BuilderModel, schemas: Schemas): BuilderColumns {
  const all = [
    ...columnsOf(dataset, null, schemas),
    ...joins.flatMap((join) => columnsOf(join.dataset, join.alias, schemas)),
  ];
  return new Map(all.map((column) => [termId(column.ref), column]));
}

export function columnLabel(ref: ColumnRef, columns: BuilderColumns): string {
  const label = columns.get(termId(ref))?.label ?? ref.name;
  return ref.table === null ? label : `${ref.table}.${label}`;
}

/** A join on the likeliest pairs: the other dataset's key, else the first column that both have. */
export function newJoin(model: BuilderModel, dataset: string, schemas: Schemas): Join | null {
  const stem = dataset.replace(/\.\w{1,7}$/, '').toLowerCase();
  const word = stem.replace(/[^\p{L}\p{M}\p{N}]+/gu, '_').replace(/^[\p{N}_]+|_$/gu, '') || 'other';
  const alias = freeName(word, (taken) => model.joins.some((join) => join.alias === taken));
  const attributes = (all: Iterable<BuilderColumn>): ColumnRef[] =>
    [...all].map(({ ref }) => ref).filter(({ metadata }) => !metadata);
  const lefts = attributes(builderColumns(model, schemas).values());
  const rights = attributes(columnsOf(dataset, alias, schemas));
  const pairsOf = (right: ColumnRef): Join['on'] => {
    // An order's customer_id is the customers' id.
    const names = [`${word.replace(/s$/, '')}${right.name}`, right.name].map(looseName);
    const [left] = names.flatMap((name) => lefts.filter((one) => looseName(one.name) === name));
    return left ? [{ left, right }] : [];
  };
  const key = schemas.get(dataset)?.key ?? [];
  const byKey = rights.filter(({ name }) => key.includes(name)).flatMap(pairsOf);
  const [[left], [right]] = [lefts, rights];
  if (!left || !right) return null;
  const on = byKey.length > 0 ? byKey : [rights.flatMap(pairsOf)[0] ?? { left, right }];
  return { kind: 'left', dataset, alias, on };
}
