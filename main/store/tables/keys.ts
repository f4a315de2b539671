import { isNested } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { countOf, listNames } from '#shared/names.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { isEmpty } from '#shared/language/functions/nulls.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { liveRows } from './live-rows.ts';
import type { TableState } from './table-state.ts';
import { valueField, valueFields } from './whole-rows.ts';

type Runner = Readonly<{ engine: Engine; signal: AbortSignal }>;

/** An attribute's value in a query of whole rows. */
export function valueIn(attribute: Pick<Attribute, 'id'>, table?: Sql): Sql {
  return table ? sql`${table}.${sqlName(valueField(attribute))}` : sqlName(valueField(attribute));
}

/**
 * A 64-bit hash of the values, so that wide rows can be compared without joining every column. It is never stored.
 * The engine gives an empty array the hash of null, so nested values are hashed as text.
 */
export function digestOf(
  attributes: readonly Attribute[],
  valueOf: (attribute: Attribute) => Sql = (one) => valueIn(one),
): Sql {
  const values = attributes.map((one) => (isNested(one.type) ? textOf(valueOf(one), one.type) : valueOf(one)));
  return sql`hash(${sqlList([0, ...values])})`;
}

/** A blank is as good as no value, in a key or a required attribute. */
export function isMissing(attribute: Attribute, table?: Sql): Sql {
  return isEmpty({ sql: valueIn(attribute, table), type: attribute.type });
}

export function keyText(key: readonly Attribute[], table?: Sql): Sql {
  return sql`concat_ws(', ', ${sqlList(key.map((attribute) => textOf(valueIn(attribute, table), attribute.type)))})`;
}

export function sameKey(key: readonly Attribute[], a: Sql, b: Sql): Sql {
  return sqlList(
    key.map((attribute) => sql`${valueIn(attribute, a)} = ${valueIn(attribute, b)}`),
    sql` AND `,
  );
}

/** Refuses unless every row of the dataset has a value in each of the attributes. */
export async function requireFilled(
  state: TableState,
  attributes: readonly Attribute[],
  { engine, signal }: Runner,
): Promise<void> {
  const counts = attributes.map((attribute) => sql`count(*) FILTER (${isMissing(attribute)})`);
  const [row = []] = await engine.rows(
    sql`SELECT ${sqlList(counts)} FROM ${liveRows(state, valueFields(attributes))}`,
    { signal },
  );
  attributes.forEach(({ name }, index) => {
    const count = Number(row[index]);
    if (count > 0)
      throw new UserError('refused', `"${name}" has no value in ${countOf(count, 'row')} of "${state.dataset.name}".`);
  });
}

/** Refuses unless the attributes can be the key of the dataset's rows as they are. */
export async function requireKey(state: TableState, key: readonly Attribute[], runner: Runner): Promise<void> {
  if (key.length === 0) return;
  await requireFilled(state, key, runner);
  const repeats = await runner.engine.rows(
    sql`SELECT ${keyText(key)} FROM ${liveRows(state, valueFields(key))}
      GROUP BY ${sqlList(key.map((attribute) => valueIn(attribute)))} HAVING count(*) > 1 ORDER BY 1 LIMIT 3`,
    { signal: runner.signal },
  );
  if (repeats.length === 0) return;
  const names = listNames(key.map(({ name }) => name));
  throw new UserError(
    'refused',
    `${names} cannot be the key of "${state.dataset.name}": more than one row has ${listNames(repeats.flat() as string[])}.`,
  );
}

/** What a user knows a row by: its key, or else its number. */
export function rowLabel(key: readonly Attribute[], table?: Sql): Sql {
  return key.length > 0 ? keyText(key, table) : sql`concat('Row ', ${table ? sql`${table}.` : sql``}ordinal + 1)`;
}
