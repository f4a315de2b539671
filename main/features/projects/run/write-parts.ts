import type { Transaction } from '#main/commit/transaction.ts';
import { fingerprintOf } from '#main/engine/fingerprint.ts';
import type { Part } from '#main/engine/part.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { inTurn } from '#main/engine/in-turn.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { OutputPart } from '#main/features/stages/write-output.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import type { Project } from '#main/store/catalog/projects.ts';
import { tableState, type TableReader } from '#main/store/tables/table-state.ts';
import type { SegmentPlan } from './output-segment.ts';
import { loadBasis } from './run-basis.ts';
import { isUnifiedCurrent } from './staleness.ts';

type Stored = Readonly<{ rowCount: number } & ({ path: string } | { file: string })>;

/** The results of the last run that can be reused, keyed by the fingerprints of their queries. */
export type EarlierWork = Readonly<{ segments: ReadonlyMap<string, Stored>; passedChecks: ReadonlySet<string> }>;

/** Running a project that is up to date computes everything again, which also replaces a damaged segment. */
export function earlierWork(reader: TableReader, catalog: Catalog, project: Project): EarlierWork {
  const output = project.outputId === null ? undefined : findDataset(catalog, project.outputId);
  if (output === undefined || isUnifiedCurrent(catalog, project))
    return { segments: new Map(), passedChecks: new Set() };
  const { segments } = tableState(reader, catalog, output);
  return {
    segments: new Map(segments.map(({ layout, file, rowCount }) => [layout.madeBy ?? '', { file, rowCount }])),
    passedChecks: new Set(loadBasis(catalog, project.id)?.passedChecks),
  };
}

/** Stores each part as a segment, unless the last run has. */
export async function writeParts(
  parts: readonly Part[],
  planOf: (part: Part) => SegmentPlan,
  earlier: EarlierWork,
  reader: Transaction,
  job: RunningJob,
): Promise<OutputPart[]> {
  const write = async (part: Part, _: number, options: QueryOptions): Promise<OutputPart> => {
    const plan = planOf(part);
    const [path, madeBy] = [reader.newPath(), fingerprintOf(plan.query)];
    const stored = earlier.segments.get(madeBy) ?? {
      path,
      rowCount: await writeParquet(reader.engine, plan.query, path, { ...options, columns: plan.fieldCount }),
    };
    return {
      ...stored,
      values: plan.values,
      source: plan.source,
      layout: { input: part.dataset ?? undefined, madeBy },
    };
  };
  const onProgress = (fraction: number): void => job.report({ stage: 'Writing rows', fraction });
  const written: OutputPart[] = [];
  for await (const part of inTurn(parts, write, { signal: reader.signal, onProgress }, ({ extent }) => extent))
    written.push(part);
  return written;
}
