import { isNested } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { ComparisonKind, MatchModel } from '#shared/features/matching.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { amount, cleanValue, dateDigits, isPhone, rawText } from './clean-values.ts';
import { HEADINGS, isPublicCode, readHeading } from './headings.ts';
import type { MatchAttribute, MatchTask } from '../task.ts';
import { sampled, type StepRunner } from '../step-runner.ts';

/** An attribute that is compared. */
export type Field = Readonly<{
  name: string;
  text: Sql;
  kind: ComparisonKind;
  automatic: boolean;
  phones: boolean;
  /** The mean number of words in a value. */
  words: number;
  /** Text that may name the thing: not an address, an email address or a description. */
  isName: boolean;
  /** A public code, such as an ISBN, that no two records share. Each record that has one is a thing of its own. */
  isKey: boolean;
}>;

/** The fields come names first and details last, and otherwise by worth, so that the order of the columns decides nothing. */
export type Choice = Readonly<{ fields: readonly Field[]; leftOut: MatchModel['leftOut'] }>;

const MAX_AUTOMATIC_FIELDS = 16;
const MAX_NAME_WORDS = 25;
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
  numbered: share(sql`regexp_matches(text, '^\\W*\\d|^\\pL{0,3}\\W?\\d')`),
  withWords: share(sql`regexp_matches(text, '(^|\\s)\\pL{4,}($|[\\s,.])')`),
  emails: share(sql`regexp_matches(text, '^\\S+@\\S+$')`),
};
type Profile = Readonly<Record<keyof typeof measures, number>>;

function share(condition: Sql): Sql {
  return sql`count_if(${condition}) / count(*)`;
}

function textOf({ column, type }: MatchAttribute): Sql {
  return rawText(sqlName(column), type);
}

/** Decides how to compare each attribute from its values alone. */
export async function chooseComparisons(shop: StepRunner, task: MatchTask, recordCount: number): Promise<Choice> {
  const asked = new Map(task.settings.comparisons.map(({ attribute, kind }) => [attribute, kind]));
  const blockedOn = new Set(task.settings.blocking?.flat().map(({ attribute }) => attribute));
  const reasons = new Map<string, string>();
  const attributes = task.attributes.filter(({ name }) => asked.get(name) !== 'ignored');
  const profiles = await profile(shop, task.records, attributes, recordCount);
  const isAutomatic = ({ name }: MatchAttribute): boolean => !asked.has(name) && !blockedOn.has(name);
  const automatic = attributes.filter(isAutomatic);
  const codes = automatic.filter((attribute) => isPublicCode(attribute.name) && mayBeKey(profiles.get(attribute)));
  const keys = await findUnique(shop, task.records, codes);
  const suspects = automatic.filter((attribute) => !keys.has(attribute) && mayIdentifyRows(profiles.get(attribute)));
  const identifiers = await findIdentifiers(shop, task.records, suspects);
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
  const ranked = usable.sort((a, b) => worth(b) - worth(a) || (a.name < b.name ? -1 : 1));
  for (const { name } of ranked.filter(isAutomatic).slice(MAX_AUTOMATIC_FIELDS)) {
    reasons.set(
      name,
      `Only the ${MAX_AUTOMATIC_FIELDS} most informative attributes are compared unless you choose more.`,
    );
  }
  const rank = ({ name }: MatchAttribute): number => HEADINGS.indexOf(readHeading(name));
  const fields = ranked
    .toSorted((a, b) => rank(a) - rank(b))
    .filter(({ name }) => !reasons.has(name))
    .map((attribute): Field => {
      const found = profiles.get(attribute);
      const kind = asked.get(attribute.name) as ComparisonKind | undefined;
      return {
        name: attribute.name,
        text: textOf(attribute),
        kind: kind ?? (found && !keys.has(attribute) ? kindOf(attribute, found) : 'exact'),
        automatic: kind === undefined,
        phones: found !== undefined && found.phones >= MOST && found.longNumbers >= 0.3,
        words: found?.words ?? 1,
        isName: found !== undefined && found.numbered < 0.5 && found.emails < 0.5 && found.words <= MAX_NAME_WORDS,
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
  shop: StepRunner,
  records: Sql,
  attributes: readonly MatchAttribute[],
  recordCount: number,
): Promise<Map<MatchAttribute, Profile>> {
  if (attributes.length === 0) return new Map();
  const wanted = Math.max(MIN_PROFILED_ROWS, Math.min(PROFILED_ROWS, PROFILED_CELLS / attributes.length));
  const rows = await shop.numbers(sql`SELECT place, ${sqlList(Object.values(measures))} FROM (
      SELECT unnest(range(${attributes.length})) AS place, unnest([${sqlList(attributes.map(textOf))}]) AS text
      FROM (${records}) WHERE ${sampled(sql`row`, wanted / recordCount)})
    WHERE text IS NOT NULL GROUP BY place`);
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
async function findUnique(
  shop: StepRunner,
  records: Sql,
  suspects: readonly MatchAttribute[],
): Promise<Set<MatchAttribute>> {
  if (suspects.length === 0) return new Set();
  const codes = suspects.map((attribute) => cleanValue(textOf(attribute), 'code', false));
  const repeats = codes.map((code) => sql`count(${code}) - count(DISTINCT hash(${code})) FILTER (${code} IS NOT NULL)`);
  const [counts] = await shop.numbers(sql`SELECT ${sqlList(repeats)} FROM (${records})`);
  return new Set(suspects.filter((_, place) => counts![place] === 0));
}

/** Those attributes in which no value repeats, or that count the rows of each source, perhaps after a prefix. */
async function findIdentifiers(
  shop: StepRunner,
  records: Sql,
  suspects: readonly MatchAttribute[],
): Promise<Set<MatchAttribute>> {
  if (suspects.length === 0) return new Set();
  const rows = await shop.numbers(sql`WITH cells AS NOT MATERIALIZED (
      FROM (SELECT source, unnest(range(${suspects.length})) AS place, unnest([${sqlList(suspects.map(textOf))}]) AS text
        FROM (${records})) WHERE text IS NOT NULL),
    numbered AS (SELECT *, TRY_CAST(regexp_extract(text, '^\\D*(\\d{1,15})$', 1) AS BIGINT) AS number FROM cells),
    sources AS (
      SELECT place, count(DISTINCT hash(text)) = count(*) AND count(number) = count(*)
        AND max(number) - min(number) < 1.5 * count(*) AS counts
      FROM numbered GROUP BY place, source)
    SELECT place FROM cells GROUP BY place HAVING count(DISTINCT hash(text)) = count(*)
    UNION SELECT place FROM sources GROUP BY place HAVING bool_and(counts)`);
  return new Set(rows.map(([place]) => suspects[place!]!));
}
