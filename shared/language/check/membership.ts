import type { DataType } from '../../data-type.ts';
import { sql, sqlList, type Sql } from '../../sql.ts';
import type { Value } from '../plan.ts';
import { compareTexts } from './folds.ts';

/** Up to this many options are quicker to try one by one. */
const MAX_TRIED_IN_TURN = 16;

type Written = Readonly<{ text: string; place: number }>;

/**
 * SQL for `value IN (…)`, given the options as they are compared in `type`. The engine tries a list one by one, since a
 * join would lose the rows' order, so texts and whole numbers that are written out are sorted and found by halving.
 */
export function membership(options: readonly Value[], type: DataType): (value: Sql, emitted: readonly Sql[]) => Sql {
  const isText = type.kind === 'string';
  const isSortable = ({ kind }: DataType, text: string): boolean =>
    isText ? kind === 'string' : (kind === 'integer' || kind === 'long') && /^-?\d+$/.test(text);
  const compare = (a: Written, b: Written): number =>
    isText ? compareTexts(a.text, b.text) : Number(BigInt(a.text) - BigInt(b.text));
  const written = options.flatMap((option, place) =>
    option.kind === 'literal' && option.text !== null && isSortable(option.type, option.text)
      ? [{ text: option.text, place }]
      : [],
  );
  const sorted = new Set(written.length > MAX_TRIED_IN_TURN ? written.sort(compare).map(({ place }) => place) : []);
  return (value, emitted) => {
    const searched = [...sorted].flatMap((place) => emitted[place] ?? []);
    const others = emitted.filter((_, place) => !sorted.has(place));
    const tests = [
      ...(searched.length > 0 ? [byHalving(value, searched)] : []),
      ...(others.length > 0 ? [inTurn(value, others)] : []),
    ];
    return sql`(${sqlList(tests, sql` OR `)})`;
  };
}

function inTurn(value: Sql, options: readonly Sql[]): Sql {
  return sql`${value} IN (${sqlList(options)})`;
}

function byHalving(value: Sql, sorted: readonly Sql[]): Sql {
  if (sorted.length <= MAX_TRIED_IN_TURN) return inTurn(value, sorted);
  const half = sorted.length >> 1;
  return sql`CASE WHEN ${value} < ${sorted[half] ?? null} THEN ${byHalving(value, sorted.slice(0, half))}
    ELSE ${byHalving(value, sorted.slice(half))} END`;
}
