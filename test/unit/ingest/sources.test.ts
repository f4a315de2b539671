import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { utils, write } from '@e965/xlsx';
import lz4 from 'lz4js';
import { compressionRegistry, CompressionType, tableFromArrays, tableToIPC } from 'apache-arrow';
import iconv from 'iconv-lite';
import initSqlJs from 'sql.js';
import { describe, expect, test } from 'vitest';
import { importPath, importText, newFolder } from './staging.ts';
import { workbook, zip } from './workbooks.ts';

const TEA = {
  names: ['item', 'qty'],
  rows: [
    ['thé', '4'],
    ['rice', '7'],
  ],
  types: ['string', 'integer'],
};
const HTML = '<table><tr><th>item<th>qty<tr><td>th&eacute;<td> 4 <tr><td><b>rice</b></td><td>7</table>';

function sheetJsBook(bookType: 'biff8' | 'xlsb' | 'ods' | 'xlml'): Uint8Array {
  const sheet = utils.aoa_to_sheet([
    ['Sales'],
    [],
    ['area', 'day', 'zip', 'kg'],
    ['Süd', { t: 'n', v: 45_292, z: 'yyyy-mm-dd' }, '00501', 1.234],
    [null, { t: 'n', v: 45_293, z: 'yyyy-mm-dd' }, '10001', 2],
    ['Total', null, null, 3.234],
  ]);
  sheet['!merges'] = [utils.decode_range('A4:A5')];
  const book = utils.book_new(sheet, 'Sales');
  utils.book_append_sheet(book, utils.aoa_to_sheet([['n'], [5]]), 'Other');
  return write(book, { bookType, type: 'buffer' });
}

describe.each([
  ['biff8', 'a.xls', 'xls'],
  ['xlsb', 'a.xlsb', 'xlsb'],
  ['ods', 'a.ods', 'ods'],
  ['xlml', 'a.xls', 'excel-xml'],
] as const)('a workbook saved as %s', (bookType, name, format) => {
  test('follows the rules of any sheet', async () => {
    expect(await importText(sheetJsBook(bookType), {}, name)).toMatchObject({
      names: ['area', 'day', 'zip', 'kg'],
      rows: [
        ['Süd', '2024-01-01', '00501', '1.234'],
        ['Süd', '2024-01-02', '10001', '2'],
      ],
      settings: { format, headerRow: 3, sheets: ['Sales', 'Other'] },
    });
    expect((await importText(sheetJsBook(bookType), { sheet: 'other' }, 'no-extension')).rows).toEqual([['5']]);
  });

  test('is refused when cut short', async () => {
    const bytes = sheetJsBook(bookType);
    await expect(importText(bytes.subarray(0, bytes.length * 0.7), {}, name)).rejects.toThrow(/cut short/);
  });
});

test.each<[string, string, string | Uint8Array]>([
  ['a piece of HTML', 'a.xls', `<div>${HTML}</div>`],
  ['a page with a menu and a script', 'a.html', `<html><script>"<table>"</script><table><tr><td>Home</table>${HTML}`],
  ['HTML in UTF-16', 'a.xls', iconv.encode(HTML, 'utf-16le', { addBOM: true })],
  ['tab-separated text', 'a.xls', 'item\tqty\nthé\t4\nrice\t7\n'],
  [
    'a newer workbook',
    'a.xls',
    workbook({
      S: [
        ['item', 'qty'],
        ['thé', 4],
        ['rice', 7],
      ],
    }),
  ],
  [
    'an archive',
    'a.zip',
    zip({ '__MACOSX/._a.csv': '\0', 'README.txt': 'Hello', 'd/a.csv': 'item,qty\nthé,4\nrice,7\n' }),
  ],
  [
    'a workbook in an archive',
    'a.zip',
    zip({
      'a.xlsx': workbook({
        S: [
          ['item', 'qty'],
          ['thé', 4],
          ['rice', 7],
        ],
      }),
    }),
  ],
  [
    'XML elements',
    'a.xml',
    '<r><about><v>1</v></about><all><i><item>thé</item><qty>4</qty></i><i><item>rice</item><qty>7</qty></i></all></r>',
  ],
  [
    'XML attributes',
    'a.xml',
    iconv.encode(
      '<?xml version="1.0" encoding="ISO-8859-1"?><r><i item="thé" qty="4"/><i item="rice" qty="7"/></r>',
      'latin1',
    ),
  ],
  [
    'an Arrow file',
    'a.feather',
    tableToIPC(tableFromArrays({ item: ['thé', 'rice'], qty: Int32Array.of(4, 7) }), 'file'),
  ],
  [
    'an Arrow stream',
    'a.arrows',
    tableToIPC(tableFromArrays({ item: ['thé', 'rice'], qty: Int32Array.of(4, 7) }), 'stream'),
  ],
  [
    'JSON below the top',
    'a.json',
    '{"r":{"errors":[{"a":1},{"a":2},{"a":3}],"rows":[{"item":"thé","qty":4},{"item":"rice","qty":7}]}}',
  ],
  ['JSON beside its paging', 'a.json', '[{"page":1},[{"item":"thé","qty":4},{"item":"rice","qty":7}]]'],
  ['JSON by column', 'a.json', '{"item":{"0":"thé","1":"rice"},"qty":{"0":4,"1":7}}'],
  ['JSON lists', 'a.json', '{"item":["thé","rice"],"qty":[4,7]}'],
  ['JSON names and arrays', 'a.json', '{"columns":["item","qty"],"index":[0,1],"data":[["thé",4],["rice",7]]}'],
])('%s named %s', async (_, name, content) => {
  expect(await importText(content, {}, name)).toMatchObject(TEA);
});

const odsOf = (rows: string) =>
  zip({
    'content.xml': `<office:document-content><table:table table:name="S">${rows}</table:table></office:document-content>`,
  });

test('an OpenDocument sheet gives its values, whether or not they have text', async () => {
  const cell = (attributes: string, inner = '') => `<table:table-cell ${attributes}>${inner}</table:table-cell>`;
  const row = (...cells: string[]) => `<table:table-row>${cells.join('')}</table:table-row>`;
  const time = (value: string) => cell(`office:value-type="time" office:time-value="${value}"`);
  const float = (value: number, more = '', text = '') =>
    cell(`office:value-type="float" office:value="${value}" ${more}`, text);
  const note = '<office:annotation><text:p>A comment</text:p></office:annotation>';
  const bytes = odsOf(
    row(...['n', 'zip', 'spent', 'text'].map((name) => cell('', `<text:p>${name}</text:p>`))) +
      row(
        float(7),
        float(501, '', '<text:p>00501</text:p>'),
        time('PT30H15M'),
        cell('', `${note}<text:p>a<text:s text:c="2"/>b</text:p><text:p>c</text:p>`),
      ) +
      row(float(1, 'table:number-columns-repeated="2"'), time('PT01H30M00S')) +
      row(float(8, 'table:formula="of:=SUBTOTAL(9;[.A2:.A3])"')),
  );
  expect((await importText(bytes, {}, 'a.ods')).rows).toEqual([
    ['7', '00501', '30.25', 'a  b\nc'],
    ['1', '1', '1.5', null],
  ]);
});

test('an OpenDocument column that is formatted as [h]:mm holds hours', async () => {
  const bytes = zip({
    'styles.xml': '<s><number:time-style style:name="N1" number:truncate-on-overflow="false"/></s>',
    'content.xml': `<d><style:style style:name="c" style:data-style-name="N1"/><table:table table:name="S">
      <table:table-column table:default-cell-style-name="c"/><table:table-row>
      <table:table-cell office:value-type="time" office:time-value="PT07H30M00S"/></table:table-row></table:table></d>`,
  });
  expect((await importText(bytes, {}, 'a.ods')).rows).toEqual([['7.5']]);
});

test('a compressed Feather file is read', async () => {
  compressionRegistry.set(CompressionType.LZ4_FRAME, { encode: (data) => lz4.compress(data) });
  const table = tableFromArrays({ n: new Int32Array(5000).fill(7) });
  const bytes = tableToIPC(table, 'file', CompressionType.LZ4_FRAME);
  expect(bytes.length).toBeLessThan(5000);
  expect((await importText(bytes, {}, 'a.feather')).column('n')).toEqual(Array(5000).fill('7'));
});

test('JSON keyed by ID keeps the IDs, and any array can be chosen', async () => {
  expect((await importText('{"k7":{"n":1},"k9":{"n":2}}', {}, 'a.json')).rows).toEqual([
    ['k7', '1'],
    ['k9', '2'],
  ]);
  expect((await importText('{"n":{"x":1,"y":2},"t":{"x":"a","y":"b"}}', {}, 'a.json')).names).toEqual([
    'index',
    'n',
    't',
  ]);
  const text = '{"a":{"big":[{"n":1},{"n":2}],"small":[{"m":3}]}}';
  expect((await importText(text, {}, 'a.json')).settings).toMatchObject({
    records: 'a.big',
    recordPaths: ['a.big', 'a.small'],
  });
  expect((await importText(text, { records: 'a.small' }, 'a.json')).rows).toEqual([['3']]);
  await expect(importText(text, { records: 'a.none' }, 'a.json')).rejects.toThrow('no records at "a.none"');
});

test('JSON nested to the limit is read', async () => {
  const text = `${'{"a":'.repeat(31)}1${'}'.repeat(31)}`;
  expect((await importText(text, {}, 'a.json')).rows).toEqual([[text.slice(5, -1)]]);
});

test('cells that span rows of an HTML table fill them', async () => {
  const html = '<table><tr><td>a<td>b<td>c<tr><td rowspan=2>N<td colspan=2>x<br>y<tr><td>p<td>q</table>';
  expect((await importText(html, {}, 'a.html')).rows).toEqual([
    ['N', 'x\ny', null],
    ['N', 'p', 'q'],
  ]);
});

test('XML keeps nested and repeated elements, and expands no entity of its own', async () => {
  const secret = join(newFolder(), 'other.txt');
  writeFileSync(secret, 'not for import');
  const xml = `<?xml version="1.0"?><!DOCTYPE r [<!ENTITY x SYSTEM "file://${secret}">]>
    <r><o id="1"><tag>a</tag><tag>b</tag><note>&x; &amp;</note></o><o id="2"><tag>c</tag></o></r>`;
  expect((await importText(xml, {}, 'a.xml')).rows).toEqual([
    ['1', '["a","b"]', '&x; &'],
    ['2', '["c"]', null],
  ]);
  expect((await importText(xml, { records: 'o.tag' }, 'a.xml')).rows).toEqual([['a'], ['b'], ['c']]);
});

describe('a database', () => {
  const SCHEMA = `CREATE TABLE "a ""b""" (shop TEXT, id BIGINT, price DECIMAL(9, 2), code TEXT, PRIMARY KEY (id, shop));
    INSERT INTO "a ""b""" VALUES ('x', 9007199254740993, 1.25, '12'), ('y', 2, 3.75, NULL);
    CREATE TABLE later (n INTEGER); INSERT INTO later VALUES (5); CREATE VIEW shown AS SELECT 1;`;
  const makers = {
    async sqlite(path: string) {
      writeFileSync(path, new (await initSqlJs()).Database().run(SCHEMA).export());
    },
    async duckdb(path: string) {
      const instance = await DuckDBInstance.create(path);
      const connection = await instance.connect();
      await connection.run(SCHEMA);
      connection.closeSync();
      instance.closeSync();
    },
  };

  test.each(['sqlite', 'duckdb'] as const)('of %s gives its tables with their keys', async (format) => {
    const path = join(newFolder(), 'shop.db');
    await makers[format](path);
    expect(await importPath(path)).toMatchObject({
      types: ['string', 'long', 'decimal', 'string'],
      rows: [
        ['x', '9007199254740993', '1.25', '12'],
        ['y', '2', '3.75', null],
      ],
      key: ['id', 'shop'],
      settings: { format, sheets: ['a "b"', 'later'] },
    });
    expect((await importPath(path, { table: 'later' })).rows).toEqual([['5']]);
    await expect(importPath(path, { table: 'shown' })).rejects.toThrow('no table named "shown"');
  });

  test('whose changes are still in its log is refused', async () => {
    const path = join(newFolder(), 'shop.db');
    await makers.sqlite(path);
    writeFileSync(`${path}-wal`, 'pages');
    await expect(importPath(path)).rejects.toThrow('in a log beside it');
  });
});

/** The central directory of a zip file with one stored member says that this unpacks to `bytes`. */
function claimingSize(archive: Buffer, member: string, bytes: number) {
  const entry = archive.lastIndexOf(member) - 46;
  archive.writeUInt16LE(8, entry + 10);
  archive.writeUInt32LE(bytes, entry + 24);
  return archive;
}

const REPEATED_TEXT = `<table:table-row table:number-rows-repeated="9999"><table:table-cell>
  <text:p>a<text:s text:c="15000000"/>b</text:p></table:table-cell></table:table-row>`;
const REPEATED_CELL = `<table:table-row table:number-rows-repeated="1000000">
  <table:table-cell table:number-columns-repeated="1000" office:value-type="float"/></table:table-row>`;

const withStrings = () =>
  zip({
    'xl/workbook.xml': '<workbook/>',
    'xl/_rels/workbook.xml.rels':
      '<Relationships><Relationship Id="1" Type="x/sharedStrings" Target="s.xml"/></Relationships>',
    'xl/s.xml': '<sst/>',
  });

test.each<[string, () => string | Uint8Array, string]>([
  ['a.sav', () => '$FL2@(#) IBM SPSS STATISTICS', 'an SPSS file'],
  ['a.dta', () => '<stata_dta><header><release>118', 'a Stata file'],
  ['a.sas7bdat', () => Buffer.from('000000000000000000000000c2ea8160b31411cf', 'hex'), 'a SAS file'],
  ['a.bin', () => Buffer.concat([Buffer.from('head\n'), Buffer.alloc(4000)]), 'binary data'],
  ['a.html', () => '<html><p>Sign in', 'a web page with no table'],
  ['a.xls', () => HTML.slice(0, -20), 'cut short'],
  ['a.xml', () => '<r><i a="1"/><i a="2"/>', 'cut short'],
  ['a.xml', () => '<r>'.repeat(99), 'nested more than 32 deep'],
  ['a.sqlite', () => `SQLite format 3\0${'x'.repeat(999)}`, 'cut short or damaged'],
  ['a.duckdb', () => Buffer.concat([Buffer.from('12345678DUCK@'), Buffer.alloc(999)]), 'the database is damaged'],
  ['a.feather', () => 'ARROW1\0\0 and no more', 'the Arrow footer is missing'],
  ['a.zip', () => zip({ 'a.png': 'x' }), 'holds no file of a kind that can be read'],
  ['a.zip', () => zip({ 'b.zip': zip({ 'a.csv': 'a\n1\n' }) }), 'an archive within an archive'],
  ['a.zip', () => claimingSize(zip({ 'a.csv': 'a\n1\n' }), 'a.csv', 4e9), 'past the limit of 1,000 MB'],
  ['a.xlsb', () => claimingSize(zip({ 'a.bin': 'x' }), 'a.bin', 2e9), 'past the limit of 200 MB'],
  ['a.ods', () => odsOf(REPEATED_CELL), 'repeats cells more than 20,000,000 times'],
  ['a.ods', () => odsOf(REPEATED_TEXT), 'past the limit of 1,000 MB for the text of a sheet'],
  ['a.xlsx', () => claimingSize(withStrings(), 'xl/s.xml', 6e8), 'past the limit of 500 MB'],
  ['a.xlsx', () => workbook({ S: [['a'], ['x'.repeat(16_000_001)]] }), 'longer than 16,000,000 characters'],
])('%s is refused with its cause (%#)', async (name, content, cause) => {
  await expect(importText(content(), {}, name)).rejects.toThrow(cause);
});
