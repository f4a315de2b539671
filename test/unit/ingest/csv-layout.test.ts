import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { importText, previewPath, save } from './staging.ts';

const CLEAN = 'sku,name,qty\nA1,"Nut, small",3\nB2,Bolt,40\n';
const ROWS = [
  ['A1', 'Nut, small', '3'],
  ['B2', 'Bolt', '40'],
];

describe('a file as people save it gives the same table as a clean one', () => {
  test.each<[string, string | Uint8Array]>([
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['mixed line ends', 'sku,name,qty\r\nA1,"Nut, small",3\nB2,Bolt,40\r'],
    ['no last line end', CLEAN.trimEnd()],
    ['a byte-order mark and tabs', '\uFEFFsku\tname\tqty\nA1\tNut, small\t3\nB2\tBolt\t40\n'],
    ['semicolons', 'sku;name;qty\nA1;Nut, small;3\nB2;Bolt;40\n'],
    ['bars', 'sku|name|qty\nA1|Nut, small|3\nB2|Bolt|40\n'],
    ["Excel's separator line", 'sep=^\nsku^name^qty\nA1^Nut, small^3\nB2^Bolt^40\n'],
    ['a space after each comma', 'sku, name, qty\nA1, "Nut, small", 3\nB2, Bolt, 40\n'],
    ['padded headers', CLEAN.replace('sku,name,qty', ' sku ,name\u00A0,qty ')],
    ['a separator at the end of each line', CLEAN.replaceAll('\n', ',\n')],
    ['blank rows', `\n${CLEAN.replace('B2', '\n,,\n   \nB2')},,\n\n\x1A`],
    ['a title', `Stock,,\n,,\n${CLEAN}`],
    ['export details', `Exported:,2025-01-02\nBy:,Kim\n\n${CLEAN}`],
    ['comments with commas', `# made by a, b, c, d\n${CLEAN}`],
    ['group names above the header', `Item,,Stock\n${CLEAN}`],
    ['a remark below', `${CLEAN}\nSource: the stores`],
    ['a code fence', `\`\`\`csv\n${CLEAN}\`\`\`\n`],
    ['a row of totals', `${CLEAN}Total,,43\n`],
    ['UTF-16 with no byte-order mark', iconv.encode(CLEAN, 'utf-16be')],
    ['UTF-32', iconv.encode(CLEAN, 'utf-32le', { addBOM: true })],
    ['gzip', gzipSync(CLEAN)],
  ])('%s', async (_, content) => {
    expect(await importText(content)).toMatchObject({
      names: ['sku', 'name', 'qty'],
      types: ['string', 'string', 'integer'],
      rows: ROWS,
    });
  });

  test.each(['all.csv', 'order.csv', "r[1] *?'.CSV", 'données 表.csv.gz', 'no-extension'])('named %s', async (name) => {
    expect((await importText(CLEAN, {}, name)).rows).toEqual(ROWS);
  });
});

describe('encodings', () => {
  test('UTF-16 is not taken for Windows-1252', async () => {
    const file = await importText(iconv.encode('town\tpop\r\nŁódź\t7\r\n', 'utf-16le', { addBOM: true }));
    expect(file).toMatchObject({ names: ['town', 'pop'], rows: [['Łódź', '7']], settings: { encoding: 'UTF-16LE' } });
  });

  test.each([0, 50_000])('Windows-1252 keeps its euro sign after %i ASCII rows', async (count) => {
    const file = await importText(iconv.encode(`item;note\n${'tea;hot\n'.repeat(count)}café;à 5 €\n`, 'windows-1252'));
    expect(file.rows.at(-1)).toEqual(['café', 'à 5 €']);
    expect(file.settings.encoding).toBe('windows-1252');
  });

  test.each([
    ['windows-1250', 'obec;počet\nKroměříž;4\nPříbram;9\n'],
    ['windows-1250', 'opis;kwota\nOpłata za książkę;4\nPrzelew przychodzący;9\n'],
    ['windows-1251', 'город;число\nКазань;4\n'],
    ['windows-1252', 'Ort;Gebühr\nKöln;4\nMálaga;9\n'],
    ['windows-1252', 'id,name\n1,Hélène\n'],
    ['windows-1252', 'id,note\n1,it’s Zoë\n'],
    ['shift_jis', '都市,人口\n大阪,4\n'],
    ['big5', '城市,價格\n台北,4\n高雄,9\n'],
    ['macintosh', 'cidade;população\nSão João;4\nGuimarães;9\n'],
  ])('a short file in %s', async (encoding, text) => {
    expect((await importText(iconv.encode(text, encoding))).rows).toEqual((await importText(text)).rows);
  });

  test('a preview shows how the file reads in each', async () => {
    const { encodings } = await previewPath(save('a.csv', iconv.encode('a,b\nМосква,1\n', 'koi8-r')));
    expect(encodings).toContainEqual({ name: 'KOI8-R', sample: 'Москва,1' });
  });

  test('the choice can be changed', async () => {
    const bytes = iconv.encode('a,b\nМосква,1\n', 'koi8-r');
    expect((await importText(bytes, { encoding: 'koi8-r' })).rows).toEqual([['Москва', '1']]);
    await expect(importText(bytes, { encoding: 'klingon' })).rejects.toThrow('no encoding named "klingon"');
  });

  test('a character that straddles two chunks is still UTF-8', async () => {
    const file = await importText(`a,b\n${'表示😀,é\n'.repeat(80_000)}`);
    expect(new Set(file.rows.flat())).toEqual(new Set(['表示😀', 'é']));
  });

  test.each([
    ['cut inside a character', Buffer.from('a,b\ncafé,thé').subarray(0, -1)],
    [
      'with one stray byte far down',
      Buffer.concat([Buffer.from(`a,b\n${'é,1\n'.repeat(99)}${'x,1\n'.repeat(99_999)}`), Buffer.of(0xe9, 44, 49, 10)]),
    ],
  ])('UTF-8 %s is refused, not garbled', async (_, bytes) => {
    await expect(importText(bytes)).rejects.toThrow('it is UTF-8 in part');
    expect((await importText(bytes, { encoding: 'utf-8' })).said).toContain('not valid utf-8');
  });
});

describe('headers', () => {
  test('skipped titles are reported with their lines', async () => {
    const file = await importText('Stock report\n# draft\nsku,qty\nA1,3\n');
    expect(file).toMatchObject({ rows: [['A1', '3']], settings: { headerRow: 3 } });
    expect(file.said).toContain('line 1 ("Stock report"), line 2 ("# draft")');
  });

  test.each([
    ['note\nfine\nlate;resend\n', ['fine', 'late;resend']],
    ['note\nSmith, Jo\nLee, Bo\n', ['Smith, Jo', 'Lee, Bo']],
    ['note\nfine\n""\nlate\n', ['fine', '', 'late']],
  ])('data is not taken for a title in %j', async (text, values) => {
    expect((await importText(text)).column('note')).toEqual(values);
  });

  test('a new name never takes one that the file uses', async () => {
    const file = await importText('tel_1,tel,tel,TEL,,tel_2\n1,2,3,4,5,6\n');
    expect(file.names).toEqual(['tel_1', 'tel', 'tel_3', 'TEL_4', 'column_5', 'tel_2']);
    expect(file.columns.map(({ sourceName }) => sourceName)).toEqual(['tel_1', 'tel', 'tel', 'TEL', '', 'tel_2']);
    expect(file.rows).toEqual([['1', '2', '3', '4', '5', '6']]);
  });

  test.each([
    [',a,b\nx,p,q\ny,1,2\nz,3,4\nw,5,6\n', ['column_1', 'a', 'b']],
    ['country,2019,2020\nPeru,1,2\nChad,3,4\n', ['country', '2019', '2020']],
    ['0,1,2\n5,6,9\n', ['0', '1', '2']],
    ['#id,kind\nA,cat\nB,dog\n', ['#id', 'kind']],
    ['# of,kind\nfew,cat\nmany,dog\n', ['# of', 'kind']],
    ['name,\nAnn,x\nBo,y\n', ['name', 'column_2']],
    ['"a\nb","x"");--",_source_uri,file_row_number\n1,2,3,4\n', ['a b', 'x");--', '_source_uri', 'file_row_number']],
  ])('the first row is the header of %j', async (text, names) => {
    expect((await importText(text)).names).toEqual(names);
  });

  test('a first row of data is kept as data, unless the user says otherwise', async () => {
    const text = '7,Ann,2025-01-02\n9,Bo,2025-01-03\n';
    expect((await importText(text)).column('column_2')).toEqual(['Ann', 'Bo']);
    expect((await importText(text, { headerRow: 1 })).column('Ann')).toEqual(['Bo']);
    expect((await importText('a,b\nc,d\n', { headerRow: 0 })).rows).toHaveLength(2);
    await expect(importText(text, { headerRow: 9 })).rejects.toThrow('header row 9 is blank or past the end');
  });

  test('a header far down can be chosen', async () => {
    expect((await importText(`${'x\n'.repeat(300)}${CLEAN}`, { headerRow: 301 })).rows).toEqual(ROWS);
  });

  test('a header alone gives empty columns', async () => {
    const file = await importText('a,b\n');
    expect(file).toMatchObject({ names: ['a', 'b'], rows: [], columns: [{ empty: true }, { empty: true }] });
  });
});

describe('every record is accounted for', () => {
  test('an unquoted empty cell is null and a quoted one is empty', async () => {
    expect((await importText('a,b\n1,\n2,""\n3,x\0\n')).column('b')).toEqual([null, '', 'x\0']);
  });

  test('stray quotes are text', async () => {
    const file = await importText('part;qty\npipe 3" wide;4\n"Big" Al;9\n"a "b" c";1\n"open;2\n"x";3\n');
    expect(file.column('part')).toEqual(['pipe 3" wide', '"Big" Al', 'a "b" c', '"open', 'x']);
    expect(file.said).toContain('stray quotes as text: lines 3, 4, 5');
  });

  test('a separator may stand inside ="…"', async () => {
    expect((await importText('a,b\n="Lee, Bo",1\n')).rows).toEqual([['Lee, Bo', '1']]);
  });

  test('quotes may be escaped with backslashes', async () => {
    expect((await importText('a,b\n"say \\"hi\\", then go",1\n')).rows).toEqual([['say "hi", then go', '1']]);
  });

  test('cells beyond the header are kept and flagged', async () => {
    const file = await importText('a,b\n1,2,9\n3,4,9\n');
    expect(file.column('column_3')).toEqual(['9', '9']);
    expect(file.said).toContain('more cells than the header keep them in added columns: lines 2, 3');
  });

  test('ragged records deep in a large file are reported by line', async () => {
    const body = '1,"two\nlines",3\n'.repeat(30_000);
    const file = await importText(`a,b,c\n${body}4,x\n${body}5,y,6,extra\n${body}`);
    expect(file.rows).toHaveLength(90_002);
    expect([file.rows[30_000], file.rows[60_001]]).toEqual([
      ['4', 'x', null, null],
      ['5', 'y', '6', 'extra'],
    ]);
    expect(file.said).toMatch(/fewer cells.*line 60002\.\n.*more cells.*line 120003\./);
  });

  test('a sparse last record is no remark, and a company named Total is no sum', async () => {
    expect((await importText('name,a,b\nAnn,1,2\nBo,3,4\nCy,,\n')).column('name')).toEqual(['Ann', 'Bo', 'Cy']);
    expect((await importText('name,a\nAnn,x\nBo,y\n\nCy,\n')).column('name')).toEqual(['Ann', 'Bo', 'Cy']);
    expect((await importText('firm,sales\nEni,1\nBP,3\nTotal,9\n')).column('sales')).toEqual(['1', '3', '9']);
  });

  test('a preview shows the first rows as they will be imported', async () => {
    const preview = await previewPath(save('big.csv', `day;kg\n${'01/02/2025;2,5\n'.repeat(50_000)}"cut`));
    expect(preview).toMatchObject({
      fileName: 'big.csv',
      settings: { format: 'csv', encoding: 'UTF-8', delimiter: ';', headerRow: 1 },
      columns: [{ needsDateOrder: true }, { name: 'kg', type: { kind: 'decimal' } }],
    });
    expect(preview.rows).toEqual(Array.from({ length: 100 }, () => ['01/02/2025', '2.5']));
  });
});

test.each([2, 30_000])('two files of %i records joined end to end read as one table', async (count) => {
  const half = `\uFEFFsku,qty\n${'ITEM-1,3\n'.repeat(count)}`;
  const file = await importText(half + half);
  expect(file.types).toEqual(['string', 'integer']);
  expect(file.column('qty')).toHaveLength(2 * count);
  expect(file.notes.join()).toContain('repeats of the header');
});
