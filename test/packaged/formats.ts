import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { utils, write } from '@e965/xlsx';
import { tableFromArrays, tableToIPC } from 'apache-arrow';
import iconv from 'iconv-lite';
import initSqlJs from 'sql.js';
import { sql } from '#shared/sql.ts';
import { zip } from '#test/unit/ingest/workbooks.ts';

const CSV = 'item,qty\nthé,4\nrice,7\n';
const RECORDS = [
  { item: 'thé', qty: 4 },
  { item: 'rice', qty: 7 },
];
const CREATE = "CREATE TABLE tea (item TEXT, qty INTEGER); INSERT INTO tea VALUES ('thé', 4), ('rice', 7);";

/** The same two rows in each format that can be imported, by the file's name. `folder` is for working files. */
export async function everyFormat(folder: string): Promise<Record<string, string | Uint8Array>> {
  const book = (bookType: 'xlsx' | 'biff8' | 'xlsb' | 'ods' | 'xlml') =>
    write(utils.book_new(utils.json_to_sheet(RECORDS), 'Tea'), { bookType, type: 'buffer' });
  const sqlite = new (await initSqlJs()).Database();
  const [database, parquet] = [join(folder, 'made.duckdb'), join(folder, 'made.parquet')];
  const instance = await DuckDBInstance.create(database);
  const connection = await instance.connect();
  await connection.run(CREATE + sql`COPY tea TO ${parquet}`.text);
  connection.closeSync();
  instance.closeSync();
  return {
    'tea.csv': CSV,
    'tea.tsv': iconv.encode(CSV.replaceAll(',', '\t'), 'utf-16le', { addBOM: true }),
    'packed.csv.gz': gzipSync(CSV),
    'tea.zip': zip({ 'tea.csv': CSV }),
    'tea.json': JSON.stringify(RECORDS),
    'tea.jsonl': RECORDS.map((record) => JSON.stringify(record)).join('\n'),
    'tea.xml': '<all><i item="thé" qty="4"/><i item="rice" qty="7"/></all>',
    'tea.html': '<table><tr><th>item<th>qty<tr><td>th&eacute;<td>4<tr><td>rice<td>7</table>',
    'tea.xlsx': book('xlsx'),
    'tea.xls': book('biff8'),
    'tea.xlsb': book('xlsb'),
    'tea.ods': book('ods'),
    'excel.xml': book('xlml'),
    'tea.parquet': readFileSync(parquet),
    'tea.arrow': tableToIPC(tableFromArrays({ item: ['thé', 'rice'], qty: Int32Array.of(4, 7) }), 'file'),
    'tea.sqlite': sqlite.run(CREATE).export(),
    'tea.duckdb': readFileSync(database),
  };
}
