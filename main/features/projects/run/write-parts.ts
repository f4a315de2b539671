import { join } from 'node:path';
import pLimit from 'p-limit';
import { fingerprintOf } from '#main/engine/fingerprint.ts';
import { totalExtent, type Part } from '#main/engine/part.ts';
import { PIECES_AT_ONCE } from '#main/engine/files/pieces.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { liveSegments } from '#main/store/tables/segments.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import type { Project } from '#main/store/catalog/projects.ts';
import type { SegmentPlan } from './output-segment.ts';
import { loadBasis } from './run-basis.ts';
import { isUnifiedCurrent } from './staleness.ts';

type Stored = Readonly<{ rowCount: number } & ({ path: string } | { file: string })>;

export type WrittenPart = SegmentPlan & Stored & Readonly<{ input: number | null }>;

/** What the last run worked out, by the fingerprints of its queries. */
export type EarlierWork = Readonly<{ segments: ReadonlyMap<string, Stored>; allClear: ReadonlySet<string> }>;

/** Running a project that is up to date computes everything again, which also replaces a damaged segment. */
export function earlierWork(catalog: Catalog, project: Project): EarlierWork {
  const output = project.outputId === null ? undefined : findDataset(catalog, project.outputId);
  if (output === undefined || isUnifiedCurrent(catalog, project)) return { segments: new Map(), allClear: new Set() };
  const segments = liveSegments(catalog, output.id, output.writeIndex);
  return {
    segments: new Map(segments.map(({ layout, file, rowCount }) => [layout.madeBy ?? '', { file, rowCount }])),
    allClear: new Set(loadBasis(catalog, project.id)?.allClear),
  };
}

/** Stores each part as a segment, unless the last run has. */
export async function writeParts(
  parts: readonly Part[],
  planOf: (part: Part) => SegmentPlan,
  { folder, earlier }: Readonly<{ folder: string; earlier: EarlierWork }>,
  reader: Reader,
  job: RunningJob,
): Promise<WrittenPart[]> {
  const controller = new AbortController();
  const signal = AbortSignal.any([reader.signal, controller.signal]);
  const total = Math.max(1, totalExtent(parts));
  const done = parts.map(() => 0);
  // Parts may share a segment, which is then checked once.
  const inTurn = pLimit(1);
  const write = async (part: Part, index: number): Promise<WrittenPart> => {
    signal.throwIfAborted();
    const onProgress = (fraction: number): void => {
      done[index] = fraction * part.extent;
      job.report({ stage: 'Writing rows', fraction: done.reduce((sum, rows) => sum + rows, 0) / total });
    };
    const plan = planOf(part);
    const path = join(folder, `${index}.parquet`);
    const kept = earlier.segments.get(fingerprintOf(plan.query));
    if (kept === undefined) await inTurn(() => reader.workspace.segmentChecks.refuseDamage([plan.query], signal));
    const stored = kept ?? {
      path,
      rowCount: await writeParquet(reader.engine, plan.query, path, { signal, onProgress, columns: plan.fieldCount }),
    };
    onProgress(1);
    return { ...plan, ...stored, input: part.dataset };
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
