import { groupBy } from '#shared/group-by.ts';
import { looseName } from '#shared/names.ts';
import { isPrivacyKey, parseClearance, type Clearance } from '#shared/privacy.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import type { Attribute } from '#main/workspace/datasets.ts';
import type { Feed } from './map-columns.ts';
import type { Prepared } from './prepare.ts';

export type IdOf = (attribute: Pick<Attribute, 'id'>) => number;

/** What is known of how sensitive each column of one incoming file is. Attributes are their final IDs. */
export type ColumnLevels = Readonly<{
  feeds: ReadonlyMap<number, Feed>;
  /** The attributes that take the column as it is. */
  holders(column: string): readonly number[];
  /** The attributes, present or gone, that have the column's name or took it last time, and take no other now. */
  namesakes(column: string): readonly number[];
  /** What the file itself says. With null, its default. */
  stated(column: string | null): Clearance | undefined;
}>;

export function columnsRead(feed: Feed): readonly string[] {
  return 'column' in feed ? [feed.column.renamedFrom ?? feed.column.name] : feed.formula.reads;
}

export function columnLevels(catalog: Catalog, { upload, target }: Prepared, idOf: IdOf): ColumnLevels[] {
  const levels = levelsOf(catalog);
  const stored = catalog.all<{ id: number; name: string }>(
    'SELECT id, name FROM attributes WHERE dataset_id = ?',
    upload.state?.dataset.id ?? 0,
  );
  const current = new Map(target.attributes.map((attribute) => [attribute.name, idOf(attribute)]));
  const earlier = upload.earlier.flatMap(({ attribute, column }) => {
    const id = current.get(attribute) ?? stored.findLast(({ name }) => name === attribute)?.id;
    return id === undefined ? [] : [{ id, name: column }];
  });
  const named = groupBy([...Array.from(current, ([name, id]) => ({ id, name })), ...stored, ...earlier], ({ name }) =>
    looseName(name),
  );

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
