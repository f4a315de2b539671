import { once } from 'node:events';
import { createWriteStream, openAsBlob } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import * as arrow from 'apache-arrow';
import {
  Compression,
  ParquetFile,
  Table,
  transformParquetStream,
  WriterPropertiesBuilder,
  type RecordBatch,
} from 'parquet-wasm/node';
import { MAX_DECIMAL_DIGITS } from '#shared/data-type.ts';
import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkColumnCount, checkNesting } from '#main/ingest/problems/limits.ts';
import { quoted } from '#main/ingest/problems/wording.ts';
import { errorCode } from '#main/system/files.ts';
import { ATTRIBUTE_PROPERTIES_KEY, PROPERTIES_KEY, type EmbeddedTexts } from './embedded-properties.ts';
import { verifyPageChecksums } from './page-checksums.ts';
import { PANDAS_KEY, pandasFacts, type PandasFacts } from './pandas.ts';

const BATCH_ROWS = 8192;
const REWRITTEN_GROUP_ROWS = 122_880;
/** The decoder holds a row group's pages in memory, so it takes no more columns at once than come to this. */
const BYTES_AT_ONCE = 96_000_000;
const UNITS = ['seconds', 'milliseconds', 'microseconds', 'nanoseconds'];

export type ParquetField = Readonly<{
  name: string;
  properties: string | undefined;
  /** Whether it is a decimal too long for the engine, which would round it. */
  longDecimal: boolean;
  durationUnit: string | undefined;
}>;

export type ParquetFacts = Readonly<{
  fields: readonly ParquetField[];
  embedded: EmbeddedTexts;
  pandas: PandasFacts;
  rowCount: number;
  /** Whether the footer's count of rows disagrees with the row groups. Such a file is not validated. */
  miscounted: boolean;
  largestGroupBytes: number;
}>;

type InspectTask = Readonly<{
  path: string;
  validate: boolean;
  /** Of every `count` row groups, this task validates the one at `index`. */
  share: Readonly<{ index: number; count: number }>;
}>;

/** Reads a file's schema and properties and, to validate it, decodes every page. */
export function inspectParquet(task: InspectTask, onProgress: (fraction: number) => void): Promise<ParquetFacts> {
  return decoding(task.path, async (file, blob) => {
    const schema = arrow.tableFromIPC(file.schema().intoIPCStream()).schema as arrow.Schema<arrow.TypeMap>;
    checkColumnCount(schema.fields.length);
    for (const field of schema.fields) checkType(field, 0);
    const metadata = file.metadata();
    const groups = metadata.rowGroups().map((group) => ({ rows: group.numRows(), bytes: group.totalByteSize() }));
    const rowCount = groups.reduce((sum, { rows }) => sum + rows, 0);
    // The decoder yields nothing from a file whose footer miscounts its rows as none, as early writers did.
    const miscounted = metadata.fileMetadata().numRows() !== rowCount;
    const read = async (from: number, to: number): Promise<Buffer> =>
      Buffer.from(await blob.slice(from, to).arrayBuffer());
    if (task.validate && task.share.index === 0) await verifyPageChecksums(read, blob.size);
    if (task.validate && !miscounted) await validate(file, task.share, onProgress);
    const keyValues = metadata.fileMetadata().keyValueMetadata() as Map<string, string>;
    const embedded = (key: string): string | undefined => schema.metadata.get(key) ?? keyValues.get(key);
    return {
      fields: schema.fields.map(({ name, type, metadata: own }) => ({
        name,
        properties: own.get(PROPERTIES_KEY),
        longDecimal: isLongDecimal(type),
        durationUnit: arrow.DataType.isDuration(type) ? UNITS[type.unit] : undefined,
      })),
      embedded: { dataset: embedded(PROPERTIES_KEY), attributes: embedded(ATTRIBUTE_PROPERTIES_KEY) },
      pandas: pandasFacts(embedded(PANDAS_KEY), rowCount),
      rowCount,
      miscounted,
      largestGroupBytes: groups.reduce((most, { bytes }) => Math.max(most, bytes), 0),
    };
  });
}

type ExtractTask = Readonly<{ path: string; target: string; columns: readonly string[]; limit: number | undefined }>;

/** Writes some columns to new files in a form that the engine reads rightly. Gives each file's columns. */
export function extractParquet(
  { path, target, columns, limit }: ExtractTask,
  onProgress: (fraction: number) => void,
): Promise<Readonly<{ path: string; columns: readonly string[] }>[]> {
  return decoding(path, async (file) => {
    const parts = columnSets(file, columns).map((set, index) => ({
      path: `${target}-${index}`,
      columns: set ?? columns,
    }));
    for (const [index, part] of parts.entries()) {
      const properties = new WriterPropertiesBuilder()
        .setCompression(Compression.LZ4_RAW)
        .setMaxRowGroupSize(REWRITTEN_GROUP_ROWS);
      const source = await file.stream({ batchSize: BATCH_ROWS, columns: [...part.columns], limit, concurrency: 1 });
      const batches = source.pipeThrough(
        new TransformStream<RecordBatch, RecordBatch>({
          transform: (batch, next) => next.enqueue(withDecimalsAsText(batch)),
        }),
      );
      await pipeline(await transformParquetStream(batches, properties.build()), createWriteStream(part.path));
      onProgress((index + 1) / parts.length);
    }
    return parts;
  });
}

async function decoding<T>(path: string, work: (file: ParquetFile, blob: Blob) => Promise<T>): Promise<T> {
  const blob = await openAsBlob(path);
  const ending = await blob.slice(-4).text();
  if (ending === 'PARE') throw new FileProblem('it is an encrypted Parquet file');
  if (ending !== 'PAR1' || blob.size < 12)
    throw new FileProblem('it is cut short: the Parquet footer is missing', COPY_AGAIN);
  const damaged = new FileProblem('its Parquet data is damaged, or of a kind that cannot be read', COPY_AGAIN);
  // The decoder reports some faults by panicking outside the promise that it returned.
  const watching = new AbortController();
  const panic = once(process, 'uncaughtException', { signal: watching.signal }).then(() => Promise.reject(damaged));
  try {
    return await Promise.race([ParquetFile.fromFile(blob).then((file) => work(file, blob)), panic]);
  } catch (error) {
    throw error instanceof FileProblem || errorCode(error) === 'ENOSPC' ? error : damaged;
  } finally {
    watching.abort();
  }
}

function checkType(field: arrow.Field<arrow.DataType>, depth: number): void {
  checkNesting(depth);
  if (depth > 0 && isLongDecimal(field.type)) {
    throw new FileProblem(
      `its nested field ${quoted(field.name)} is a decimal of more than ${MAX_DECIMAL_DIGITS} digits`,
    );
  }
  for (const child of (field.type.children as arrow.Field<arrow.DataType>[] | null) ?? []) checkType(child, depth + 1);
}

export function isLongDecimal(type: arrow.DataType): boolean {
  return arrow.DataType.isDecimal(type) && type.precision > MAX_DECIMAL_DIGITS;
}

async function* batchesOf(
  file: ParquetFile,
  columns: readonly string[] | undefined,
  rowGroups?: number[],
): AsyncGenerator<RecordBatch> {
  const options = { batchSize: BATCH_ROWS, concurrency: 1, columns: columns && [...columns], rowGroups };
  yield* (await file.stream(options)) as AsyncIterable<RecordBatch>;
}

async function validate(
  file: ParquetFile,
  share: InspectTask['share'],
  onProgress: (fraction: number) => void,
): Promise<void> {
  const sizes = file
    .metadata()
    .rowGroups()
    .map((group) => group.numRows());
  const groups = [...sizes.keys()].filter((place) => place % share.count === share.index);
  if (groups.length === 0) return;
  const rowCount = groups.reduce((sum, place) => sum + (sizes[place] ?? 0), 0);
  const sets = columnSets(file);
  for (const [index, columns] of sets.entries()) {
    let rows = 0;
    for await (const batch of batchesOf(file, columns, groups)) {
      rows += batch.numRows;
      batch.free();
      onProgress((index + rows / rowCount) / sets.length);
    }
    if (rows !== rowCount) throw new Error(`Decoded ${rows} of ${rowCount} rows.`);
  }
}

/** Sets of columns small enough to decode together. One undefined set means that all are. */
function columnSets(file: ParquetFile, only?: readonly string[]): (string[] | undefined)[] {
  const groups = file.metadata().rowGroups();
  if (groups.every((group) => group.compressedSize() <= BYTES_AT_ONCE)) return [undefined];
  const largest = groups.reduce((a, b) => (b.compressedSize() > a.compressedSize() ? b : a));
  const sizes = new Map<string, number>();
  for (const chunk of largest.columns()) {
    const [name = ''] = chunk.columnPath();
    if (only?.includes(name) ?? true) sizes.set(name, (sizes.get(name) ?? 0) + chunk.compressedSize());
  }
  const sets: string[][] = [];
  let bytes = Infinity;
  for (const [name, size] of sizes) {
    if ((bytes += size) > BYTES_AT_ONCE) {
      sets.push([]);
      bytes = size;
    }
    sets.at(-1)?.push(name);
  }
  return sets;
}

/** Those of the timestamp columns that have digits below the microsecond. */
export function findNanoseconds({ path, columns }: Pick<ExtractTask, 'path' | 'columns'>): Promise<string[]> {
  return decoding(path, async (file) => [...(await columnsWithNanoseconds(file, columns))]);
}

async function columnsWithNanoseconds(file: ParquetFile, columns: readonly string[]): Promise<Set<string>> {
  const found = new Set<string>();
  for (const name of columns) {
    for await (const batch of batchesOf(file, [name])) {
      const [data] = arrow.tableFromIPC(batch.intoIPCStream()).getChildAt(0)?.data ?? [];
      const type = data?.type as arrow.DataType | undefined;
      if (!data || !arrow.DataType.isTimestamp(type) || type.unit !== arrow.TimeUnit.NANOSECOND) break;
      if ((data.values as BigInt64Array).some((value, row) => value % 1000n !== 0n && data.getValid(row)))
        found.add(name);
      if (found.has(name)) break;
    }
  }
  return found;
}

function withDecimalsAsText(batch: RecordBatch): RecordBatch {
  const { fields } = arrow.tableFromIPC(batch.schema.intoIPCStream()).schema as arrow.Schema<arrow.TypeMap>;
  if (!fields.some(({ type }) => isLongDecimal(type))) return batch;
  const table = arrow.tableFromIPC<arrow.TypeMap>(batch.intoIPCStream());
  const columns = fields.map(({ name, type }, index): [string, arrow.Vector] => {
    const vector = table.getChildAt(index) as arrow.Vector<arrow.Decimal>;
    if (!arrow.DataType.isDecimal(type) || !isLongDecimal(type)) return [name, vector];
    const texts = Array.from(vector, (words) => words && decimalText(words, type.scale));
    return [name, arrow.vectorFromArray(texts, new arrow.Utf8())];
  });
  const bytes = arrow.tableToIPC(new arrow.Table(Object.fromEntries(columns)), 'stream');
  return Table.fromIPCStream(bytes).recordBatch(0) as RecordBatch;
}

function decimalText(words: Uint32Array, scale: number): string {
  const bits = Array.from(words).reduceRight((high, word) => (high << 32n) | BigInt(word), 0n);
  const value = BigInt.asIntN(words.length * 32, bits);
  const digits = (value < 0n ? -value : value).toString().padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${value < 0n ? '-' : ''}${digits.slice(0, point)}${scale > 0 ? '.' : ''}${digits.slice(point)}`;
}
