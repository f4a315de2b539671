import { isNested } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { ComparisonKind, MatchModel } from '#shared/features/matching.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { parseName } from '#main/features/attribute-names/compare-names.ts';
import { amount, cleanValue, dateDigits, isPhone, rawText } from './clean-values.ts';
import type { MatchAttribute, MatchTask } from '../task.ts';
import type { Field } from '../compare/records.ts';

/** `value` cleans the attribute's text for its comparison. */
export type ChosenField = Field & Readonly<{ name: string; text: Sql; value: (text: Sql) => Sql; automatic: boolean }>;

/** The fields come in an order that their values decide, the most informative first, so that no other order matters. */
export type Choice = Readonly<{ fields: readonly ChosenField[]; leftOut: MatchModel['leftOut'] }>;

/** By its values alone, a table of postal codes and their towns is just like one of accounts and their customers. */
const PUBLIC_CODES = new Set('postal fips iso iata icao isbn issn doi ean upc gtin isin iban vin'.split(' '));
const MAX_AUTOMATIC_FIELDS = 16;
const PROFILED_ROWS = 3000;
const PROFILED_CELLS = 100_000;
const MIN_PROFILED_ROWS = 100;
/** The share of values that must have a form for the attribute to count as having it. */
const MOST = 0.8;
/** With fewer values than this, it is no surprise that they all differ. */
const MIN_IDENTIFIERS = 3;
/** With fewer values than this, the few duplicates may each have a slip in their code. */
const MIN_KEYS = 50;
/** Codes of very different lengths may be one code written in several ways. */
const MAX_KEY_LENGTH_SPREAD = 1;

const measures = {
  filled: sql`count(*)`,
  distinct: sql`count(DISTINCT text)`,
  length: sql`avg(length(text))`,
  lengthSpread: sql`stddev_pop(length(text))`,
  words: sql`avg(len(regexp_extract_all(text, '\\S+')))`,
  dates: share(sql`${dateDigits(sql`text`)} IS NOT NULL`),
  times: share(sql`regexp_matches(text, '\\d:\\d\\d')`),
  amounts: share(sql`${amount(sql`text`)} IS NOT NULL`),
  fractions: share(sql`regexp_matches(text, '^[^.]*\\d[.,]\\d+\\D*$|\\p{Sc}')`),
  phones: share(isPhone(sql`text`)),
  longNumbers: share(sql`regexp_matches(text, '^(\\D*\\d){10}')`),
  withDigits: share(sql`regexp_matches(text, '\\d')`),
  fingerprint: sql`bit_xor(hash(row, text)) >> 12`,
  withWords: share(sql`regexp_matches(text, '(^|\\s)\\pL{4,}($|[\\s,.])')`),
  emails: share(sql`regexp_matches(text, '^\\S+@\\S+$')`),
};
type Profile = Readonly<Record<keyof typeof measures, number>>;

function share(condition: Sql): Sql {
  return sql`count_if(${condition}) / count(*)`;
}

/** A small result, in which null counts as 0. */
async function numbers({ engine, signal }: MatchTask, query: Sql): Promise<number[][]> {
  return (await engine.rows(query, { signal })).map((row) => row.map(Number));
}

function textOf({ column, type }: MatchAttribute): Sql {
  return rawText(sqlName(column), type);
}

/** Decides how to compare each attribute from its values alone. */
export async function chooseComparisons(task: MatchTask, recordCount: number): Promise<Choice> {
  const asked = new Map(task.settings.comparisons.map(({ attribute, kind }) => [attribute, kind]));
  const blockedOn = new Set(task.settings.blocking?.flat().map(({ attribute }) => attribute));
  const reasons = new Map<string, string>();
  const attributes = task.attributes.filter(({ name }) => asked.get(name) !== 'ignored');
  const profiles = await profile(task, attributes, recordCount);
  const isAutomatic = ({ name }: MatchAttribute): boolean => !asked.has(name) && !blockedOn.has(name);
  const automatic = attributes.filter(isAutomatic);
  const codes = automatic.filter(
    (attribute) =>
      parseName(attribute.name).words.some((word) => PUBLIC_CODES.has(word)) && mayBeKey(profiles.get(attribute)),
  );
  const keys = await findUnique(task, codes);
  const suspects = automatic.filter((attribute) => !keys.has(attribute) && mayIdentifyRows(profiles.get(attribute)));
  const identifiers = await findIdentifiers(task, suspects);
  const usable = attributes.filter((attribute) => {
    const found = profiles.get(attribute);
    if (!isAutomatic(attribute)) return true;
    if (found === undefined) reasons.set(attribute.name, 'It is empty, or nearly so.');
    else if (identifiers.has(attribute))
      reasons.set(attribute.name, 'It looks like an ID of the row, not of the thing.');
    return !reasons.has(attribute.name);
  });
  const worth = (attribute: MatchAttribute): number => {
    const { filled = 0, distinct = 1 } = profiles.get(attribute) ?? {};
    return filled * Math.log2(distinct);
  };
  const fingerprint = (attribute: MatchAttribute): number => profiles.get(attribute)?.fingerprint ?? 0;
  const ranked = usable.sort((a, b) => worth(b) - worth(a) || fingerprint(a) - fingerprint(b));
  for (const { name } of ranked.filter(isAutomatic).slice(MAX_AUTOMATIC_FIELDS)) {
    reasons.set(
      name,
      `Only the ${MAX_AUTOMATIC_FIELDS} most informative attributes are compared unless you choose more.`,
    );
  }
  const fields = ranked
    .filter(({ name }) => !reasons.has(name))
    .map((attribute): ChosenField => {
      const found = profiles.get(attribute);
      const chosen = asked.get(attribute.name) as ComparisonKind | undefined;
      const kind = chosen ?? (found && !keys.has(attribute) ? kindOf(attribute, found) : 'exact');
      const phones = found !== undefined && found.phones >= MOST && found.longNumbers >= 0.3;
      return {
        name: attribute.name,
        text: textOf(attribute),
        value: (text) => cleanValue(text, kind, phones),
        kind,
        automatic: chosen === undefined,
        words: found?.words ?? 1,
        isKey: keys.has(attribute),
      };
    });
  if (fields.length === 0) {
    throw new UserError('refused', 'No attribute can be compared: each is ignored, empty or an ID of the row.', {
      hint: 'Mastering needs at least one attribute that describes the thing, such as a name or a title.',
    });
  }
  const leftOut = task.attributes
    .filter(({ name }) => !fields.some((field) => field.name === name))
    .map(({ name }) => ({ attribute: name, reason: reasons.get(name) ?? 'It is set to be ignored.' }));
  return { fields, leftOut };
}

async function profile(
  task: MatchTask,
  attributes: readonly MatchAttribute[],
  recordCount: number,
): Promise<Map<MatchAttribute, Profile>> {
  if (attributes.length === 0) return new Map();
  const wanted = Math.max(MIN_PROFILED_ROWS, Math.min(PROFILED_ROWS, PROFILED_CELLS / attributes.length));
  const rows = await numbers(
    task,
    sql`SELECT place, ${sqlList(Object.values(measures))} FROM (
      SELECT row, unnest(range(${attributes.length})) AS place, unnest([${sqlList(attributes.map(textOf))}]) AS text
      FROM (${task.records}) WHERE hash(row) % ${recordCount} < ${Math.ceil(wanted)})
    WHERE text IS NOT NULL GROUP BY place`,
  );
  return new Map(
    rows.map(([place, ...values]) => [
      attributes[place!]!,
      Object.fromEntries(Object.keys(measures).map((name, index) => [name, values[index]])) as Profile,
    ]),
  );
}

function kindOf({ type }: MatchAttribute, found: Profile): ComparisonKind {
  const repeats = found.filled / found.distinct;
  if (isNested(type)) return 'words';
  if (type.kind === 'boolean' || type.kind === 'time') return 'exact';
  if (found.dates >= MOST) return 'date';
  if (found.phones >= MOST && found.fractions < MOST) return 'code';
  if (found.amounts >= MOST && found.fractions >= 0.3) return 'number';
  if (found.amounts >= MOST) return repeats >= 20 && found.distinct <= 120 ? 'exact' : 'code';
  if (found.emails >= MOST) return 'spelling';
  if (found.withDigits >= 0.6 && found.withWords < 0.3 && found.length <= 40 && found.words < 2.5) return 'code';
  if (found.words >= 1.8 || found.length > 30) return 'words';
  return found.length <= 3 && repeats >= 5 ? 'exact' : 'spelling';
}

function mayIdentifyRows(found: Profile | undefined): boolean {
  if (found === undefined || found.filled < MIN_IDENTIFIERS || found.emails >= MOST) return false;
  // Phone numbers and dates describe the entity, even if all differ. A timestamp describes the row.
  if (found.dates >= MOST) return found.times >= MOST;
  if (found.phones >= MOST && found.amounts < MOST) return false;
  const isMeasured = found.amounts >= MOST && found.fractions >= 0.3;
  return found.words < 1.2 && !isMeasured && (found.withDigits >= 0.5 || found.length > 20);
}

function mayBeKey(found: Profile | undefined): boolean {
  return found !== undefined && found.filled >= MIN_KEYS && found.lengthSpread <= MAX_KEY_LENGTH_SPREAD;
}

/** Those attributes in which no value repeats, whatever its case and punctuation. */
async function findUnique(task: MatchTask, suspects: readonly MatchAttribute[]): Promise<Set<MatchAttribute>> {
  if (suspects.length === 0) return new Set();
  const codes = suspects.map((attribute) => cleanValue(textOf(attribute), 'code', false));
  const repeats = codes.map((code) => sql`count(${code}) - count(DISTINCT hash(${code})) FILTER (${code} IS NOT NULL)`);
  const [counts] = await numbers(task, sql`SELECT ${sqlList(repeats)} FROM (${task.records})`);
  return new Set(suspects.filter((_, place) => counts![place] === 0));
}

/** Those attributes in which no value repeats, or that count the rows of each source, perhaps after a prefix. */
async function findIdentifiers(task: MatchTask, suspects: readonly MatchAttribute[]): Promise<Set<MatchAttribute>> {
  if (suspects.length === 0) return new Set();
  const rows = await numbers(
    task,
    sql`WITH cells AS NOT MATERIALIZED (
      FROM (SELECT source, unnest(range(${suspects.length})) AS place, unnest([${sqlList(suspects.map(textOf))}]) AS text
        FROM (${task.records})) WHERE text IS NOT NULL),
    numbered AS (SELECT *, TRY_CAST(regexp_extract(text, '^\\D*(\\d{1,15})$', 1) AS BIGINT) AS number FROM cells),
    sources AS (
      SELECT place, count(DISTINCT hash(text)) = count(*) AND count(number) = count(*)
        AND max(number) - min(number) < 1.5 * count(*) AS counts
      FROM numbered GROUP BY place, source)
    SELECT place FROM cells GROUP BY place HAVING count(DISTINCT hash(text)) = count(*)
    UNION SELECT place FROM sources GROUP BY place HAVING bool_and(counts)`,
  );
  return new Set(rows.map(([place]) => suspects[place!]!));
}
