import { readFileSync, writeFileSync } from 'node:fs';
import { compressionRegistry, CompressionType, tableFromIPC, tableToIPC } from 'apache-arrow';
import { decompress as unzstd } from 'fzstd';
import lz4 from 'lz4js';
import { Compression, Table, writeParquet, WriterPropertiesBuilder } from 'parquet-wasm/node';
import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkSize, MAX_ARROW_BYTES } from '#main/ingest/problems/limits.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';

const MAGIC = 'ARROW1';
const GROUP_ROWS = 122_880;

const SAVE_AS = 'Save it as Parquet.';

/** Compressed buffers count towards the limit at their full size. */
function registerCodecs(): void {
  let unpacked = 0;
  const counted = (data: Uint8Array): Uint8Array => {
    checkSize((unpacked += data.length), MAX_ARROW_BYTES, 'an Arrow file once it is unpacked', SAVE_AS);
    return data;
  };
  compressionRegistry.set(CompressionType.LZ4_FRAME, { decode: (data) => counted(lz4.decompress(data)) });
  // The copy starts at an address that an array of 64-bit numbers can be laid over.
  compressionRegistry.set(CompressionType.ZSTD, { decode: (data) => counted(unzstd(data)).slice() });
}

/** Rewrites an Arrow or Feather file as Parquet, which has the same types and is read from there. */
export function arrowToParquet({ path, size, target }: ReadRequest & Readonly<{ target: string }>): void {
  checkSize(size, MAX_ARROW_BYTES, 'an Arrow file', SAVE_AS);
  registerCodecs();
  const bytes = readFileSync(path);
  const isFile = bytes.toString('latin1', 0, MAGIC.length) === MAGIC;
  if (isFile && bytes.toString('latin1', size - MAGIC.length) !== MAGIC)
    throw new FileProblem('it is cut short: the Arrow footer is missing', COPY_AGAIN);
  let parquet: Uint8Array;
  try {
    // parquet-wasm reads only streams, and none that is compressed, as Feather files are by default.
    const stream = tableToIPC(tableFromIPC(bytes), 'stream');
    const properties = new WriterPropertiesBuilder().setCompression(Compression.LZ4_RAW).setMaxRowGroupSize(GROUP_ROWS);
    parquet = writeParquet(Table.fromIPCStream(stream), properties.build());
  } catch (error) {
    if (error instanceof FileProblem) throw error;
    throw new FileProblem('its Arrow data is damaged, or of a kind that cannot be read', COPY_AGAIN);
  }
  writeFileSync(target, parquet);
}
