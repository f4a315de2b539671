import type { Watch } from '#shared/language/check/context.ts';
import { locate } from '#shared/language/check/frame.ts';
import { failedText } from '#shared/language/check/failures.ts';
import { columnsIn } from '#shared/language/plan.ts';
import { countOf, listNames } from '#shared/names.ts';
import { sql } from '#shared/sql.ts';
import type { Finding } from '#shared/view.ts';
import { emitIn } from '#main/engine/emit-value.ts';
import { cellOf, merge, selectFrom, type Part } from '#main/engine/part.ts';
import type { Reader } from './checked-source.ts';
import type { Pipeline } from './pipeline.ts';

const MAX_EXAMPLE_LENGTH = 60;

type WatchOf<Kind extends Watch['kind']> = Extract<Watch, { kind: Kind }>;

/** What the script turns into null or drops without a word. It may scan every row. */
export async function findingsOf(pipeline: Pipeline, reader: Reader): Promise<Finding[]> {
  const findings = [...pipeline.context.findings];
  const emptied = new Set<number>();
  for (const watch of pipeline.gate.visibleWatches(pipeline.context.watches)) {
    const found = await (watch.kind === 'conversions'
      ? failedConversions(watch, pipeline, reader)
      : watch.kind === 'filter'
        ? emptiedInputs(watch, emptied, pipeline, reader)
        : missingProperties(watch, pipeline));
    findings.push(...found.map((finding) => locate(watch.frame, finding)));
  }
  return findings.sort((a, b) => (a.span?.from ?? 0) - (b.span?.from ?? 0));
}

async function failedConversions(
  { relation, conversions }: WatchOf<'conversions'>,
  pipeline: Pipeline,
  { engine, signal }: Reader,
): Promise<Finding[]> {
  const failures = conversions.map(failedText);
  const part = merge(await pipeline.emit(failures.flatMap(columnsIn), 'unordered', relation));
  const summaries = failures.map((failure) => {
    const failed = emitIn(part, failure).sql;
    const [count, least, most] =
      failure.type.kind === 'array'
        ? [sql`coalesce(sum(list_count(${failed})), 0)`, sql`list_min(${failed})`, sql`list_max(${failed})`]
        : [sql`count(${failed})`, failed, failed];
    return sql`[CAST(${count} AS VARCHAR), left(min(${least}), ${MAX_EXAMPLE_LENGTH}), left(max(${most}), ${MAX_EXAMPLE_LENGTH})]`;
  });
  const [row = []] = await engine.rows(selectFrom(part, summaries), { signal });
  return conversions.flatMap(({ name, span }, index) => {
    const [count, ...examples] = row[index] as string[];
    if (Number(count) === 0) return [];
    const values = countOf(Number(count), 'value');
    return [
      {
        span,
        message: `${name} gave null for ${values} that it could not convert, such as ${listNames([...new Set(examples)])}.`,
      },
    ];
  });
}

function inputNames(parts: readonly Part[], { context }: Pipeline): string[] {
  return [...new Set(parts.flatMap((part) => context.datasets.get(part.dataset ?? -1)?.name ?? []))];
}

async function missingProperties(
  { relation, matched, key, span }: WatchOf<'property-join'>,
  pipeline: Pipeline,
): Promise<Finding[]> {
  const parts = await pipeline.emit([matched], 'ordered', relation);
  const names = inputNames(
    parts.filter((part) => cellOf(part, matched.id).known === null),
    pipeline,
  );
  if (names.length === 0) return [];
  const outcome = relation.op === 'join' && relation.kind === 'inner' ? 'are dropped' : 'get nulls';
  const property = key === null ? 'No property' : `No "${key}" property`;
  return [{ span, message: `${property} is joined for ${listNames(names)}, so the rows from there ${outcome}.` }];
}

async function emptiedInputs(
  { relation, span }: WatchOf<'filter'>,
  reported: Set<number>,
  pipeline: Pipeline,
  { engine, signal }: Reader,
): Promise<Finding[]> {
  const parts = (await pipeline.emit([], 'ordered', relation)).filter((part) => part.extent > 0);
  const surviving = new Set<number | null>([null, ...reported]);
  for (const part of parts) {
    if (surviving.has(part.dataset)) continue;
    if ((part.rowCount ?? (await engine.rows(sql`${selectFrom(part, [])} LIMIT 1`, { signal })).length) > 0)
      surviving.add(part.dataset);
  }
  const emptied = parts.filter((part) => !surviving.has(part.dataset));
  for (const { dataset } of emptied) reported.add(dataset ?? -1);
  return emptied.length === 0
    ? []
    : [{ span, message: `No row of ${listNames(inputNames(emptied, pipeline))} is left after this FILTER.` }];
}
