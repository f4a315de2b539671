import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, type BigIntStats } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { pipeline } from 'node:stream/promises';
import { pathToFileURL } from 'node:url';
import { createGunzip } from 'node:zlib';
import type { FileRef } from '#shared/features/import.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { COPY_AGAIN, EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { errorCode } from '#main/system/files.ts';

export const HEAD_BYTES = 4096;
const CHUNK_BYTES = 1024 * 1024;

export type OpenedFile = Readonly<{ path: string; size: number; head: Buffer; stats: BigIntStats }>;

/** Files in a tree often share a name, so `label` may give more of the path. */
export type LabelledFile = FileRef & Readonly<{ label?: string }>;

export function uriOf({ path, uri }: FileRef): string {
  return uri ?? pathToFileURL(path).href;
}

/** The name that the user knows the file by, which an upload's copy may not have. */
export function nameOf({ path, uri, label }: LabelledFile): string {
  if (label !== undefined) return label;
  const name = uri?.split(/[/:]/).at(-1);
  return name ? unescape(name) : basename(path);
}

export async function openFile(relativePath: string): Promise<OpenedFile> {
  const path = resolve(relativePath);
  const stats = await stat(path, { bigint: true });
  if (stats.isDirectory()) throw new FileProblem('it is a folder, not a file');
  if (!stats.isFile())
    throw new FileProblem('it is a pipe or a device, not a file', 'Save its contents to a file first.');
  if (stats.size === 0n) throw new EmptyFile('it is empty');
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES));
    return { path, size: Number(stats.size), head: buffer.subarray(0, bytesRead), stats };
  } finally {
    await file.close();
  }
}

export async function checkUnchanged({ path, stats }: OpenedFile): Promise<void> {
  const now = await stat(path, { bigint: true }).catch(() => undefined);
  if (now?.ino === stats.ino && now.size === stats.size && now.mtimeNs === stats.mtimeNs) return;
  throw new FileProblem('it changed while it was being read', 'Import it again once nothing is writing to it.');
}

export function hashOfBytes(bytes: Buffer): string {
  return `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
}

/** Changes whenever the file is written to, even by a program that puts its modification time back. */
export function stampOf({ size, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${size} ${mtimeNs} ${ctimeNs}`;
}

export async function hashOf({ path, size }: OpenedFile, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
  const file = await open(path);
  try {
    for (let length; (length = (await file.read(buffer)).bytesRead) > 0;) {
      signal.throwIfAborted();
      hash.update(buffer.subarray(0, length));
    }
  } finally {
    await file.close();
  }
  return `sha256:${hash.digest('hex')}`;
}

export function isGzip({ head }: Pick<OpenedFile, 'head'>): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** Unpacks a gzip file, stopping soon after `limit` bytes. */
export async function gunzip(
  file: OpenedFile,
  target: string,
  limit: number,
  options: QueryOptions,
): Promise<OpenedFile> {
  const packed = createReadStream(file.path, { highWaterMark: CHUNK_BYTES });
  let length = 0;
  try {
    await pipeline(
      packed,
      createGunzip({ chunkSize: CHUNK_BYTES }),
      async function* (chunks: AsyncIterable<Buffer>) {
        for await (const chunk of chunks) {
          yield chunk;
          options.onProgress?.(packed.bytesRead / file.size);
          if ((length += chunk.length) > limit) return;
        }
      },
      createWriteStream(target),
      { signal: options.signal },
    );
  } catch (error) {
    if (errorCode(error)?.startsWith('Z_')) throw new FileProblem('its gzip data is cut short or damaged', COPY_AGAIN);
    // Stopping early tears the pipeline down, which it reports as an error.
    if (length <= limit) throw error;
  }
  return openFile(target);
}

/** What systems keep beside data: _SUCCESS, .crc files, __MACOSX and the lock files of Office. */
export function isBookkeeping(name: string): boolean {
  return /^(?:\.|~\$|__MACOSX$|_(?:SUCCESS|metadata|common_metadata|temporary|started_|committed_))/.test(name);
}

/** Whatever stops this is reported when the file is read. */
export async function tryHash(path: string, signal: AbortSignal): Promise<string | undefined> {
  const hash = await openFile(path)
    .then((opened) => hashOf(opened, signal))
    .catch(() => undefined);
  signal.throwIfAborted();
  return hash;
}
