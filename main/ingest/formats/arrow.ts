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

compressionRegistry.set(CompressionType.LZ4_FRAME, { decode: (data) => lz4.decompress(data) });
// The copy starts at an address that an array of 64-bit numbers can be laid over.
compressionRegistry.set(CompressionType.ZSTD, { decode: (data) => unzstd(data).slice() });

/** Rewrites an Arrow or Feather file as Parquet, which has the same types and is read from there. */
export function arrowToParquet({ path, size, target }: ReadRequest & Readonly<{ target: string }>): void {
  checkSize(size, MAX_ARROW_BYTES, 'an Arrow file', 'Save it as Parquet.');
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
  } catch {
    throw new FileProblem('its Arrow data is damaged, or of a kind that cannot be read', COPY_AGAIN);
  }
  writeFileSync(target, parquet);
}
