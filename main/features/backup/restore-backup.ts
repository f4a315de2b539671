import { createWriteStream } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, realpath, rmdir, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { crc32 } from 'node:zlib';
import { openPromise } from 'yauzl';
import type { BackupSummary } from '#shared/features/backup.ts';
import { isCancellation, UserError } from '#shared/errors.ts';
import type { FileRef } from '#shared/features/import.ts';
import { nameOf } from '#main/ingest/source/source-file.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import { AUDIT_FILE } from '#main/store/workspace/audit-file.ts';
import { datasetNames } from '#main/store/catalog/datasets.ts';
import { appendLines, errorCode, move, nullIfMissing, remove, syncFile, syncFolder } from '#main/system/files.ts';
import { Scratch } from '#main/system/scratch.ts';
import { isIntact, timeOfSave } from '#main/store/catalog/seal.ts';
import { segmentFiles } from '#main/store/workspace/segment-files.ts';
import { CATALOG_FILE, COPY_FILE } from '#main/store/workspace/catalog-files.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { belongsInBackup, DRAFTS } from './contents.ts';

/** macOS leaves it in a folder that its user takes for empty. */
const FINDER_FILE = '.DS_Store';

type Request = Readonly<{ file: FileRef; folder: string; auditLines: string }>;

/** Unpacks and verifies a backup beside the folder, which then appears whole or not at all. */
export async function restoreBackup(request: Request, workspace: Workspace, job: RunningJob): Promise<BackupSummary> {
  const { file, auditLines } = request;
  const target = await freeFolder(resolve(request.folder), workspace);
  const bytes = (await stat(file.path).catch(nullIfMissing))?.size;
  if (bytes === undefined) throw new UserError('not-found', `There is no file ${file.path}.`);
  const damaged = new UserError('bad-file', `"${nameOf(file)}" is damaged, or is not a backup of a workspace.`, {
    hint: 'Nothing was restored.',
  });

  // A workspace that does not exist yet may be the very folder to fill.
  await using ownScratch = new Scratch(tmpdir());
  await ownScratch.removeAbandoned();
  await using staging = await (workspace.exists ? workspace.scratch : ownScratch).newFolderIn(dirname(target));
  const checksums = await unpack(file.path, staging.path, bytes, job).catch((error: unknown) => {
    const isSystemFault =
      error instanceof Error && 'syscall' in error && !/^E(EXIST|ISDIR)$/.test(errorCode(error) ?? '');
    throw isCancellation(error) || isSystemFault ? error : damaged;
  });
  const catalog = await readFile(join(staging.path, CATALOG_FILE)).catch(nullIfMissing);
  if (catalog === null || !isIntact(catalog)) throw damaged;
  const datasets = await workspace.readOther(catalog, (saved) => {
    for (const { file: name, checksum, isDeleted } of segmentFiles(saved))
      if (!isDeleted && checksums.get(`segments/${name}`) !== checksum) throw damaged;
    return datasetNames(saved).length;
  });
  await copyFile(join(staging.path, CATALOG_FILE), join(staging.path, COPY_FILE));
  await appendLines(join(staging.path, AUDIT_FILE), auditLines);
  for (const folder of ['segments', DRAFTS, '.']) await syncFolder(join(staging.path, folder));
  job.signal.throwIfAborted();
  await remove(join(target, FINDER_FILE));
  // This fails for a folder that has been filled meanwhile.
  await rmdir(target).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw notEmpty(target);
  });
  await move(staging.path, target);
  await syncFolder(dirname(target));
  return { path: target, datasets, bytes, savedAt: timeOfSave(catalog) };
}

async function freeFolder(path: string, workspace: Workspace): Promise<string> {
  const entries = await readdir(path).catch((error: unknown) => {
    if (errorCode(error) === 'ENOTDIR') throw notEmpty(path);
    return nullIfMissing(error);
  });
  if (entries?.some((name) => name !== FINDER_FILE)) throw notEmpty(path);
  const parent = await realpath(dirname(path)).catch(nullIfMissing);
  if (parent === null) throw new UserError('not-found', `The folder ${dirname(path)} does not exist.`);
  const own = await realpath(workspace.folder).catch(nullIfMissing);
  if (own !== null && (parent + sep).startsWith(own + sep))
    throw new UserError('refused', 'A backup cannot be restored inside another workspace.');
  return entries === null ? path : realpath(path);
}

function notEmpty(path: string): UserError {
  return new UserError('conflict', `${path} is not an empty folder.`, {
    hint: 'Restoring replaces nothing. Name a new folder.',
  });
}

/** Returns the checksum of each file. */
async function unpack(path: string, folder: string, size: number, job: RunningJob): Promise<Map<string, number>> {
  for (const inner of ['segments', DRAFTS, 'locks']) await mkdir(join(folder, inner), { mode: 0o700 });
  const zip = await openPromise(path, { lazyEntries: true, autoClose: false });
  const checksums = new Map<string, number>();
  let unpacked = 0;
  try {
    for await (const entry of zip.eachEntry()) {
      if (!belongsInBackup(entry.fileName)) continue;
      let checksum = 0;
      await pipeline(
        await zip.openReadStreamPromise(entry),
        async function* (chunks: AsyncIterable<Buffer>) {
          for await (const chunk of chunks) {
            checksum = crc32(chunk, checksum);
            // Guards against zip bombs: a real backup is not compressed, so it cannot unpack to more than its own size.
            if ((unpacked += chunk.length) > size) throw new RangeError(entry.fileName);
            job.report({ stage: 'Unpacking', fraction: unpacked / size });
            yield chunk;
          }
        },
        createWriteStream(join(folder, entry.fileName), { flags: 'wx', mode: 0o600, highWaterMark: 1 << 20 }),
        { signal: job.signal },
      );
      if (checksum !== entry.crc32) throw new RangeError(entry.fileName);
      await syncFile(join(folder, entry.fileName));
      checksums.set(entry.fileName, checksum);
    }
    return checksums;
  } finally {
    zip.close();
  }
}
