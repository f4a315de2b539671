import { existsSync } from 'node:fs';
import type { RecoveryPlan } from '#shared/features/backup.ts';
import { countOf } from '#shared/names.ts';
import { loggedJobs } from '#main/features/jobs/job-log.ts';
import { auditEvents } from '#main/privacy/audit-log.ts';
import { datasetNames } from '#main/store/catalog/datasets.ts';
import { timeOfSave } from '#main/store/catalog/seal.ts';
import { segmentFiles } from '#main/store/workspace/segment-files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

const NO_WRITE = new Set(['export', 'backup']);

/** Every save renews the copy, so it is behind only after a full disk, a power cut or a copy of part of the folder. */
export async function describeCopy(workspace: Workspace, copy: Buffer): Promise<NonNullable<RecoveryPlan['copy']>> {
  const savedAt = timeOfSave(copy);
  const { datasets, segments, jobIds } = await workspace.readOther(copy, (catalog) => ({
    datasets: datasetNames(catalog).length,
    segments: segmentFiles(catalog),
    jobIds: new Set(catalog.all<{ id: string }>('SELECT job_id AS id FROM writes').map(({ id }) => id)),
  }));
  const jobs = (await loggedJobs(workspace)).filter(
    ({ id, kind, status, finishedAt }) =>
      status === 'succeeded' && !NO_WRITE.has(kind) && (finishedAt ?? '') > savedAt && !jobIds.has(id),
  );
  // Only curators may read these events, so they are counted.
  const events = (await auditEvents(workspace)).filter(({ at, kind }) => at > savedAt && !NO_WRITE.has(kind));
  const rowless = segments.filter(({ file, isDeleted }) => !isDeleted && !existsSync(workspace.segmentPath(file)));
  const lost = [
    ...jobs.map(({ title }) => title),
    ...(events.length > 0 ? [`${countOf(events.length, 'change')} to properties, privacy levels or users`] : []),
    ...new Set(rowless.map(({ dataset }) => `Rows of "${dataset}", whose files are gone`)),
  ];
  return { savedAt, datasets, lost };
}
