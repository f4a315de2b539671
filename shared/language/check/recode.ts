import { types, type DataType } from '../../data-type.ts';
import { sql, sqlList, type Sql } from '../../sql.ts';
import { commonType } from '../../widen.ts';
import { binary, call, literal, read, type Relation, type Value } from '../plan.ts';
import { ScriptError } from '../script-error.ts';
import type { Recoding, StatementOf } from '../syntax.ts';
import { coerce, widen } from './coerce.ts';
import { changeColumns, chooseColumn } from './columns.ts';
import type { Context } from './context.ts';
import { resultAs } from './literals.ts';
import type { Table } from './table.ts';

/** Up to here, trying each pair in turn is quicker than a join, after which the rows must be sorted again. */
const MAX_TRIED_IN_TURN = 40;

export function checkRecode(
  { column: reference, pairs: written }: StatementOf<'recode'>,
  table: Table,
  context: Context,
): Table {
  const chosen = chooseColumn(table, reference);
  const own = chosen.column.type;
  // The grid shows 10.50 where a file has 10.5, so zeros at the end of a decimal make no difference.
  const isDecimal = own.kind === 'decimal';
  const pairs = isDecimal ? written.map((pair) => ({ ...pair, from: pair.from && unpadded(pair.from) })) : written;
  refuseRepeats(pairs);
  const value = isDecimal ? read({ ...chosen.column, type: { ...own, padded: false } }) : read(chosen.column);
  const shown = coerce({ value, span: chosen.span }, 'string', 'RECODE');
  const { type, targets } = typedTargets(pairs, own);
  const unchanged = widen(read(chosen.column), type);

  if (pairs.length <= MAX_TRIED_IN_TURN) {
    const toSql = ([text, otherwise, ...results]: readonly { sql: Sql }[]): Sql => {
      const whens = pairs.map(
        ({ from }, index) =>
          sql`WHEN ${text?.sql ?? null} ${from === null ? sql`IS NULL` : sql`= ${from}`} THEN ${results[index]?.sql ?? null}`,
      );
      return sql`CASE ${sqlList(whens, sql` `)} ELSE ${otherwise?.sql ?? null} END`;
    };
    return changeColumns(context, table, [chosen], () => call(toSql, [shown, unchanged, ...targets], type));
  }

  const [from, to, found] = [
    context.newColumn(types.string),
    context.newColumn(type),
    context.newColumn(types.boolean),
  ];
  const rows = pairs.map((pair, index) => [pair.from, targets[index] ?? null, 'true']);
  const relation: Relation = {
    op: 'join',
    kind: 'left',
    left: table.relation,
    right: { op: 'values', columns: [from, to, found], rows, order: [] },
    condition: binary(shown, read(from), types.boolean, (a, b) => sql`(${a} IS NOT DISTINCT FROM ${b})`),
    single: true,
    order: table.relation.order,
  };
  const choose = ([test, a, b]: readonly { sql: Sql }[]): Sql =>
    sql`CASE WHEN ${test?.sql ?? null} THEN ${a?.sql ?? null} ELSE ${b?.sql ?? null} END`;
  return changeColumns(context, { ...table, relation }, [chosen], () =>
    call(choose, [read(found), read(to), unchanged], type),
  );
}

function unpadded(text: string): string {
  return /^-?\d+\.\d+$/.test(text) ? text.replace(/\.?0+$/, '') : text;
}

function refuseRepeats(pairs: readonly Recoding[]): void {
  const seen = new Set<string | null>();
  for (const { from, span } of pairs) {
    if (seen.has(from))
      throw new ScriptError(span, `${from === null ? 'Null' : `"${from}"`} is recoded twice.`, 'Keep one of the two.');
    seen.add(from);
  }
}

/** A column keeps its kind of type if every new value can be read as that. Otherwise it becomes text. */
function typedTargets(pairs: readonly Recoding[], own: DataType): { type: DataType; targets: Value[] } {
  const texts = pairs.map(({ to }) => literal(to, to === null ? types.null : types.string));
  const typed = texts.map((text) => resultAs(text, own) ?? text);
  const type = typed.reduce((all, one) => commonType(all, one.type) ?? types.string, own);
  return { type, targets: (type.kind === 'string' ? texts : typed).map((value) => widen(value, type)) };
}
