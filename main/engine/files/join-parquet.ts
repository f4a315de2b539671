import { appendFile, open, stat, truncate } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { sql, type Sql } from '#shared/sql.ts';
import { append, type JoinFiles } from './pieces.ts';
import { decodeStruct, encodeStruct, structsIn, type Struct } from './thrift.ts';

const MAGIC = Buffer.from('PAR1');
const LENGTH_BYTES = 4;

// Field IDs from parquet.thrift.
const fileFields = { schema: 2, rowCount: 3, rowGroups: 4, columnOrders: 7 };
const schemaFields = { childCount: 5 };
const groupFields = { chunks: 1, sizes: [2, 6], rowCount: 3, offsets: [5], ordinal: 7 };
const chunkFields = { offsets: [2], metadata: 3, pageIndexes: [4, 5, 6, 7] };
const METADATA_OFFSETS = [9, 10, 11, 14];

type Footer = Readonly<{ footer: Struct; dataEnd: number }>;

/**
 * Parquet files can be joined only if they have one schema, but DuckDB marks a column as required where it can tell
 * that a query gives no null. `try` changes no value here, and may by its definition give null.
 */
export function withOneSchema(queries: readonly Sql[]): readonly Sql[] {
  return queries.length > 1 ? queries.map((query) => sql`SELECT try(COLUMNS(*)) FROM (${query})`) : queries;
}

/** Copies the row groups as bytes, and rewrites the footer, which alone holds their offsets. Decoding them is much slower. */
export const joinParquet: JoinFiles = async (first, later) => {
  let footer: Struct | undefined;
  for await (const path of later) {
    footer ??= await cutFooter(first);
    const piece = await readFooter(path);
    if (!isDeepStrictEqual(piece.footer.get(fileFields.schema), footer.get(fileFields.schema)))
      throw new Error('The pieces of a Parquet file have different schemas.');
    for (const group of await appendGroups(first, path, piece)) structsIn(footer, fileFields.rowGroups).push(group);
    addTo(footer, [fileFields.rowCount], piece.footer.get(fileFields.rowCount)?.value as bigint);
  }
  if (footer) await appendFooter(first, footer);
};

/** How many rows each of the file's row groups has. */
export async function rowGroupSizes(path: string): Promise<number[]> {
  const { footer } = await readFooter(path);
  return structsIn(footer, fileFields.rowGroups).map((group) => Number(group.get(groupFields.rowCount)?.value));
}

/** Adds the columns of `other`, whose row groups must be of the same sizes. A group's chunks may lie anywhere in a file. */
export async function joinParquetColumns(path: string, other: string): Promise<void> {
  if (!isDeepStrictEqual(await rowGroupSizes(path), await rowGroupSizes(other)))
    throw new Error('The halves of a Parquet file have different row groups.');
  const [footer, added] = [await cutFooter(path), await readFooter(other)];
  const addedGroups = await appendGroups(path, other, added);
  structsIn(footer, fileFields.rowGroups).forEach((group, index) => {
    const more = addedGroups[index] as Struct;
    structsIn(group, groupFields.chunks).push(...structsIn(more, groupFields.chunks));
    for (const id of groupFields.sizes) addTo(group, [id], (more.get(id)?.value ?? 0n) as bigint);
  });
  const schema = structsIn(footer, fileFields.schema);
  const [addedRoot, ...columns] = structsIn(added.footer, fileFields.schema);
  addTo(schema[0] as Struct, [schemaFields.childCount], addedRoot?.get(schemaFields.childCount)?.value as bigint);
  schema.push(...columns);
  // It is optional, but must otherwise have an entry for every column.
  if (footer.has(fileFields.columnOrders) && added.footer.has(fileFields.columnOrders))
    structsIn(footer, fileFields.columnOrders).push(...structsIn(added.footer, fileFields.columnOrders));
  else footer.delete(fileFields.columnOrders);
  await appendFooter(path, footer);
}

/** Copies a file's data to the end of `target`, and gives its row groups as they then lie. */
async function appendGroups(target: string, path: string, { footer, dataEnd }: Footer): Promise<Struct[]> {
  const shift = BigInt((await stat(target)).size - MAGIC.length);
  const groups = structsIn(footer, fileFields.rowGroups);
  for (const group of groups) moveGroup(group, shift);
  await append(target, path, MAGIC.length, dataEnd);
  return groups;
}

async function appendFooter(path: string, footer: Struct): Promise<void> {
  const encoded = encodeStruct(footer);
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(encoded.length);
  await appendFile(path, Buffer.concat([encoded, length, MAGIC]));
}

async function cutFooter(path: string): Promise<Struct> {
  const { footer, dataEnd } = await readFooter(path);
  await truncate(path, dataEnd);
  return footer;
}

async function readFooter(path: string): Promise<Footer> {
  await using file = await open(path);
  const read = async (from: number, length: number): Promise<Buffer> =>
    (await file.read(Buffer.alloc(length), 0, length, from)).buffer;
  const footerEnd = (await file.stat()).size - MAGIC.length - LENGTH_BYTES;
  const length = (await read(footerEnd, LENGTH_BYTES)).readUInt32LE();
  return { footer: decodeStruct(await read(footerEnd - length, length)).fields, dataEnd: footerEnd - length };
}

function moveGroup(group: Struct, shift: bigint): void {
  // An offset of 0 stands for none.
  const move = (struct: Struct, ids: readonly number[]): void =>
    addTo(
      struct,
      ids.filter((id) => struct.get(id)?.value !== 0n),
      shift,
    );
  move(group, groupFields.offsets);
  group.delete(groupFields.ordinal);
  for (const chunk of structsIn(group, groupFields.chunks)) {
    move(chunk, chunkFields.offsets);
    move(chunk.get(chunkFields.metadata)?.value as Struct, METADATA_OFFSETS);
    // They are optional, and hold offsets of their own.
    for (const id of chunkFields.pageIndexes) chunk.delete(id);
  }
}

function addTo(struct: Struct, ids: readonly number[], amount: bigint): void {
  for (const field of ids.map((id) => struct.get(id))) if (typeof field?.value === 'bigint') field.value += amount;
}
