import { readdir, stat } from 'node:fs/promises';
import { basename, join, relative, sep } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { UploadRequest } from '#shared/features/dataflows.ts';
import type { ReadOptions } from '#shared/features/import.ts';
import { sheetsToRead } from '#main/ingest/list-sheets.ts';
import { isBookkeeping } from '#main/ingest/source/source-file.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { partitionOf, type Partition } from './partition-columns.ts';

type Entry = UploadRequest['files'][number];

/**
 * The request with an entry for each file of a folder and for each sheet that is asked for.
 * `options` are those of each of its entries, with what the uploader remembers.
 */
export async function expandFiles(
  request: UploadRequest,
  options: readonly ReadOptions[],
  newContext: () => Promise<IngestContext>,
): Promise<Readonly<{ request: UploadRequest; partitions: ReadonlyMap<number, Partition> }>> {
  const partitions = new Map<number, Partition>();
  const kinds = await Promise.all(request.files.map(({ file }) => stat(file.path).catch(() => undefined)));
  const files: Entry[] = [];
  for (const [index, entry] of request.files.entries()) {
    const own = options[index] ?? {};
    const name = basename(entry.file.path);
    const isFolder = kinds[index]?.isDirectory() ?? false;
    const parts = isFolder ? (await filesUnder(entry.file.path)).map((path) => ({ path })) : [entry.file];
    if (parts.length === 0)
      throw new UserError('bad-file', `Cannot import ${JSON.stringify(name)}: it is a folder with no files.`);
    for (const file of parts) {
      for (const sheet of own.sheets === undefined ? [undefined] : await sheetsToRead(file, own, await newContext())) {
        const sheetName = sheet && (request.files.length > 1 ? `${name} ${sheet}` : sheet);
        const dataset = entry.dataset ?? (request.uploader === undefined ? (isFolder ? name : sheetName) : undefined);
        if (isFolder)
          partitions.set(files.length, partitionOf(relative(entry.file.path, file.path).split(sep).slice(0, -1)));
        files.push({
          file,
          dataset,
          options: sheet === undefined ? entry.options : { ...entry.options, sheet, sheets: own.sheets },
        });
      }
    }
  }
  return { request: { ...request, files }, partitions };
}

/** Links are not followed, so nothing outside the folder is read. */
async function filesUnder(folder: string): Promise<string[]> {
  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => !isBookkeeping(name));
  const byName = new Intl.Collator('en', { numeric: true }).compare;
  const paths: string[] = [];
  for (const entry of entries.sort((a, b) => byName(a.name, b.name))) {
    const path = join(folder, entry.name);
    if (entry.isFile()) paths.push(path);
    else if (entry.isDirectory()) for (const inner of await filesUnder(path)) paths.push(inner);
  }
  return paths;
}
