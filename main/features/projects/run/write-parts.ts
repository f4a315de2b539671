import pLimit from 'p-limit';
import type { Transaction } from '#main/commit/transaction.ts';
import { fingerprintOf } from '#main/engine/fingerprint.ts';
import { totalExtent, type Part } from '#main/engine/part.ts';
import { PIECES_AT_ONCE } from '#main/engine/files/pieces.ts';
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

/** What the last run worked out, by the fingerprints of its queries. */
export type EarlierWork = Readonly<{ segments: ReadonlyMap<string, Stored>; allClear: ReadonlySet<string> }>;

/** Running a project that is up to date computes everything again, which also replaces a damaged segment. */
export function earlierWork(reader: TableReader, catalog: Catalog, project: Project): EarlierWork {
  const output = project.outputId === null ? undefined : findDataset(catalog, project.outputId);
  if (output === undefined || isUnifiedCurrent(catalog, project)) return { segments: new Map(), allClear: new Set() };
  const { segments } = tableState(reader, catalog, output);
  return {
    segments: new Map(segments.map(({ layout, file, rowCount }) => [layout.madeBy ?? '', { file, rowCount }])),
    allClear: new Set(loadBasis(catalog, project.id)?.allClear),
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
  const controller = new AbortController();
  const signal = AbortSignal.any([reader.signal, controller.signal]);
  const total = Math.max(1, totalExtent(parts));
  const done = parts.map(() => 0);
  const write = async (part: Part, index: number): Promise<OutputPart> => {
    signal.throwIfAborted();
    const onProgress = (fraction: number): void => {
      done[index] = fraction * part.extent;
      job.report({ stage: 'Writing rows', fraction: done.reduce((sum, rows) => sum + rows, 0) / total });
    };
    const plan = planOf(part);
    const [path, madeBy] = [reader.newPath(), fingerprintOf(plan.query)];
    const stored = earlier.segments.get(madeBy) ?? {
      path,
      rowCount: await writeParquet(reader.engine, plan.query, path, { signal, onProgress, columns: plan.fieldCount }),
    };
    onProgress(1);
    return {
      ...stored,
      values: plan.values,
      source: plan.source,
      layout: { input: part.dataset ?? undefined, madeBy },
    };
  };
  const limit = pLimit(PIECES_AT_ONCE);
  const writing = parts.map((part, index) => limit(write, part, index));
  try {
    return await Promise.all(writing);
  } finally {
    controller.abort();
    await Promise.allSettled(writing);
  }
}
