import { describeChanges } from '#shared/features/read-components.ts';
import { listNames, looseName } from '#shared/names.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { KIND, type StoredComponent } from '../component-store.ts';
import type { Definition } from '../definition/definition.ts';
import { recordSchemas, recordStamps, type Changes } from '../files/file-changes.ts';
import { shapeColumns } from '../shape-columns.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { saveDataflow, type Dataflow } from '#main/store/catalog/dataflows.ts';
import type { Target } from '#main/features/uploads/mapping/map-columns.ts';
import { typeChanges } from '#main/features/uploads/notes.ts';
import { filesOf, plainChoices, type Incoming, type Upload } from '#main/features/uploads/upload.ts';
import type { Delivery } from '#main/features/uploads/write-uploads.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset, type Attribute } from '#main/store/catalog/datasets.ts';
import { driftNotes, refuseDrift } from './drift.ts';
import { passOnProperties, respelt } from './new-settings.ts';
import { schemaOf, withTypesRestored } from './restore-types.ts';

export type RefreshPlan = Readonly<{
  name: string;
  definition: Definition;
  recipe: string;
  saved: Dataflow<StoredComponent> | undefined;
  /** What is to be saved, but for the columns that this refresh adds. */
  stored: StoredComponent;
  state: TableState | null;
  changes: Changes;
}>;

export function saveComponent(
  catalog: Catalog,
  { name, saved }: RefreshPlan,
  dataset: number,
  definition: StoredComponent,
): number {
  return saveDataflow(catalog, KIND, { id: saved?.id, name, dataset, definition });
}

/** A refresh as an upload. */
export async function deliveryOf(
  plan: RefreshPlan,
  staged: readonly Incoming[],
  transaction: Transaction,
): Promise<Delivery> {
  const { definition, changes, recipe } = plan;
  const { onSchemaChange } = definition;
  const at = new Date().toISOString();
  const incoming = staged.map((one) => shapeColumns(one, definition, at));
  const schemas = incoming.map((one) => schemaOf(one, recipe));
  const { state: named, stored } = changes.isNewRecipe ? respelt(plan, incoming) : plan;
  const state = named && (await withTypesRestored(named, stored, changes, schemas, transaction));

  const columnOf = ({ id }: Attribute): string | undefined => stored.columns[id];
  const own = state?.dataset.attributes.filter((attribute) => columnOf(attribute) !== undefined) ?? [];
  // Other settings start the columns afresh.
  const old = changes.isNewRecipe ? [] : own;
  const oldColumns = new Set(old.map((attribute) => looseName(columnOf(attribute) ?? '')));
  const stillRead = new Set([...new Set(changes.unchanged)].flatMap(({ columns }) => columns.map(looseName)));
  const isIgnored = (name: string): boolean =>
    onSchemaChange === 'ignore' && old.length > 0 && !oldColumns.has(looseName(name));
  const keeps = (attribute: Attribute): boolean => {
    const column = columnOf(attribute);
    if (column === undefined || incoming.length + changes.unchanged.length === 0) return true;
    return changes.isNewRecipe || onSchemaChange === 'sync_all_columns' ? stillRead.has(looseName(column)) : true;
  };

  const { added, changed, removed } = changes;
  const outgoing = changes.outgoing.map(({ id }) => id);
  const summary = `Read the folder: ${describeChanges({ added, changed, removed })}`;
  const upload: Upload = {
    ...plainChoices,
    name: state?.dataset.name ?? plan.name,
    state,
    mode: changes.leavesRows ? 'upsert' : 'replace',
    key: definition.key ?? (changes.isNewRecipe && stored.hadKey ? [] : undefined),
    incoming: incoming.map((one) => ({ ...one, columns: one.columns.filter(({ name }) => !isIgnored(name)) })),
    earlier: own.map((attribute) => ({ attribute: attribute.name, column: columnOf(attribute) ?? '' })),
    refresh: { outgoing, keeps, reorders: changes.isNewRecipe, isRespelt: state !== named, summary, at },
    notes: typeChanges(named?.dataset.attributes ?? [], state?.dataset.attributes ?? []),
    absent: 'delete',
  };
  const ignored = [...new Set(incoming.flatMap(({ columns }) => columns.map(({ name }) => name).filter(isIgnored)))];

  return {
    upload,
    verify({ target }) {
      const filled = filledColumns(target);
      const expected = target.attributes.filter(
        (attribute) => filled.has(attribute.id) || columnOf(attribute) !== undefined,
      );
      if (onSchemaChange === 'fail') refuseDrift(upload, target, expected, old);
      return [
        ...(ignored.length > 0 ? [`New columns were left out: ${listNames(ignored)}.`] : []),
        ...driftNotes(upload, target, expected),
      ];
    },
    saveDataflow(catalog, dataset, idOf, { target }) {
      const filled = Array.from(filledColumns(target), ([id, column]) => [idOf({ id }), column] as const);
      const columns = { ...Object.fromEntries(filled), ...stored.columns };
      return {
        dataflow: saveComponent(catalog, plan, dataset, { ...stored, columns, hadKey: definition.key !== undefined }),
      };
    },
    committed(catalog, result) {
      const stamps = new Map(changes.toRead.map(({ uri, stamp }) => [uri, stamp]));
      const read = schemas.flatMap((schema, place) =>
        (incoming[place] ? filesOf(incoming[place]) : []).map(
          ({ source: { uri }, settings }) =>
            [uri + (settings.sheet ?? ''), { stamp: stamps.get(uri) ?? '', schema }] as const,
        ),
      );
      recordSchemas(catalog, result, new Map(read));
      recordStamps(catalog, changes);
      for (const id of outgoing)
        catalog.run('UPDATE read_files SET removed_by = ? WHERE source_file_id = ?', result.writeIndex, id);
      if (changes.isNewRecipe) passOnProperties(catalog, plan, requireDataset(catalog, result.dataset));
    },
  };
}

/** By attribute ID, the name of the first column that fills it. */
function filledColumns({ feeds }: Target): Map<number, string> {
  return new Map(
    feeds
      .toReversed()
      .flatMap((fed) =>
        Array.from(fed, ([id, feed]) => [id, 'column' in feed ? feed.column.name : feed.source] as const),
      ),
  );
}
