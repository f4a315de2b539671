import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { crc32 } from 'node:zlib';
import { openPromise, type Entry, type ZipFile } from 'yauzl';
import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkSize, unpackedLimit } from '#main/ingest/problems/limits.ts';
import { errorCode } from '#main/system/files.ts';

export type ZipMember = Readonly<{
  name: string;
  /** To a path of our choosing: the member's own name is never used as one. */
  unpack: (target: string, signal: AbortSignal) => Promise<void>;
}>;

export async function openZip(path: string): Promise<Disposable & Readonly<{ members: readonly ZipMember[] }>> {
  const zip = await unlessDamaged(() => openPromise(path, { lazyEntries: true, autoClose: false }));
  const members: ZipMember[] = [];
  try {
    await unlessDamaged(async () => {
      for await (const entry of zip.eachEntry())
        members.push({ name: entry.fileName, unpack: (target, signal) => unpack(zip, entry, target, signal) });
    });
  } catch (error) {
    zip.close();
    throw error;
  }
  return { members, [Symbol.dispose]: () => zip.close() };
}

async function unpack(zip: ZipFile, entry: Entry, target: string, signal: AbortSignal): Promise<void> {
  if (entry.isEncrypted()) throw new FileProblem('it is protected by a password', 'Unpack it first.');
  const limit = unpackedLimit(entry.compressedSize);
  checkSize(entry.uncompressedSize, limit, 'a member that is packed so tightly', 'Unpack it first.');
  await unlessDamaged(async () => {
    let checksum = 0;
    await pipeline(
      await zip.openReadStreamPromise(entry),
      async function* (chunks: AsyncIterable<Buffer>) {
        for await (const chunk of chunks) {
          checksum = crc32(chunk, checksum);
          yield chunk;
        }
      },
      createWriteStream(target),
      { signal },
    );
    if (checksum !== entry.crc32) throw new Error('Wrong checksum.');
  });
}

async function unlessDamaged<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (['ENOSPC', 'ABORT_ERR'].includes(errorCode(error) ?? '')) throw error;
    throw new FileProblem('the zip archive is cut short or damaged', COPY_AGAIN);
  }
}
