import { isPrivacyKey, parseClearance, type Clearance } from '#shared/features/privacy.ts';
import { groupBy } from '#shared/group-by.ts';
import { looseName } from '#shared/names.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { dataflowsInto } from '#main/store/catalog/dataflows.ts';
import type { SavedUploader } from '../uploaders.ts';
import type { Feed } from '../mapping/map-columns.ts';
import type { Prepared } from '../plan/prepare.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Attribute, TableSchema } from '#main/store/catalog/datasets.ts';

export type IdOf = (attribute: Pick<Attribute, 'id'>) => number;

/** What is known of how sensitive each column of one incoming file is. Attributes are their final IDs. */
export type ColumnLevels = Readonly<{
  feeds: ReadonlyMap<number, Feed>;
  /** The attributes that take the column as it is. */
  holders(column: string): readonly number[];
  /** The attributes, present or gone, that have had the column's name or took it last time, and take no other now. */
  namesakes(column: string): readonly number[];
  /** What the file itself says. With null, its default. */
  stated(column: string | null): Clearance | undefined;
}>;

export function columnsRead(feed: Feed): readonly string[] {
  return 'column' in feed ? [feed.column.renamedFrom ?? feed.column.name] : feed.formula.reads;
}

export function columnLevels(catalog: Catalog, { upload, target }: Prepared, idOf: IdOf): ColumnLevels[] {
  const levels = levelsOf(catalog);
  const current = target.attributes.map((attribute) => ({ id: idOf(attribute), name: attribute.name }));
  const former = upload.state ? formerNames(catalog, upload.state.dataset.id) : [];
  const named = groupBy([...current, ...former], ({ name }) => looseName(name));

  return upload.incoming.map(({ properties }, index) => {
    const feeds = new Map(Array.from(target.feeds[index] ?? [], ([id, feed]) => [idOf({ id }), feed]));
    const held = groupBy(feeds, ([, feed]) => ('column' in feed ? columnsRead(feed)[0] : undefined));
    const stated = new Map(
      properties
        .filter(({ key }) => isPrivacyKey(key))
        .map(({ attribute, value }) => [attribute, parseClearance(value)]),
    );
    return {
      feeds,
      holders: (column) => held.get(column)?.map(([id]) => id) ?? [],
      namesakes: (column) =>
        [...new Set(named.get(looseName(column))?.map(({ id }) => id))].filter((id) => {
          const feed = feeds.get(id);
          return feed ? columnsRead(feed).includes(column) : levels.tagOf(id) !== null;
        }),
      stated: (column) => stated.get(column),
    };
  });
}

/** Every name that an attribute has had, and the columns that uploaders last gave it. */
function formerNames(catalog: Catalog, dataset: number): Pick<Attribute, 'id' | 'name'>[] {
  const schemas = catalog.all<{ id: number }>(
    'SELECT DISTINCT schema_id AS id FROM writes WHERE dataset_id = ?',
    dataset,
  );
  return [
    ...schemas.flatMap(({ id }) => catalog.document<TableSchema>(id).attributes),
    ...dataflowsInto<SavedUploader['definition']>(catalog, 'uploader', dataset).flatMap(({ definition }) =>
      definition.earlier.map(({ attribute, column }) => ({ id: attribute, name: column })),
    ),
  ];
}
