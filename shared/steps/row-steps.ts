import {
  conditionsTerm,
  newCondition,
  readConditions,
  sayConditions,
  writeConditions,
  type Conditions,
} from './conditions.ts';
import { Incomplete, required, type StepKind } from './kind.ts';
import { matchTemplate } from './templates.ts';
import {
  readOrder,
  readTerm,
  readTerms,
  sortKey,
  writeCount,
  writeName,
  writeNumber,
  writeOrder,
  writeTerm,
  type SortKey,
} from './terms.ts';
import { clause, clauses, sayGroups, sayOrder, sayTerms } from './wording.ts';

export const filter: StepKind<Conditions & Readonly<{ keep: boolean }>> = {
  label: 'Filter rows',
  summary: 'Keep or remove by a condition',
  start: ({ column }) => ({ keep: true, match: 'all', conditions: [newCondition(column)] }),
  read(statement, source) {
    if (statement.kind !== 'filter') return null;
    const removed = matchTemplate('NOT coalesce(a, false)', statement.condition)?.a;
    return { keep: !removed, ...readConditions(removed ?? statement.condition, source) };
  },
  write(values) {
    // A row for which the condition is null has not met it, and so stays.
    if (!values.keep) return `FILTER NOT coalesce(${conditionsTerm(values)}, false)`;
    const { terms, operator } = writeConditions(values);
    return clause('FILTER', terms, operator);
  },
  title: (values) => `${values.keep ? 'Keep' : 'Remove'} rows where ${sayConditions(values)}`,
};

export const sort: StepKind<Readonly<{ order: readonly SortKey[] }>> = {
  label: 'Sort rows',
  summary: 'Order by columns',
  start: ({ column }) => ({ order: [sortKey(column?.term ?? '')] }),
  read: (statement, source) => (statement.kind === 'order' ? { order: readOrder(statement.keys, source) } : null),
  write: ({ order }) => clause('ORDER BY', writeOrder(required(order, 'Add a column to sort by.'))),
  title: ({ order }) => `Sort by ${sayOrder(order)}`,
};

/** Without keys, whole rows are compared. */
export const distinct: StepKind<Readonly<{ keys: readonly string[] }>> = {
  label: 'Remove duplicates',
  summary: 'Keep distinct rows',
  start: ({ column }) => ({ keys: column ? [column.term] : [] }),
  read(statement, source) {
    if (statement.kind !== 'distinct') return null;
    const keys = statement.keys ?? [];
    return { keys: keys.map((key) => readTerm(key.kind === 'expression' ? key.expression : key, source)) };
  },
  write: ({ keys }) => clause('DISTINCT BY', keys) || 'DISTINCT',
  title: ({ keys }) => (keys.length === 0 ? 'Remove duplicate rows' : `Keep the first row${sayGroups(keys)}`),
};

function sayRows(count: string): string {
  return count === '1' ? 'row' : `${count} rows`;
}

export const limit: StepKind<Readonly<{ count: string }>> = {
  label: 'Keep the first rows',
  summary: 'Limit',
  start: () => ({ count: '100' }),
  read: (statement) => (statement.kind === 'limit' ? { count: String(statement.count) } : null),
  write: ({ count }) => `LIMIT ${writeCount(count, 'Type a number of rows.')}`,
  title: ({ count }) => `Keep the first ${sayRows(count)}`,
};

export const sample: StepKind<Readonly<{ size: string; isPercent: boolean; seed: string }>> = {
  label: 'Sample rows',
  summary: 'At random, the same each time',
  start: () => ({ size: '10', isPercent: true, seed: '' }),
  read(statement) {
    if (statement.kind !== 'sample') return null;
    const { size, isPercent, seed } = statement;
    return { size: String(size), isPercent, seed: seed === 0 ? '' : String(seed) };
  },
  write({ size, isPercent, seed }) {
    const amount = isPercent ? writeNumber(size) : writeCount(size);
    if (isPercent && !(Number(amount) >= 0 && Number(amount) <= 100))
      throw new Incomplete('Type a percentage from 0 to 100.');
    return clauses(`SAMPLE ${amount}${isPercent ? ' PERCENT' : ''}`, seed && `SEED ${writeCount(seed)}`);
  },
  title: ({ size, isPercent }) =>
    `Keep a sample of ${size}${isPercent ? '% of the rows' : size === '1' ? ' row' : ' rows'}`,
};

type Top = Readonly<{
  count: string;
  keys: readonly string[];
  order: readonly SortKey[];
  withTies: boolean;
  /** The column that holds the rank until the step ends. */
  helper: string;
}>;

export const top: StepKind<Top> = {
  label: 'Top rows per group',
  summary: 'Top N, largest, latest',
  start: ({ column, freeName }) => ({
    count: '1',
    keys: [],
    order: [sortKey(column?.term ?? '', true)],
    withTies: false,
    helper: freeName('top_place'),
  }),
  read(statement, source) {
    const [ranking, filtering] = statement.kind === 'block' ? statement.statements : [];
    if (ranking?.kind !== 'window' || filtering?.kind !== 'filter') return null;
    const [item] = ranking.items;
    const count = matchTemplate('a <= n', filtering.condition)?.n;
    if (!item?.alias || count?.kind !== 'number') return null;
    return {
      count: count.text,
      keys: readTerms(ranking.keys, source),
      order: readOrder(ranking.order, source),
      withTies: matchTemplate('rank()', item.expression) !== null,
      helper: item.alias.text,
    };
  },
  write({ count, keys, order, withTies, helper }) {
    const place = writeName(helper);
    const ranking = clauses(
      `WINDOW ${withTies ? 'rank' : 'row_number'}() AS ${place}`,
      clause(
        'BY',
        keys.map((key) => writeTerm(key)),
      ),
      clause('ORDER BY', writeOrder(required(order, 'Add a column to sort by.'))),
    );
    return `{\n  ${ranking};\n  FILTER ${place} <= ${writeCount(count, 'Type a number of rows.')};\n  DROP ${place};\n}`;
  },
  title({ count, keys, order, withTies }) {
    const end = order[0]?.descending ? 'top' : 'bottom';
    const by = sayTerms(order.map(({ term }) => term));
    return `Keep the ${end} ${sayRows(count)} by ${by}${sayGroups(keys)}${withTies ? ', with ties' : ''}`;
  },
};
