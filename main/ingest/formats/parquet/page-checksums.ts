import { crc32 } from 'node:zlib';
import { decodeStruct, structsIn, type Struct } from '#main/engine/files/thrift.ts';
import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';

const MAGIC_BYTES = 4;
const LENGTH_BYTES = 4;
/** A page's header may hold its least and greatest values, which can be long. */
const HEADER_BYTES = [1024, 1_000_000];

// Field IDs from parquet.thrift.
const [ROW_GROUPS, CHUNKS, METADATA] = [4, 1, 3];
const chunkFields = { size: 7, firstDataPage: 9, dictionaryPage: 11 };
const pageFields = { size: 3, checksum: 4 };

/** Gives fewer bytes at the end of the file. */
type ReadBytes = (from: number, to: number) => Promise<Buffer> | Buffer;

type Page = Readonly<{ from: number; to: number; checksum: number | undefined }>;

/** Neither the engine nor the decoder does this, and a changed byte in a page often decodes to another value. */
export async function verifyPageChecksums(read: ReadBytes, size: number): Promise<void> {
  // A writer gives a checksum to every page or to none.
  if ((await pageAt(read, MAGIC_BYTES))?.checksum === undefined) return;
  const footerEnd = size - MAGIC_BYTES - LENGTH_BYTES;
  const footerLength = (await read(footerEnd, size)).readUInt32LE();
  const footer = decodeStruct(await read(footerEnd - footerLength, footerEnd)).fields;
  for (const chunk of structsIn(footer, ROW_GROUPS).flatMap((group) => structsIn(group, CHUNKS))) {
    const metadata = chunk.get(METADATA)?.value as Struct;
    const offsets = [chunkFields.dictionaryPage, chunkFields.firstDataPage].map((id) => numberIn(metadata, id) ?? 0);
    // An offset of 0 stands for none.
    const start = Math.min(...offsets.filter((offset) => offset > 0));
    for (let at = start; at < start + (numberIn(metadata, chunkFields.size) ?? 0);) {
      const page = await pageAt(read, at);
      // The decoder refuses a header that makes no sense.
      if (page?.checksum === undefined) break;
      if (page.checksum >>> 0 !== crc32(await read(page.from, page.to)))
        throw new FileProblem('it is damaged: a page of its Parquet data does not match its checksum', COPY_AGAIN);
      at = page.to;
    }
  }
}

/** Undefined if no page starts there. */
async function pageAt(read: ReadBytes, at: number): Promise<Page | undefined> {
  for (const most of HEADER_BYTES) {
    const header = tryDecoding(await read(at, at + most));
    if (header === undefined) continue;
    const size = numberIn(header.fields, pageFields.size);
    if (size === undefined || size < 0) break;
    const from = at + header.length;
    return { from, to: from + size, checksum: numberIn(header.fields, pageFields.checksum) };
  }
  return undefined;
}

function tryDecoding(bytes: Buffer): ReturnType<typeof decodeStruct> | undefined {
  try {
    return decodeStruct(bytes);
  } catch {
    return undefined;
  }
}

function numberIn(struct: Struct, id: number): number | undefined {
  const value = struct.get(id)?.value;
  return typeof value === 'bigint' ? Number(value) : undefined;
}
