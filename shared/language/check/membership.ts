import { types, type DataType } from '../../data-type.ts';
import { sql, sqlList, sqlType, type Sql } from '../../sql.ts';
import { compareCodePoints } from '../../text-order.ts';
import { asDecimal } from '../../widen.ts';
import { call, withOperation, type Value } from '../plan.ts';
import { widen } from './coerce.ts';
import { foldIn } from './folds.ts';

/** Up to this many options are quicker to try one by one. */
const MAX_TRIED_IN_TURN = 16;
/** DuckDB takes kilobytes to plan each expression, so a long list becomes this many arrays at most. */
const MAX_LEAVES = 512;

/**
 * `value IN (…)`, compared as `type`. DuckDB would try the options one by one, since a join loses the order of the rows.
 * So those that are written out are sorted, and found by a binary search.
 */
export function membership(value: Value, options: readonly Value[], type: DataType): Value {
  const textOf = (option: Value): string | null =>
    option.kind === 'literal' && (option.type.kind === 'string') === (type.kind === 'string') ? option.text : null;
  const sorted =
    options.length > MAX_TRIED_IN_TURN
      ? sortedAs(
          type,
          options.flatMap((one) => textOf(one) ?? []),
        )
      : [];
  const others = sorted.length > 0 ? options.filter((option) => textOf(option) === null) : options;
  const toSql = ([subject, ...rest]: readonly { sql: Sql }[]): Sql => {
    const own = subject?.sql ?? sql`NULL`;
    const tests = [
      ...(sorted.length > 0 ? [binarySearch(own, sorted, type)] : []),
      ...(rest.length > 0 ? [sql`${own} IN (${sqlList(rest.map((option) => option.sql))})`] : []),
    ];
    return sql`(${sqlList(tests, sql` OR `)})`;
  };
  const args = [value, ...others].map((one) => widen(one, type));
  return withOperation(call(toSql, args, types.boolean), {
    fold: type.kind === 'string' ? (known) => foldIn([...known, ...sorted]) : undefined,
  });
}

/** In the order in which DuckDB compares them as `type`. None, for a type whose order is not worked out here. */
function sortedAs(type: DataType, texts: string[]): string[] {
  if (type.kind === 'string' || type.kind === 'date') return texts.sort(compareCodePoints);
  if (type.kind === 'double') return texts.sort((a, b) => Number(a) - Number(b));
  const scale = asDecimal(type)?.scale;
  if (scale === undefined) return [];
  const unscaled = (text: string): bigint => {
    const [whole = '', fraction = ''] = text.split('.');
    return BigInt(whole + fraction.padEnd(scale, '0'));
  };
  return texts.sort((a, b) => Number(unscaled(a) - unscaled(b)));
}

function binarySearch(value: Sql, sorted: readonly string[], type: DataType): Sql {
  const leafSize = Math.max(MAX_TRIED_IN_TURN, sorted.length / MAX_LEAVES);
  const search = (texts: readonly string[]): Sql => {
    if (texts.length <= leafSize) {
      const json = JSON.stringify(texts.map((text) => text.replace(/\p{Cs}/gu, '\uFFFD')));
      return sql`list_contains(CAST(json_extract_string(${json}, '$[*]') AS ${sqlType(type)}[]), ${value})`;
    }
    const half = texts.length >> 1;
    return sql`CASE WHEN ${value} < CAST(${texts[half] ?? null} AS ${sqlType(type)}) THEN ${search(texts.slice(0, half))}
      ELSE ${search(texts.slice(half))} END`;
  };
  return search(sorted);
}
