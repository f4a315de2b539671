import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { UploadRequest } from '#shared/features/dataflows.ts';
import type { StaleReason } from '#shared/features/projects.ts';
import { stampOf, tryHash } from '#main/ingest/source/source-file.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { dataflowsInto, listDataflows, saveDataflow } from '#main/store/catalog/dataflows.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import { filesOf, type Incoming } from './upload.ts';
import type { FollowedFile, SavedUploader } from './uploaders.ts';

// An uploader can follow the files that it read, which a refresh then reads again whenever they have changed.

type Settings = SavedUploader['definition'];

export async function stampNow(path: string): Promise<string | null> {
  const stats = await stat(path, { bigint: true }).catch(() => null);
  return stats?.isFile() ? stampOf(stats) : null;
}

/** By path. */
export async function stampsToFollow(files: UploadRequest['files']): Promise<Map<string, string>> {
  const stamps = new Map<string, string>();
  for (const { path, uri } of files.map(({ file }) => file)) {
    const stamp = uri === undefined ? await stampNow(path) : null;
    if (stamp === null) {
      throw new UserError('refused', `${basename(path)} cannot be followed, as it is not a file on this machine.`, {
        hint: 'For a folder, use a read component.',
      });
    }
    stamps.set(path, stamp);
  }
  return stamps;
}

export function followedFiles(
  stamps: ReadonlyMap<string, string>,
  { files }: UploadRequest,
  incoming: readonly Incoming[],
): FollowedFile[] {
  const hashes = new Map(incoming.flatMap(filesOf).map(({ index, source }) => [files[index]?.file.path, source.hash]));
  return [...stamps].flatMap(([path, stamp]) =>
    hashes.has(path) ? { path, stamp, hash: hashes.get(path) ?? '' } : [],
  );
}

export function followingUploaders(catalog: Catalog): SavedUploader[] {
  return listDataflows<Settings>(catalog, 'uploader').filter(({ definition }) => definition.followed !== undefined);
}

export function unfollow(catalog: Catalog, name: string): void {
  const uploaders = dataflowsInto<Settings>(catalog, 'uploader', requireDataset(catalog, name).id);
  const following = uploaders.filter(({ definition }) => definition.followed !== undefined);
  if (following.length === 0) throw new UserError('not-found', `"${name}" follows no file.`);
  for (const uploader of following)
    saveDataflow(catalog, 'uploader', { ...uploader, definition: { ...uploader.definition, followed: undefined } });
}

/** A file that was only saved again, with the same bytes, has not changed. */
export async function followedChanges(
  files: readonly FollowedFile[],
  { results, signal }: Reader,
): Promise<StaleReason[]> {
  const reasons: StaleReason[] = [];
  for (const { path, stamp, hash } of files) {
    const now = await stampNow(path);
    if (now === null) throw new UserError('not-found', `The file ${path} is missing.`);
    const hashNow = (): Promise<string | undefined> => tryHash(path, signal);
    if (now !== stamp && (await results.memoize(`hash ${path} ${now}`, hashNow)) !== hash)
      reasons.push({ kind: 'data', message: `${basename(path)} has changed.` });
  }
  return reasons;
}
