import fc from 'fast-check';
import { functions as allFunctions } from '#shared/language/functions/index.ts';
import { scriptName, scriptString } from '#shared/language/tokens.ts';

// The laws compare two runs of a script, and the clock moves between them.
const functions = allFunctions.filter(({ name }) => name !== 'now' && name !== 'today');

const LITERALS = [
  "'a'",
  "''",
  "'2025-05-04'",
  "'12:30'",
  "'7'",
  "'it''s; --'",
  '0',
  '1',
  '2',
  '-3',
  '7L',
  '1.5',
  'true',
  'null',
  'array()',
  "array('a', null)",
  'array(3, 1)',
  'array(array(1), null)',
  "record('a', 1)",
];
const WRITTEN = {
  regex: ["'(a)'", "'\\\\d+'"],
  'date-pattern': ["'yyyy-MM-dd'", "'HH:mm'"],
  constant: ['1', '2', "'a'", "'month'", "'UTC'", "'currency'"],
};
const OPERATORS = ['+', '-', '*', '/', '%', '||', '==', '!=', '<', 'AND', 'OR', 'LIKE'];
const KINDS = {
  number: ['integer', 'long', 'decimal', 'double'],
  whole: ['integer', 'long'],
  moment: ['date', 'timestamp'],
  boolean: ['boolean'],
  time: ['time'],
};

/** Writes statements at random over the given columns. Many are wrong; the checker sorts those out. */
export function randomStatement(choose: (count: number) => number, columns, labels: readonly string[]): string {
  const one = (options) => options[choose(options.length)];
  const some = (make) => Array.from({ length: 1 + choose(2) }, make).join(', ');
  const spell = ({ qualifier, name }) => (qualifier ? `${scriptName(qualifier)}.` : '') + scriptName(name);
  const shown = columns.filter(({ hidden }) => !hidden);
  const column = () => spell(one(choose(12) === 0 ? columns : shown));
  const name = () => scriptName(one(['p', 'q', 'r', 'item', 'P', 'a"; --', one(shown).name]));

  const argument = (accepts, depth, variables) => {
    if (accepts === 'function') {
      const own = choose(3) === 0 ? ['x', 'y'] : ['x'];
      return choose(4) === 0
        ? one(functions).name
        : `lambda ${own.join()}: ${expression(depth, [...variables, ...own])}`;
    }
    if (accepts in WRITTEN && choose(8) > 0) return one(WRITTEN[accepts]);
    const fitting = shown.filter(({ type }) => KINDS[accepts]?.includes(type.kind));
    return fitting.length > 0 && choose(2) === 0
      ? spell(one(fitting))
      : `${choose(15) === 0 ? '...' : ''}${expression(depth, variables)}`;
  };
  const callOf = (wanted, depth, variables = []) => {
    const definition = one(functions.filter(wanted));
    const given = definition.parameters
      .filter(({ optional }) => !optional || choose(3) > 0)
      .flatMap((parameter) => (parameter.repeats && choose(2) ? [parameter, parameter] : [parameter]));
    return `${definition.name}(${given.map(({ accepts }) => argument(accepts, depth, variables)).join(', ')})`;
  };
  const expression = (depth = 2, variables = []) => {
    const inner = () => expression(depth - 1, variables);
    switch (choose(depth > 0 ? 12 : 3)) {
      case 0:
        return one(LITERALS);
      case 1:
      case 2:
        return variables.length > 0 && choose(2) ? one(variables) : column();
      case 3:
        return `(${inner()} ${one(OPERATORS)} ${inner()})`;
      case 4:
        return one([
          () => `(${inner()} IS EMPTY)`,
          () => `(${inner()} IN (${some(inner)}))`,
          () => `CASE WHEN ${inner()} IS NULL THEN ${inner()} ELSE ${inner()} END`,
        ])();
      case 5:
        return callOf(({ parameters }) => parameters[0]?.accepts === 'function', depth - 1, variables);
      default:
        return callOf(({ aggregate, window }) => !aggregate && !window, depth - 1, variables);
    }
  };
  const named = (make = expression) => `${make()} AS ${name()}`;
  const source = () => one(['customers', 'metadata', '"south.csv"', ...labels]);
  const match = () => {
    const alias = `j${choose(1000)}`;
    return `WITH ${source()} AS ${alias} ON ${expression(choose(2))} ${one(['==', '==', '<'])} ${alias}.${one(['name', 'id', 'sku', 'key'])}`;
  };
  const pairs = () =>
    Array.from(
      { length: one([2, 50]) },
      (_, index) => `${scriptString(String(index))} TO ${one(["'1'", "'2'", 'null'])}`,
    );

  const statement = one([
    () => `SELECT *, ${some(() => named())}`,
    () => `SELECT *, ${named()}`,
    () => `SELECT *, ${named()}`,
    () => `SELECT ${some(() => named())}, ${column()}`,
    () => `FILTER ${expression()} IS NOT NULL`,
    () => `FILTER property('currency') ${one(["== 'NOK'", 'IS NULL'])} ${one(['AND', 'OR'])} ${column()} IS NOT NULL`,
    () => `${one(['', 'LEFT', 'RIGHT', 'FULL', 'SEMI', 'ANTI'])} JOIN ${match()}`,
    () => `${one(['LEFT', 'RIGHT', 'FULL'])} JOIN ${match()}`,
    () => `LOOKUP ${match()}`,
    () => `UNION ALL WITH ${some(source)}`,
    () => `USE ${source()}`,
    () => `ROWS (${named(() => one(LITERALS))}), (${named(() => one(LITERALS))})`,
    () =>
      `GROUP ${some(() => named(() => callOf(({ aggregate }) => aggregate, 1)))}${one(['', ` BY ${column()}`, ` BY ${named()}`])}`,
    () =>
      `WINDOW ${named(() => callOf(({ aggregate, window }) => aggregate || window, 1))}${one(['', ` BY ${expression(1)}`])}${one(['', ` ORDER BY ${expression(1)} DESC`])}`,
    () =>
      `WINDOW ${named(() => callOf(({ aggregate }) => aggregate, 1))} ORDER BY ${column()} ${one(['ROWS 1 PRECEDING', 'RANGE 2 FOLLOWING'])}`,
    () => `MERGE BY ${column()}`,
    () => `DISTINCT ${one(['', `BY ${expression(1)}`])}`,
    () => `MATCH ${match()} ${one(['', `ORDER BY ${expression(1)}`])}`,
    () =>
      `PIVOT ${callOf(({ aggregate }) => aggregate, 1)} FOR ${column()} ${one(['', `IN (${one(LITERALS)})`])} ${one(['', `BY ${column()}`])}`,
    () => `UNPIVOT ${one([some(column), `* EXCEPT (${column()})`])} INTO ${name()}, ${name()}`,
    () => `SELECT *, record('a', ${expression(1)}) AS r; FLATTEN r`,
    () => `PIVOT ${column()} WHEN ${one(LITERALS)} SELECT ${named()} ELSE SELECT ${named()} MERGE BY ${column()}`,
    () => `UNPIVOT (${some(() => named())}) (${named()})`,
    () => `EXPLODE ${one(['', 'OUTER'])} ${named()}`,
    () => `ORDER BY ${expression(1)} ${one(['', 'DESC NULLS FIRST'])}`,
    () => one(['LIMIT 3', 'SAMPLE 4', 'SAMPLE 80 PERCENT']),
    () =>
      one([
        `DROP ${column()}`,
        `RENAME ${column()} TO ${name()}`,
        `SPLIT ${column()} ON 'a' INTO ${some(name)}`,
        `REPLACE 'a' WITH '' IN *`,
      ]),
    () => `APPLY ${argument('function', 2, [])} TO ${some(column)}`,
    () => `FILL ${column()} ${one(['DOWN', `UP BY ${column()}`, `WITH ${expression(1)}`])}`,
    () => `RECODE ${column()} (${pairs().join()})`,
  ])();
  return `${statement};`;
}

// COLOPHON_SEED and COLOPHON_RUNS (a multiplier) search further.
export const seeded = (runs) => ({
  seed: Number(process.env.COLOPHON_SEED ?? 1),
  numRuns: runs * Number(process.env.COLOPHON_RUNS ?? 1),
  endOnFailure: true,
});

export const chooser = (random) => (count) => random(() => fc.noBias(fc.nat({ max: count - 1 })));

/** Statements are drawn until some pass the checker. */
export async function acceptedScript(app, choose, count) {
  const check = (script) => app.call('script.check', { source: { kind: 'script', script, project: 'stock' } });
  const labels = [];
  let script = [
    '',
    'USE orders;',
    "USE orders; SELECT *, to_timestamp(day) AS at, to_time(at) AS clock, amount / 3 AS third, split(note, 'a') AS parts;",
  ][choose(3)];
  let { columns } = await check(script);
  while (labels.length < count) {
    const longer = `${script}\ns${labels.length}: ${randomStatement(choose, columns, labels)}`;
    const checked = await check(longer);
    if (checked.problems.length > 0) continue;
    [script, columns] = [longer, checked.columns];
    labels.push(`s${labels.length}`);
  }
  return script;
}
