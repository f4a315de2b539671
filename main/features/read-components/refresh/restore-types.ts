import type { DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { looseName } from '#shared/names.ts';
import { sql, sqlName } from '#shared/sql.ts';
import { unionType } from '#shared/widen.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { respeltSegments } from '#main/features/edits/change-type.ts';
import { holdsPercentages } from '#main/features/uploads/mapping/map-columns.ts';
import { isOutgoing } from '#main/features/uploads/plan/match-rows.ts';
import type { Incoming } from '#main/features/uploads/upload.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { spellingField, textFields, valueFields } from '#main/store/tables/whole-rows.ts';
import { isWrongType } from '#main/store/values/typed-cells.ts';
import type { StoredComponent } from '../component-store.ts';
import type { Changes, FileSchema } from '../files/file-changes.ts';
import { tellsType } from '#main/ingest/staged-file.ts';

export function schemaOf({ columns }: Incoming, recipe: string): FileSchema {
  return {
    recipe,
    columns: columns.map(({ name }) => name),
    types: columns.map((column) => (tellsType(column) ? column.type : null)),
  };
}

/**
 * One odd value in one file makes an attribute text. When that file is mended or removed, the attribute takes the type
 * that the files now agree on, unless a row that stays would not fit it. A key stays text, as its rows are matched by it.
 */
export async function withTypesRestored(
  before: TableState,
  { columns }: StoredComponent,
  changes: Changes,
  incoming: readonly FileSchema[],
  transaction: Transaction,
): Promise<TableState> {
  let state = before;
  const schemas = [...new Set(changes.unchanged), ...incoming];
  if (!changes.leavesRows || changes.outgoing.length === 0 || schemas.some(({ types }) => !types)) return state;
  const typesOf = schemas.map(
    (schema) => new Map(schema.columns.map((name, at) => [looseName(name), schema.types?.[at]])),
  );
  for (const attribute of before.dataset.attributes) {
    const { id, type: own, typeChosen } = attribute;
    if (own.kind !== 'string' || typeChosen || before.dataset.key.includes(id)) continue;
    const type = unionType(typesOf.flatMap((given) => given.get(looseName(columns[id] ?? '')) ?? []));
    state = (await retyped(state, attribute, type, changes, transaction)) ?? state;
  }
  return state;
}

async function retyped(
  before: TableState,
  old: Attribute,
  type: DataType,
  changes: Changes,
  transaction: Transaction,
): Promise<TableState | null> {
  if (type.kind === 'string' || type.kind === 'null' || type.kind === 'array' || type.kind === 'record') return null;
  const segments = await respeltSegments(before, old, { attribute: old.name, type: type.kind }, transaction).catch(
    (error: unknown) => {
      if (error instanceof UserError && error.failure.question) return null;
      throw error;
    },
  );
  if (segments === null) return null;
  const sources = segments.map(({ layout }) => layout.attributes[old.id]);
  if (sources.some((source) => source?.kind === 'stored' && holdsPercentages(source.column))) return null;
  const attribute = { ...old, type };
  const attributes = before.dataset.attributes.map((other) => (other === old ? attribute : other));
  const state = { ...before, segments, dataset: { ...before.dataset, attributes } };
  const rows = liveRows(state, {
    source_file: 'sourceFile',
    edited: 'edited',
    ...valueFields([attribute]),
    ...textFields([attribute]),
  });
  const misfits = await transaction.engine.count(
    sql`SELECT count(*) FROM ${rows} WHERE ${isWrongType(sqlName(spellingField(attribute)), valueIn(attribute), type)}
      AND (NOT ${isOutgoing(changes.outgoing.map(({ id }) => id))} OR list_contains(edited, ${old.id}))`,
    { signal: transaction.signal },
  );
  return misfits === 0 ? state : null;
}
