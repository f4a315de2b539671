import { existsSync } from 'node:fs';
import type { RecoveryPlan } from '#shared/features/backup.ts';
import { countOf } from '#shared/names.ts';
import { auditEvents } from '#main/privacy/audit-log.ts';
import { datasetNames } from '#main/store/catalog/datasets.ts';
import { timeOfSave } from '#main/store/catalog/seal.ts';
import { segmentFiles } from '#main/store/workspace/segment-files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

const NO_WRITE = new Set(['export', 'backup']);
const MAX_LISTED_WRITES = 50;

/** Every save renews the copy, so it is behind only after a full disk, a power cut or a copy of part of the folder. */
export async function describeCopy(workspace: Workspace, copy: Buffer): Promise<NonNullable<RecoveryPlan['copy']>> {
  const savedAt = timeOfSave(copy);
  const { datasets, segments } = await workspace.readOther(copy, (catalog) => ({
    datasets: datasetNames(catalog).length,
    segments: segmentFiles(catalog),
  }));
  const later = (await workspace.saveLog.entries()).filter(({ at }) => at > savedAt);
  const failed = new Set(later.flatMap(({ at, hasFailed }) => (hasFailed ? [at] : [])));
  const saves = later.filter(({ at }) => !failed.has(at));
  const writes = saves.flatMap((save) => save.writes).map(({ dataset, summary }) => `"${dataset}": ${summary}`);
  const otherCount = saves.filter((save) => save.writes.length === 0 && !save.isAudited).length;
  // Only curators may read these events, so they are counted.
  const events = (await auditEvents(workspace)).filter(({ at, kind }) => at > savedAt && !NO_WRITE.has(kind));
  const rowless = segments.filter(({ file, isDeleted }) => !isDeleted && !existsSync(workspace.segmentPath(file)));
  const lost = [
    ...writes.slice(0, MAX_LISTED_WRITES),
    ...counted(writes.length - MAX_LISTED_WRITES, 'more change', 'to rows'),
    ...counted(events.length, 'change', 'to properties, privacy levels, users or what is deleted'),
    ...counted(otherCount, 'other change', 'to projects, labels, decisions, sources or names'),
    ...new Set(rowless.map(({ dataset }) => `Rows of "${dataset}", whose files are gone`)),
  ];
  return { savedAt, datasets, lost };
}

function counted(count: number, noun: string, rest: string): string[] {
  return count > 0 ? [`${countOf(count, noun)} ${rest}`] : [];
}
