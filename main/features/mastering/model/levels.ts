import type { ComparisonKind } from '#shared/features/matching.ts';
import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { numbered } from './step-runner.ts';

/** One outcome of a comparison, as the fitting sees it. */
export type Level = Readonly<{
  label: string;
  /** How alike such values are, from 0 to 1, before anything is learnt. */
  closeness: number;
  /** Levels of one ladder are ordered: a later one never gets a higher weight than an earlier one. */
  ladder: 'main' | 'conflict' | 'none';
}>;

/** The level of a pair in which a value is missing. */
export const MISSING = -1;
/** Every comparison's first level. */
export const SAME = 0;

/** What the levels of one comparison can ask of the records `a` and `b`. */
type Sides = Readonly<{
  a: Sql;
  b: Sql;
  /** From 0 to 1. */
  similarity: Sql;
  sharesCode: Sql;
  conflicts: Sql;
  of: (side: 'a' | 'b', column: string) => Sql;
}>;

type TestedLevel = Level & Readonly<{ test: (sides: Sides) => Sql }>;

export const BAND_WIDTH = 0.1;
const BANDS = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2];
const LOWEST_WITH_NUMBERS = 0.3;
const SWAPPED_SIMILARITY = 0.75;
const MAX_TYPO_LENGTH = 40;

function level(
  label: string,
  closeness: number,
  test: TestedLevel['test'],
  ladder: Level['ladder'] = 'main',
): TestedLevel {
  return { label, closeness, ladder, test };
}

const same = level('Same', 1, ({ a, b }) => sql`${a} = ${b}`);
const different = level('Different', 0, () => sql`true`);

function shorter({ a, b }: Sides): Sql {
  return sql`least(strlen(${a}), strlen(${b}))`;
}

/** The slow measure, which counts a transposition as one edit, is asked only where it could matter. */
function withinEdits(edits: number, minLength: number, minSimilarity = 0.55): TestedLevel['test'] {
  return (sides) => {
    const { a, b } = sides;
    return sql`CASE WHEN ${shorter(sides)} < ${minLength} OR abs(strlen(${a}) - strlen(${b})) > ${edits}
        OR ${sides.similarity} < ${minSimilarity} THEN false
      WHEN levenshtein(${a}, ${b}) > ${edits + 1} THEN false
      WHEN levenshtein(${a}, ${b}) <= ${edits} THEN true
      WHEN jaccard(${a}, ${b}) < 0.7 THEN false
      ELSE damerau_levenshtein(${a}, ${b}) <= ${edits} END`;
  };
}

function holdsOther(minLength: number): TestedLevel['test'] {
  return (sides) =>
    sql`${shorter(sides)} >= ${minLength} AND (contains(${sides.a}, ${sides.b}) OR contains(${sides.b}, ${sides.a}))`;
}

function atLeast(similarity: number): TestedLevel['test'] {
  return (sides) => sql`${sides.similarity} >= ${similarity}`;
}

function sameSlice({ a, b }: Sides, start: number, length: number, startInB = start): Sql {
  return sql`substring(${a}, ${start}, ${length}) = substring(${b}, ${startInB}, ${length})`;
}

/** Each has a number or a code that the other lacks, as variants of a product do. */
function conflict({ of }: Sides): Sql {
  const lacks = (one: 'a' | 'b', other: 'a' | 'b'): Sql =>
    sql`(len(list_filter(${of(one, 'numbers')}, lambda x: NOT list_contains(${of(other, 'numbers')}, x))) > 0
      OR len(list_filter(${of(one, 'codes')}, lambda x: NOT contains(${of(other, 'joined')}, x))) > 0)`;
  return sql`(${lacks('a', 'b')} AND ${lacks('b', 'a')})`;
}

/** Each has its own amount of the same unit: 16gb and 32gb. */
function clash({ of }: Sides): Sql {
  const units = (one: 'a' | 'b', other: 'a' | 'b'): Sql =>
    sql`list_transform(list_filter(${of(one, 'sizes')}, lambda x: NOT list_contains(${of(other, 'sizes')}, x)),
      lambda x: ltrim(x, '0123456789.'))`;
  return sql`list_has_any(${units('a', 'b')}, ${units('b', 'a')})`;
}

function sharesRareCode(sides: Sides): Sql {
  const { of } = sides;
  return sql`(contains(${of('b', 'joined')}, ${of('a', 'rare_code')}) OR contains(${of('a', 'joined')}, ${of('b', 'rare_code')}))`;
}

function alike(band: number): string {
  return `${Math.round(band * 100)}% alike`;
}

function wordLevels(): TestedLevel[] {
  const withCode = (band: number, closeness: number): TestedLevel =>
    level(
      `Same code, ${alike(band)}`,
      closeness,
      (sides) => sql`${atLeast(band)(sides)} AND ${sides.sharesCode}`,
      'none',
    );
  const conflicting = (band: number): TestedLevel =>
    level(
      `${alike(band)}, numbers differ`,
      band * 0.35,
      (sides) => sql`${atLeast(band)(sides)} AND ${sides.conflicts}`,
      'conflict',
    );
  return [
    level(
      'Same',
      1,
      ({ a, b, of, conflicts }) => sql`${a} = ${b} OR ${of('a', 'joined')} = ${of('b', 'joined')} AND NOT ${conflicts}`,
    ),
    // In a short text, a typo spoils so many pieces that the cosine says too little.
    level(
      'One typo apart',
      0.9,
      (sides) => sql`CASE WHEN ${sides.conflicts} OR strlen(${sides.a}) > ${MAX_TYPO_LENGTH} THEN false
        ELSE ${withinEdits(1, 6, LOWEST_WITH_NUMBERS)(sides)} END`,
      'none',
    ),
    withCode(0.6, 0.95),
    withCode(0.3, 0.8),
    ...BANDS.flatMap((band) => [
      ...(band >= LOWEST_WITH_NUMBERS ? [conflicting(band)] : []),
      level(alike(band), band + BAND_WIDTH / 2, atLeast(band)),
    ]),
    different,
  ];
}

/** The first level that fits a pair is its outcome. */
const levelsByKind: Readonly<Record<ComparisonKind, readonly TestedLevel[]>> = {
  exact: [same, different],
  spelling: [
    same,
    level('One typo apart', 0.85, withinEdits(1, 3)),
    level(
      'Very similar',
      0.7,
      (sides) => sql`${atLeast(0.92)(sides)} OR ${withinEdits(2, 6)(sides)} OR ${holdsOther(4)(sides)}`,
    ),
    level('Similar', 0.4, atLeast(0.82)),
    level('Same initial', 0.4, (sides) => sql`${shorter(sides)} <= 2 AND ${sameSlice(sides, 1, 1)}`, 'none'),
    level('Slightly similar', 0.2, atLeast(0.7)),
    different,
  ],
  words: wordLevels(),
  code: [
    same,
    level('One holds the other', 0.7, holdsOther(5), 'none'),
    level('One typo apart', 0.5, withinEdits(1, 3)),
    level('Two typos apart', 0.3, withinEdits(2, 6)),
    different,
  ],
  date: [
    same,
    level(
      'Day and month swapped',
      0.85,
      (sides) => sql`${sameSlice(sides, 1, 4)} AND ${sameSlice(sides, 5, 2, 7)} AND ${sameSlice(sides, 7, 2, 5)}`,
      'none',
    ),
    level('One typo apart', 0.65, withinEdits(1, 4)),
    level(
      'Two parts of three agree',
      0.4,
      (sides) =>
        sql`${sameSlice(sides, 1, 6)} OR ${sameSlice(sides, 5, 4)} OR ${sameSlice(sides, 1, 4)} AND ${sameSlice(sides, 7, 2)}`,
    ),
    level('Same year', 0.2, (sides) => sameSlice(sides, 1, 4)),
    different,
  ],
  number: [
    same,
    level('Within 0.1%', 0.8, atLeast(0.999)),
    level('Within 5%', 0.7, atLeast(0.95)),
    level('Within 20%', 0.5, atLeast(0.8)),
    level('Within 50%', 0.25, atLeast(0.5)),
    different,
  ],
};

/** `partner` is the comparison whose values sometimes change places with this one's. */
export type Compared = Readonly<{ kind: ComparisonKind; partner: number | undefined }>;

function testedLevels({ kind, partner }: Compared): readonly TestedLevel[] {
  const levels = levelsByKind[kind];
  if (partner === undefined) return levels;
  // One value must appear in the partner field, and the other must not contradict the swap.
  const swapped = ({ a, b, of }: Sides): Sql => {
    const fits = (value: Sql, side: string): Sql =>
      sql`coalesce(jaro_winkler_similarity(${value}, ${numbered(`${side}_value`, partner)}), 1) >= ${SWAPPED_SIMILARITY}`;
    return sql`CASE WHEN ${of('a', 'key')} = ${numbered('b_key', partner)} THEN ${fits(b, 'a')}
      WHEN ${of('b', 'key')} = ${numbered('a_key', partner)} THEN ${fits(a, 'b')} END`;
  };
  return levels.toSpliced(1, 0, level('Swapped with another attribute', 0.85, swapped, 'none'));
}

export function levelsOf(compared: Compared): Level[] {
  return testedLevels(compared).map(({ label, closeness, ladder }) => ({ label, closeness, ladder }));
}

function similarityOf(kind: ComparisonKind, { a, b, of }: Sides): Sql {
  if (kind === 'exact') return sql`0`;
  if (kind === 'number') {
    const [x, y] = [sql`CAST(${a} AS DOUBLE)`, sql`CAST(${b} AS DOUBLE)`];
    return sql`1 - abs(${x} - ${y}) / greatest(abs(${x}), abs(${y}), 1e-300)`;
  }
  if (kind !== 'words') return sql`jaro_winkler_similarity(${a}, ${b})`;
  // A feature's low byte is its weight. Whole numbers add up the same in any order.
  const shared = sql`list_filter(${of('a', 'features')}, lambda x: list_contains(${of('b', 'features')}, x))`;
  return sql`coalesce(list_sum(list_transform(${shared}, lambda x: (x & 255) * (x & 255))), 0) / (${of('a', 'norm')} * ${of('b', 'norm')})`;
}

/**
 * The columns that work out one comparison from two prepared records, whose columns start with `a_` and `b_`. Each
 * stage needs a query of its own, because the engine would repeat a column's work wherever the same query names it.
 */
export function comparisonStages(compared: Compared, index: number): readonly [Sql[], Sql[], Sql[]] {
  const of: Sides['of'] = (side, column) => numbered(`${side}_${column}`, index);
  const [sharesCode, conflicts] = [numbered('shares_code', index), numbered('conflicts', index)];
  const sides = {
    a: of('a', 'value'),
    b: of('b', 'value'),
    similarity: numbered('similarity', index),
    sharesCode,
    conflicts,
    of,
  };
  const near = sql`${sides.similarity} >= ${LOWEST_WITH_NUMBERS} AND ${sides.a} <> ${sides.b}`;
  const cases = testedLevels(compared).map(({ test }, place) => sql`WHEN ${test(sides)} THEN ${place}`);
  return [
    [
      sql`CASE WHEN ${sides.a} = ${sides.b} THEN 1 WHEN ${sides.a} <> ${sides.b} THEN ${similarityOf(compared.kind, sides)} END
        AS ${sides.similarity}`,
    ],
    compared.kind === 'words'
      ? [
          sql`CASE WHEN ${near} AND ${sharesRareCode(sides)} THEN NOT ${clash(sides)} ELSE false END AS ${sharesCode}`,
          sql`CASE WHEN ${near} AND len(${of('a', 'numbers')}) > 0 THEN ${conflict(sides)} ELSE false END AS ${conflicts}`,
        ]
      : [],
    [
      sql`CAST(CASE WHEN ${sides.a} IS NULL OR ${sides.b} IS NULL THEN ${MISSING} ${sqlList(cases, sql` `)} END AS TINYINT)
        AS ${numbered('level', index)}`,
    ],
  ];
}
