import { describe, expect, test } from 'vitest';
import type { ReadOptions } from '#shared/features/import.ts';
import { importText, previewPath, save } from './staging.ts';

/** The names and then the rows, each as one text. */
async function tableOf(text: string, options: ReadOptions = {}) {
  const { names, rows } = await importText(text, options);
  return [names, ...rows].map((cells) => cells.join('|'));
}

const STATEMENT = 'When,What,Sum\n2025-05-01,Wage,900.00\n2025-05-02,Bus,-2.50\n';
const STATEMENT_ROWS = ['When|What|Sum', '2025-05-01|Wage|900.00', '2025-05-02|Bus|-2.50'];

describe('what stands above the table is left out', () => {
  test.each([
    ['a summary as wide as the table', 'Holder,Kim,CHF\nOpening,10.00,CHF\nLimit,500.00,CHF\n\n'],
    ['a list of details', 'Bank,Alpine\nHolder,Kim\nFrom,2025-05-01\nTo,2025-05-31\n\n'],
    ['details with no gap', 'Bank,Alpine\nBalance,10.00\n'],
    ['a small table of balances', 'Currency,In,Out\nCHF,900.00,2.50\n\n'],
    ['comments that hold the separator', '#Meter 4, hall B, east\n#Read: daily\n\n'],
    ['such comments with no gap', '#Meter: 4, hall B, east\n'],
    ['a wide summary with no gap', 'Holder,Kim,CHF\nOpening,10.00,CHF\nLimit,500.00,CHF\n'],
    [
      'details of several kinds',
      'Probe,P-4,north\nWho,Kim,lab\nAt,2025-05-01,09:00\nGain,2,dB\nCut,9,Hz\nMode,AC,on\n\n',
    ],
    ['details that are all words', 'Report,Spending,May\nAuthor,Kim,Sales\nFilter,None,All\n\n'],
    ['a padded title and details', 'Spending,,\nPeriod,2025-05-01,2025-05-31\nCurrency,CHF,\n'],
    ["other programs' comments", '// made by Kim, in May\n// draft, unchecked, old\n'],
    ['more comments than a sample has rows', '# a note, and more\n'.repeat(250)],
  ])('%s', async (_, above) => {
    expect(await tableOf(above + STATEMENT)).toEqual(STATEMENT_ROWS);
  });
});

describe('what stands below it is left out', () => {
  test.each([
    ['a total in another language', 'Yhteensä,,897.50\n'],
    ['a total with no label', ',,897.50\n'],
    ['a total with its label beside the sum', ',Total:,897.50\n'],
    ['a closing balance', 'Closing balance,2025-05-31,1897.50\n'],
    ['a closing balance with no date', ',Closing balance,1897.50\n'],
    ['a total of amounts before they were rounded', 'Total,,897.51\n'],
    ['another table of words', '\nName,Role,Branch\nKim,Owner,Bern\n'],
    ['a count of rows', 'Records,2\n'],
    ['a dated closing balance', '2025-05-31,Closing balance,1897.50\n'],
    ['a balance in any language', 'Loppusaldon määrä,,1897.50\nTapahtumia,2,\n'],
    ['a trailer', 'EOF\n'],
    ['a total beneath a line', '-----,---,---\nTotal,,897.50\n'],
    ['a total and an average', 'Total,,897.50\nAverage,,448.75\n'],
    ['numbered notes', '\nNotes:\n1,Wages are net\n2,Fares are gross\n'],
    ['another table apart from its title', '\nFees\n\nKind,Count\nCard,1\nPost,4\n'],
    ['the same names under another title', '\nJune\nWhen,What,Sum\n2025-06-01,Wage,900.00\n'],
    ['a total and then remarks', 'Summe,,897.50\n\nPrinted:,2025-06-01\nAll amounts are in francs\n'],
    ['another table', '\nFees\nKind,Count\nCard,1\nPost,4\n'],
    ['another table of the same width', ',,\nBranch,Staff,Floors\nBern,4,1\nChur,2,1\n'],
  ])('%s', async (_, below) => {
    const file = await importText(STATEMENT + below);
    expect([file.types, file.rows.length]).toEqual([['date', 'string', 'decimal'], 2]);
    expect(file.said).toMatch(/lines? \d/);
  });

  test('the second table is offered, and read on request', async () => {
    const text = `${STATEMENT}\nKind,Count,Rate,Cap\nCard,1,2,3\nPost,4,5,6\n`;
    expect((await importText(text)).said).toContain('--header-row 5');
    expect(await tableOf(text, { headerRow: 5 })).toEqual(['Kind|Count|Rate|Cap', 'Card|1|2|3', 'Post|4|5|6']);
  });

  test('subtotals between the records, in amounts with a currency and a decimal comma', async () => {
    const text =
      'Ort;Betrag\nUlm;1.000,50 €\nHof;2,25 €\nZwischensumme;1.002,75 €\nKiel;4,00 €\nZwischensumme;4,00 €\nGesamt;1.006,75 €\n';
    expect(await tableOf(text)).toEqual(['Ort|Betrag', 'Ulm|1000.50', 'Hof|2.25', 'Kiel|4.00']);
  });
});

test.each([
  ['named after their group', 'N,a,1\nN,b,2\nN Total,,3\nS,c,5\nS Total,,5\nGrand Total,,8\n'],
  ['with a dash for a label', 'N,a,1\nN,b,2\n-,-,3\nS,c,5\n-,-,5\n—,,8\n'],
  ['with no label', 'N,a,1\nN,b,2\n,,3\nS,c,5\n,,5\n,,8\n'],
])('subtotals %s are left out', async (_, body) => {
  expect(await tableOf(`area,shop,n\n${body}`)).toEqual(['area|shop|n', 'N|a|1', 'N|b|2', 'S|c|5']);
});

test('one name beside a blank corner heads a table beneath titles', async () => {
  const text = 'Mill Ltd\nAccounts for May\n\n,Amount\nSales,900\nRent,-300\nPower,-45\n\nPrinted on a Friday\n';
  expect(await tableOf(text)).toEqual(['column_1|Amount', 'Sales|900', 'Rent|-300', 'Power|-45']);
});

test('labels beneath coded names are their descriptions, and remarks in a first record are not', async () => {
  const records = 'A1,Ash,50,12\nA2,Elm,70,(X)\nA3,Oak,71,*****\nA4,Yew,9,3\n';
  const table = (second) => tableOf(`ID,PLACE,P1,P2\n${second}\n${records}`);
  expect(await table('Area,Name of area,Estimate!!Total,Margin of error!!Total')).toHaveLength(5);
  expect(await table('A0,Fir,absent,withdrawn')).toHaveLength(6);
});

test('a record with blank labels that happens to be a small sum stays', async () => {
  expect((await importText('area,shop,n\nN,a,1\nS,b,2\n,,3\nS,c,5\n')).rows).toHaveLength(4);
});

test.each([
  ['of one record', 'item,n\na,7\nTotal,7\n', 1],
  ['called All', 'item,n\na,3\nb,4\nAll,7\n', 2],
  ['called All items', 'item,n\na,3\nb,4\nAll items,7\n', 2],
  ['with a dash', 'item,n\na,3\nb,4\n-,7\n', 2],
  ['of zero', 'item,n\na,7\nb,-7\nTotal,0\n', 2],
  ['with only the currency beside it', 'item,n,in\na,7,EUR\nb,2,EUR\n,9,EUR\n', 2],
  ['beside an average time', 'page,views,time\na,700,0:01:12\nb,20,0:00:40\n,720,0:01:10\n', 2],
  ['beneath labels that are written once', 'area,shop,n\nN,a,7\n,b,2\n,,9\n', 2],
  ['and titles on every page', 'Stock\nPage 1\nitem,n\na,7\n\nStock\nPage 2\nitem,n\nb,2\nTotal,9\n', 2],
])('a total %s is left out', async (_, text, count) => {
  expect((await importText(text)).rows).toHaveLength(count);
});

test.each([
  ['of numbers', 'item,qty\ntea,1\noil,2\n', ['item|qty', 'tea|1', 'oil|2']],
  ['of words', 'name,town\nAnn,Bath\nBo,York\n', ['name|town', 'Ann|Bath', 'Bo|York']],
])('a small table %s above a larger one is the one read', async (_, first, table) => {
  const text = `${first}\nshop,staff,vans\n${'Bern,4,1\n'.repeat(30)}`;
  expect(await tableOf(text)).toEqual(table);
  expect((await importText(text)).said).toContain('--header-row 5');
});

test.each([
  ['a row that happens to be the sum', 'shop,n\na,1\nb,2\nc,3\n'],
  ['a firm whose name starts with Total', 'firm,n\nEni,4\nBP,5\nTotal Energies,9\n'],
  ['such a name beside a number that only repeats', 'firm,since\nEni,2020\nBP,\nTotal Wine,2020\n'],
  ['All beside a number that only repeats', 'size,n\nS,0\nM,5\nAll,5\n'],
  ['a dash where others have one too', 'shop,n\n-,1\nb,2\n-,3\n'],
  ['a blank label where others are blank too', 'shop,n\n,1\nb,2\n,3\n'],
  ['Total as one value of a dimension', 'land,sex,n\nPeru,Men,1\nPeru,Women,2\nPeru,Total,3\nChad,Men,4\n'],
  ['a word among the first numbers', 'shop,n,m\na,unknown,closed\nb,2,3\nc,4,5\nd,6,7\n'],
  ['a word among the last dates', 'day,n\n2025-01-01,1\n2025-01-02,2\npending,7\n'],
  ['the same words in a first row of numbers', 'a,b\nsee log,see log\n1,5\n2,7\n'],
  ['codes that start with letters', 'zip,door\nSW1A,12b\n10001,5\n20002,7\n'],
  ['a record that is not dated yet', 'day,what,n\n2025-01-01,a,1\n2025-01-02,b,2\npending,,7\n'],
  ['balances as a kind of record', 'day,kind,n\n2025-01-31,Closing balance,1\n2025-02-28,Closing balance,2\n'],
  ['a label that is written once', 'area,n\nN,1\nS,2\n,3\nE,4\n'],
  ['a gap among the records', 'shop,n\na,1\nb,2\n\nc,5\nd,4\n'],
  ['a gap beneath the header', 'shop,n\n\na,many\nb,2\nc,5\nd,4\n'],
  ['a record that mentions records', 'shop,n\na,1\nb,2\nOld Records,2\n'],
])('%s is data', async (_, text) => {
  expect(await tableOf(text)).toEqual(
    text
      .split('\n')
      .filter(Boolean)
      .map((line) => line.replaceAll(',', '|')),
  );
});

test.each(['All', '-'])('a subtotal labelled %s is found deep in a large file', async (label) => {
  const group = 'tea,2\n'.repeat(500);
  expect((await importText(`item,n\n${group}${label},1000\n${group}`)).rows).toHaveLength(1000);
});

test('comments go on among the records of a file that opens with them', async () => {
  expect(await tableOf('# run 1\nx,y\n1,2\n# paused, resumed\n3,4\n')).toEqual(['x|y', '1|2', '3|4']);
});

describe('tables side by side', () => {
  const text = `item,n,,van,km\ntea,1,,red,10\noil,2,,blue,20\nrye,4,,Total,30\n${'fig,1,,,\n'.repeat(200)}Total,207,,,\n`;

  test('are read one at a time, each without its total', async () => {
    const first = await importText(text);
    expect([first.names, first.rows.length]).toEqual([['item', 'n'], 203]);
    expect(first.said).toContain('--first-column 4');
    expect(await tableOf(text, { firstColumn: 4 })).toEqual(['van|km', 'red|10', 'blue|20']);
    expect((await importText(text, { lastColumn: 1 })).names).toEqual(['item']);
    expect((await importText(text, { firstColumn: 1 })).names).toEqual(['item', 'n', 'van', 'km']);
    await expect(importText(text, { firstColumn: 9 })).rejects.toThrow('the chosen columns hold nothing');
  });

  test.each([
    ['of one length', 'item,n,,van,km\ntea,1,,red,10\noil,2,,blue,20\n'],
    ['of more figures', 'item,n,,plan,gap\ntea,1,,5,4\noil,2,,5,3\nrye,4,,,\nfig,9,,,\n'],
    ['filled here and there', 'item,n,,why,back\ntea,1,,,\noil,2,,torn,2\nrye,4,,late,1\nfig,9,,,\nnut,8,,,\n'],
  ])('are not seen where a spacer parts columns %s', async (_, spaced) => {
    expect((await importText(spaced)).names).toHaveLength(4);
  });
});

describe('a file with no header', () => {
  test('numbers its columns by their place, whichever are empty', async () => {
    expect((await tableOf('2025-01-02,-3.00,,Cafe\n2025-01-03,4.00,,Pay\n'))[0]).toBe(
      'column_1|column_2|column_3|column_4',
    );
  });

  test.each([
    '20250102;Cafe;;420\n',
    ';Cafe;2025-01-02;4,20\n7;Pay;2025-01-03;9,00\n',
    'A1;Cafe;NA\nA2;Pay;3\nA3;Bus;4\n',
    'May\n2025-01-02;Cafe;4,20\n2025-01-03;Pay;9,00\n',
    '2025-01-02;Cafe;;4,20\n',
    '2025-01-02;Cafe;;4,20\n2025-01-03;Pay;9,00;\n2025-01-04;Bus;;2,00\n',
  ])('keeps its first record: %j', async (text) => {
    expect((await importText(text)).rows[0]?.[1]).toBe('Cafe');
  });

  test.each([
    'Ann Lee,ann@mail.example\nBo Ek,bo@work.example\n',
    'K-101,Hinge\nK-102,Latch\nK-17,Bolt\n',
    'Ann,Leeds\nBo,York\nCy,Leeds\n',
  ])('keeps a first record of nothing but text: %j', async (text) => {
    expect((await tableOf(text)).slice(1)).toEqual(text.trim().replaceAll(',', '|').split('\n'));
  });

  test.each([
    ['Ann,Leeds\nBo,York\nCy,Bath\n', true],
    ['Name,Home\nBo,York\nCy,Name\n', false],
    ['etunimi,kaupunki\nBo,York\nCy,Bath\n', false],
    ['Osoite\nann@mail.example\nbo@work.example\n', false],
  ])('is told from one with names, or the doubt is said: %j', async (text, isInDoubt) => {
    const { rows, said } = await importText(text);
    expect([rows.length, said.includes('--header-row 0')]).toEqual([2, isInDoubt]);
  });
});

describe('a header of several rows', () => {
  test.each([
    [',May,,June,\nShop,In,Out,In,Out\n', 'Shop|May In|May Out|June In|June Out'],
    ['Shop,May,,June,\n,In,Out,In,Out\n', 'Shop|May In|May Out|June In|June Out'],
    ['Shop,May,May,June,June\n,In,Out,In,Out\n', 'Shop|May In|May Out|June In|June Out'],
    ['Report\n\n,2024,,2025,\nShop,Q3,Q4,Q1,Q2\n', 'Shop|2024 Q3|2024 Q4|2025 Q1|2025 Q2'],
    ['Shop,Area,Size,Marks,\n,,Staff,Food,Decor\n', 'Shop|Area|Size Staff|Marks Food|Marks Decor'],
    ['Shop,Area,Staff,Marks,\n,,,Food,Decor\n', 'Shop|Area|Staff|Marks Food|Marks Decor'],
  ])('%j', async (header, names) => {
    expect(await tableOf(`${header}a,1,2,3,4\nb,5,6,7,9\n`)).toEqual([names, 'a|1|2|3|4', 'b|5|6|7|9']);
  });

  test('can be asked for, or refused', async () => {
    expect(await tableOf('Shop,Net\nname,sales\na,b\n', { headerRows: 2 })).toEqual(['Shop name|Net sales', 'a|b']);
    expect((await tableOf(',May,,June,\nShop,In,Out,In,Out\na,1,2,3,4\n', { headerRows: 1 }))[0]).toBe(
      'Shop|In|Out|In_2|Out_2',
    );
  });

  test('units and questions become properties, and dashes go', async () => {
    const measured = await importText('site,mass,speed\n----,----,-----\n,[kg],km/h\na,1,2\n');
    expect(measured.rows).toEqual([['a', '1', '2']]);
    expect(measured.properties).toEqual([
      { attribute: 'mass', key: 'unit', value: 'kg' },
      { attribute: 'speed', key: 'unit', value: 'km/h' },
    ]);
    const id = (name: string) => `"{""ImportId"":""${name}""}"`;
    const survey = await importText(`Finished,Q7\nFinished,How far is it?\n${id('finished')},${id('QID7')}\n1,12\n`);
    expect(survey).toMatchObject({
      rows: [['1', '12']],
      properties: [{ attribute: 'Q7', key: 'description', value: 'How far is it?' }],
    });
  });

  test.each([
    ['a logger', 'TOA5,Hill,CR6,41,v9,met,77,Day\nat,mass,heat\nTS,kg,Deg C\n,Smp,Avg\n', 'kg'],
    ['units in words', 'at,mass,heat\nUTC,tonnes,degree_C\n', 'tonnes'],
    ['descriptions', 'at,mass,heat\nDay of the visit,Weight when dry,Heat at noon\n', 'Weight when dry'],
    ['widths and types', '# gauge 4\nat,mass,heat\n20d,14n,14n\n', undefined],
    ['an opening balance', 'at,mass,heat\nOpening balance,,9\n', undefined],
  ])('the records start beneath %s', async (_, head, property) => {
    const file = await importText(`${head}2025-01-01,1,2\n2025-01-02,3,5\n`);
    expect([file.names, file.types, file.rows.length]).toEqual([
      ['at', 'mass', 'heat'],
      ['date', 'integer', 'integer'],
      2,
    ]);
    expect(file.properties.find(({ attribute }) => attribute === 'mass')?.value).toBe(property);
  });

  test.each([
    '"plot" "mass"\n"4" "x" 1.5\n"9" "y" 2.5\n',
    '"plot","mass"\n"4","x",1.5\n"9","y",2.5\n',
    'plot,mass\n1,x,1.5\n2,y,2.5\n',
  ])("R's row names in %j", async (text) => {
    expect((await importText(text)).column('plot')).toEqual(['x', 'y']);
  });
});

describe('text with no separator', () => {
  test.each([
    ['t x y\n0.5 1 2\n1.5 3 4\n', ['t|x|y', '0.5|1|2', '1.5|3|4']],
    [
      'Town        Heads  Note\nSan Remo  1,250.5\nBra            17  on a hill\n',
      ['Town|Heads|Note', 'San Remo|1250.5|', 'Bra|17|on a hill'],
    ],
    ['id  item\n--- -------\n  1 mint tea\n\n(1 row affected)\n', ['id|item', '1|mint tea']],
    ['id name mark\n1 ann 3.5\n2 bo 4.5\n', ['id|name|mark', '1|ann|3.5', '2|bo|4.5']],
    ['RUN NO.  1\n t   x   y\n 0.5 1.5 2\n 1.5 3.5 4\n', ['t|x|y', '0.5|1.5|2', '1.5|3.5|4']],
    ['\x1B[1mjob    runs\x1B[0m\n\x1B[32mweb\x1B[0m    12\nqueue  7\n', ['job|runs', 'web|12', 'queue|7']],
    [
      '+----+------+\n| id | item |\n+----+------+\n|  1 | tea  |\n|  2 | rice |\n+----+------+\n2 rows in set (0.01 sec)\n',
      ['id|item', '1|tea', '2|rice'],
    ],
    ['1 0.5  4.5\n2 0.5  MM\n3 1.5  6.5\n', ['column_1|column_2|column_3', '1|0.5|4.5', '2|0.5|MM', '3|1.5|6.5']],
    ['full name\nAnn Lee\nBo Chan\n', ['full name', 'Ann Lee', 'Bo Chan']],
    ['mass\n1,5\n2,5\n', ['mass', '1.5', '2.5']],
    ['net pay\n1 250\n2 500\n', ['net pay', '1250', '2500']],
  ])('%j', async (text, table) => {
    expect(await tableOf(text)).toEqual(table);
  });

  test('keeps a value whole that outgrows its column far down', async () => {
    const file = await importText(`Town      Heads\n${'San Remo     12\n'.repeat(200)}Bra     1234567\n`);
    expect(file.rows.at(-1)).toEqual(['Bra', '1234567']);
  });

  test('is cut at the widths that are given, and loses nothing past them', async () => {
    expect(await tableOf('idname\n01Zoë 7\n02😀o  8\n', { widths: [2, 4] })).toEqual([
      'id|name|column_3',
      '01|Zoë|7',
      '02|😀o|8',
    ]);
  });
});

describe("every row is within the user's reach", () => {
  const text = 'Stock\nsku,n\na,1\nb,2\nTotal,3\n';
  test.each<[ReadOptions, string[]]>([
    [{ keepRows: [5] }, ['a|1', 'b|2', 'Total|3']],
    [{ keepRows: [1] }, ['Stock|', 'a|1', 'b|2']],
    [{ skipRows: [3, 5] }, ['b|2']],
    [{ lastRow: 3 }, ['a|1']],
    [{ lastRow: 5 }, ['a|1', 'b|2', 'Total|3']],
    [{ lastRow: 3, keepRows: [5] }, ['a|1', 'Total|3']],
  ])('%j', async (options, rows) => {
    expect(await tableOf(text, options)).toEqual(['sku|n', ...rows]);
  });

  test('a preview gives the role of each', async () => {
    const { sourceRows = [] } = await previewPath(save('a.csv', text), { skipRows: [3] });
    expect(sourceRows.map(({ role }) => role)).toEqual(['title', 'header', 'skipped', 'record', 'record']);
    const long = await previewPath(save('a.csv', `sku,n\n${'a,1\n'.repeat(5000)}Total,5000\n`));
    expect(long.sourceRows?.at(-1)).toEqual({ line: 5002, role: 'total', cells: ['Total', '5000'] });
  });
});

describe.each([300, 30_000])('among %i records', (count) => {
  const records = 'some item,7,a note\n'.repeat(count / 2);
  test.each([
    ['a padded repeat of the header', `${records}item,n,note \n${records}`],
    ['a blank row', `${records} ,,\n${records}`],
    ['a subtotal', `${records}Subtotal,${count * 3.5},\n${records}`],
    ['a subtotal with every label', `${records}SUBTOTAL,${count * 3.5},north\n${records}`],
    ['a subtotal with no label', `${records},${count * 3.5},\n${records}`],
    ['a total with no label', `${records}${records},${count * 7},\n`],
    ['a closing count', `${records}${records}Rows,${count},\n`],
    ['another table', `${records}${records}\nkind,size,rate\n${'k,1,2\n'.repeat(50)}`],
    ['a cell written as a formula', `${records}${records.replace('7', '="7"')}`],
  ])('%s is no record', async (_, body) => {
    const file = await importText(`item,n,note\n${body}`);
    expect([file.rows.length, file.types[1]]).toEqual([count, 'integer']);
  });
});
