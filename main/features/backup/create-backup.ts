import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { link, readdir, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import type { BackupSummary } from '#shared/features/backup.ts';
import { UserError } from '#shared/errors.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { datasetNames } from '#main/store/catalog/datasets.ts';
import { errorCode, move, nullIfMissing, syncFile, syncFolder } from '#main/system/files.ts';
import { timeOfSave } from '#main/store/catalog/seal.ts';
import { faultOf, segmentFiles, type SegmentFile } from '#main/store/workspace/segment-files.ts';
import { CATALOG_FILE } from '#main/store/workspace/catalog-files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { DRAFTS, LOG_FILES } from './contents.ts';

/** Parquet is compressed already. */
const STORED = { compress: false, mode: 0o100600 };

/** Zips the workspace as of one save. The caller's lease keeps that save's segments on disk while others write. */
export async function createBackup(workspace: Workspace, target: string, job: RunningJob): Promise<BackupSummary> {
  if (existsSync(target)) throw taken(target);
  await workspace.settleAudit();
  const [catalog, { segments, datasets }] = await workspace.snapshot((saved) => ({
    segments: segmentFiles(saved),
    datasets: datasetNames(saved).length,
  }));
  if (catalog === null) throw new UserError('not-found', `There is no workspace in ${workspace.folder} to back up.`);
  const small = [[CATALOG_FILE, catalog] as const, ...(await logsAndDrafts(workspace))];
  const sound = await soundSegments(workspace, segments, job);

  await using folder = await workspace.scratch.newFolderIn(dirname(target));
  const path = join(folder.path, 'backup.zip');
  const total = [...sound.values()].reduce((sum, size) => sum + size, catalog.length);
  const zip = new ZipFile();
  const [source, output] = [zip.outputStream as Readable, createWriteStream(path, { mode: 0o600 })];
  let reading: Readable | undefined;
  zip.on('error', (error: Error) => source.destroy(error));
  for (const [name, bytes] of small) zip.addBuffer(bytes, name, STORED);
  for (const [file, size] of sound) {
    zip.addReadStreamLazy(`segments/${file}`, { ...STORED, size }, (give) => {
      reading = createReadStream(workspace.segmentPath(file), { highWaterMark: 1 << 20 });
      reading.on('error', (error) => source.destroy(error));
      give(null, reading);
    });
  }
  zip.end();
  output.on('drain', () => job.report({ stage: 'Copying', fraction: Math.min(1, output.bytesWritten / total) }));
  await pipeline(source, output, { signal: job.signal }).finally(() => reading?.destroy());
  await syncFile(path);
  await placeWithoutReplacing(path, target);
  return { path: target, datasets, bytes: output.bytesWritten, savedAt: timeOfSave(catalog) };
}

async function logsAndDrafts(workspace: Workspace): Promise<(readonly [string, Buffer])[]> {
  const drafts = (await readdir(workspace.path(DRAFTS)).catch(nullIfMissing)) ?? [];
  const files: (readonly [string, Buffer])[] = [];
  for (const name of [...LOG_FILES, ...drafts.map((draft) => `${DRAFTS}/${draft}`)]) {
    const bytes = await readFile(workspace.path(name)).catch(nullIfMissing);
    if (bytes !== null) files.push([name, bytes]);
  }
  return files;
}

/**
 * Verifies each segment and returns its size. Damage is refused, as a backup that only looks whole is worse than none.
 */
async function soundSegments(
  workspace: Workspace,
  segments: readonly SegmentFile[],
  { signal, report }: RunningJob,
): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  for (const [index, segment] of segments.entries()) {
    report({ stage: 'Verifying', fraction: index / segments.length });
    const path = workspace.segmentPath(segment.file);
    const fault = await faultOf(segment, path, signal);
    if (fault === null) sizes.set(segment.file, (await stat(path)).size);
    else if (!segment.isDeleted) {
      const hint = 'No backup was made. Put that file back, or delete the dataset.';
      throw new UserError('bad-workspace', fault, { hint });
    }
  }
  return sizes;
}

async function placeWithoutReplacing(path: string, target: string): Promise<void> {
  await link(path, target).catch(async (error: unknown) => {
    if (errorCode(error) === 'EEXIST' || existsSync(target)) throw taken(target);
    // FAT and some shares have no links.
    await move(path, target);
  });
  await syncFolder(dirname(target));
}

function taken(path: string): UserError {
  return new UserError('conflict', `${path} exists already.`, { hint: 'A backup replaces nothing. Give a new name.' });
}
