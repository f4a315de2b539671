import type { Watch } from '#shared/language/check/context.ts';
import { locate } from '#shared/language/check/frame.ts';
import { failedText } from '#shared/language/check/failures.ts';
import { columnsIn } from '#shared/language/plan.ts';
import { countOf, listNames } from '#shared/names.ts';
import { sql, type Sql } from '#shared/sql.ts';
import type { Finding } from '#shared/view.ts';
import { emitIn } from './emit/emit-value.ts';
import { fingerprintOf } from '#main/engine/fingerprint.ts';
import {
  cellName,
  cellOf,
  evaluate,
  idsOf,
  merge,
  selectFrom,
  unionAll,
  type Part,
  type Use,
} from '#main/engine/part.ts';
import type { Reader } from './checked-source.ts';
import type { CheckedView } from './checked-view.ts';

const MAX_EXAMPLE_LENGTH = 60;

type WatchOf<Kind extends Watch['kind']> = Extract<Watch, { kind: Kind }>;

/** Fingerprints of the checks that found nothing: in the last run, so that they can be skipped, and in this one. */
type PassedChecks = Readonly<{ before: ReadonlySet<string>; now: Set<string> }>;

type Checker = Pick<Reader, 'engine' | 'signal'> & Readonly<{ passed: PassedChecks; use: Use }>;

function hasPassed({ before, now }: PassedChecks, query: Sql): boolean {
  const fingerprint = fingerprintOf(query);
  if (before.has(fingerprint)) now.add(fingerprint);
  return now.has(fingerprint);
}

/** What the script turns into null or drops without a word. It may scan every row. */
export async function findingsOf(
  checked: CheckedView,
  { engine, signal }: Reader,
  passed?: PassedChecks,
): Promise<Finding[]> {
  const reader: Checker = {
    engine,
    signal,
    passed: passed ?? { before: new Set(), now: new Set() },
    use: passed ? 'incremental' : 'unordered',
  };
  const findings = [...checked.context.findings];
  const emptied = new Set<number>();
  const lookInto = (watch: Watch): Promise<Finding[]> => {
    switch (watch.kind) {
      case 'conversions':
        return failedConversions(watch, checked, reader);
      case 'filter':
        return emptiedInputs(watch, emptied, checked, reader);
      case 'merged-values':
        return mergedValues(watch, checked, reader);
      case 'property-join':
        return missingProperties(watch, checked);
    }
  };
  for (const watch of checked.gate.visibleWatches(checked.context.watches)) {
    const found = await lookInto(watch);
    findings.push(...found.map((finding) => locate(watch.frame, finding)));
  }
  return findings.sort((a, b) => (a.span?.from ?? 0) - (b.span?.from ?? 0));
}

async function failedConversions(
  { relation, conversions }: WatchOf<'conversions'>,
  checked: CheckedView,
  { engine, signal, passed, use }: Checker,
): Promise<Finding[]> {
  const failures = conversions.map(failedText);
  const summariesOf = (part: Part): Sql[] =>
    failures.map((failure, index) => {
      const failed = emitIn(part, failure).sql;
      const [count, least, most] =
        failure.type.kind === 'array'
          ? [sql`coalesce(sum(list_count(${failed})), 0)`, sql`list_min(${failed})`, sql`list_max(${failed})`]
          : [sql`count(${failed})`, failed, failed];
      return sql`[CAST(${count} AS VARCHAR), left(min(${least}), ${MAX_EXAMPLE_LENGTH}), left(max(${most}), ${MAX_EXAMPLE_LENGTH})] AS ${cellName(index)}`;
    });
  const parts = await checked.emit(failures.flatMap(columnsIn), use, relation);
  const queries = parts
    .map((part) => evaluate(part, idsOf(failures.flatMap(columnsIn))))
    .map((part) => selectFrom(part, summariesOf(part)))
    .filter((query) => !hasPassed(passed, query));
  if (queries.length === 0) return [];
  const numbered = queries.map((query, index) => sql`SELECT *, ${index} AS part FROM (${query})`);
  const summaries = sql`SELECT * EXCLUDE (part) FROM (${unionAll(numbered)}) ORDER BY part`;
  const rows = (await engine.rows(summaries, { signal })) as [count: string, ...examples: string[]][][];
  queries.forEach((query, index) => {
    if (rows[index]?.every(([count]) => count === '0')) passed.now.add(fingerprintOf(query));
  });
  return conversions.flatMap(({ name, span }, index) => {
    const found = rows.flatMap((row) => row.slice(index, index + 1)).filter(([count]) => count !== '0');
    const count = found.reduce((sum, [one]) => sum + Number(one), 0);
    const sorted = found.flatMap(([, ...some]) => some).toSorted();
    const examples = [...sorted.slice(0, 1), ...sorted.slice(-1)];
    if (count === 0) return [];
    const values = countOf(count, 'value');
    return [
      {
        span,
        message: `${name} gave null for ${values} that it could not convert, such as ${listNames([...new Set(examples)])}.`,
      },
    ];
  });
}

async function mergedValues(
  { relation, place, count, columns, span }: WatchOf<'merged-values'>,
  checked: CheckedView,
  { engine, signal }: Checker,
): Promise<Finding[]> {
  const part = merge(await checked.emit([place, count], 'unordered', relation));
  const query = selectFrom(part, [cellName(place.id), sql`sum(${cellName(count.id)} - 1)`]);
  const merged = (await engine.rows(sql`${query} GROUP BY 1 ORDER BY 1`, { signal })).flatMap(([index, repeats]) => {
    const column = columns[Number(index)];
    return column && checked.gate.isVisible(column) ? { name: column.name, repeats: Number(repeats) } : [];
  });
  if (merged.length === 0) return [];
  const total = countOf(
    merged.reduce((sum, { repeats }) => sum + repeats, 0),
    'repeat',
  );
  const message = `Equal values of ${listNames(merged.map(({ name }) => name))} were merged, which left out ${total}. To add them up or keep them all, use GROUP or PIVOT … FOR.`;
  return [{ span, message }];
}

function inputNames(parts: readonly Part[], { context }: CheckedView): string[] {
  return [...new Set(parts.flatMap((part) => context.datasets.get(part.dataset ?? -1)?.name ?? []))];
}

async function missingProperties(
  { relation, matched, key, span }: WatchOf<'property-join'>,
  checked: CheckedView,
): Promise<Finding[]> {
  const parts = await checked.emit([matched], 'ordered', relation);
  const names = inputNames(
    parts.filter((part) => cellOf(part, matched.id).known === null),
    checked,
  );
  if (names.length === 0) return [];
  const outcome = relation.op === 'join' && relation.kind === 'inner' ? 'are dropped' : 'get nulls';
  const property = key === null ? 'No property' : `No "${key}" property`;
  return [{ span, message: `${property} is joined for ${listNames(names)}, so the rows from there ${outcome}.` }];
}

async function emptiedInputs(
  { relation, span }: WatchOf<'filter'>,
  reported: Set<number>,
  checked: CheckedView,
  { engine, signal, passed }: Checker,
): Promise<Finding[]> {
  const parts = (await checked.emit([], 'ordered', relation)).filter((part) => part.extent > 0);
  const surviving = new Set<number | null>([null, ...reported]);
  for (const part of parts) {
    if (surviving.has(part.dataset)) continue;
    const query = sql`${selectFrom(part, [])} LIMIT 1`;
    if ((part.rowCount ?? (hasPassed(passed, query) ? 1 : (await engine.rows(query, { signal })).length)) === 0)
      continue;
    surviving.add(part.dataset);
    passed.now.add(fingerprintOf(query));
  }
  const emptied = parts.filter((part) => !surviving.has(part.dataset));
  for (const { dataset } of emptied) reported.add(dataset ?? -1);
  return emptied.length === 0
    ? []
    : [{ span, message: `No row of ${listNames(inputNames(emptied, checked))} is left after this FILTER.` }];
}
