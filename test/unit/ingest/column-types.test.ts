import { describe, expect, test } from 'vitest';
import type { ReadOptions } from '#shared/features/import.ts';
import { importText } from './staging.ts';

async function columnOf(values: string[], options: ReadOptions = {}, separator = ',') {
  const lines = values.map((value) => `k${separator}"${value}"\n`);
  const file = await importText(`key${separator}v\n${lines.join('')}`, options);
  return { type: file.types[1], values: file.column('v'), said: file.said };
}

describe('a column takes a type that all its values fit', () => {
  test.each<[string, string[], (string | null)[]?]>([
    ['integer', ['0', '-2147483648', '2147483647']],
    ['long', ['1', '2147483648']],
    ['long', ['9007199254740993', '9007199254740992', '-9223372036854775808']],
    ['integer', [' 12 ', '', ' ', '+5', '-3'], ['12', null, null, '5', '-3']],
    ['decimal', ['12.50', '-0.05']],
    ['decimal', ['12.5', '3', '.097'], ['12.5', '3', '0.097']],
    ['decimal', ['0.12345678901234567890123', '1.5']],
    ['decimal', ['1,234.50', '12,34,567.00'], ['1234.50', '1234567.00']],
    ['decimal', ['1.234,5', '2,75'], ['1234.5', '2.75']],
    ['decimal', ['1\u00A0234,5', '1 000'], ['1234.5', '1000']],
    ['decimal', ["1'234.5", '(2.5)', '3.5-', '\u22124.5'], ['1234.5', '-2.5', '-3.5', '-4.5']],
    ['integer', ['1,234', '12'], ['1234', '12']],
    ['double', ['134.89657830525067', '0.0012345678901234567']],
    ['double', ['1.5E+3', 'NaN', '-inf'], ['1500.0', 'nan', '-inf']],
    ['decimal', ['(£1,250.00)', '-£3.15', '£ -4.00', '£18.40'], ['-1250.00', '-3.15', '-4.00', '18.40']],
    ['decimal', ['1.234,50\u00A0€', '-2,00 €'], ['1234.50', '-2.00']],
    ['decimal', ['12 RON', '3,50 RON'], ['12', '3.5']],
    ['decimal', [' $   1,200.00 ', ' $-   ', ' $  (50.00)'], ['1200.00', null, '-50.00']],
    ['integer', ['¥1,200', '¥80'], ['1200', '80']],
    ['decimal', ['45.2%', '9 %', '(0.07%)', '100%'], ['0.452', '0.09', '-0.0007', '1']],
    ['decimal', ['0', '0.00', '2.50'], ['0', '0', '2.5']],
    ['decimal', ['-1.5', '-1.50'], ['-1.5', '-1.5']],
    ['date', ['02.03.2025', '5. 3. 2025'], ['2025-03-02', '2025-03-05']],
    ['date', ['2025.04.19.', 'Feb-2019', 'March 2020'], ['2025-04-19', '2019-02-01', '2020-03-01']],
    ['boolean', ['TRUE', ' false'], ['true', 'false']],
    ['date', ['2024-02-29', '0001-01-01', '9999-12-31']],
    ['date', ['04/05/2025', '23/05/2025'], ['2025-05-04', '2025-05-23']],
    ['date', ['4/5/25', '5/23/1999', '1/1/69'], ['2025-04-05', '1999-05-23', '1969-01-01']],
    ['date', ['31.01.2025', '2025-02-01'], ['2025-01-31', '2025-02-01']],
    [
      'date',
      ['3 Jan 2025', '4 June 2025', '05-MAR-24', 'May 6, 2025', '2025/1/2'],
      ['2025-01-03', '2025-06-04', '2024-03-05', '2025-05-06', '2025-01-02'],
    ],
    ['time', ['13:30', '9:05:01.25', '1:05 PM'], ['13:30:00', '09:05:01.25', '13:05:00']],
    ['timestamp', ['2025-01-02T10:00:00.000001', '2025-01-02T10:00:00.000002']],
    ['timestamp', ['2025-01-02T10:00:00.123456789']],
    ['timestamp', ['2025-01-02', '2025-01-02 7:45'], ['2025-01-02T00:00:00', '2025-01-02T07:45:00']],
    ['timestamp', ['1/22/2020 12:05:00 AM', '1/23/20 17:00'], ['2020-01-22T00:05:00', '2020-01-23T17:00:00']],
    [
      'timestamp',
      ['2025-01-02T10:00Z', '2025-01-02 10:00:00-05:30', '2025-01-02 10:00:00+0100', '2025-01-02 01:00+02'],
      ['2025-01-02T10:00:00Z', '2025-01-02T15:30:00Z', '2025-01-02T09:00:00Z', '2025-01-01T23:00:00Z'],
    ],
    [
      'timestamp',
      ['2025-01-02 10:00:00 UTC', 'Thu, 2 Jan 2025 10:00:00 -0030'],
      ['2025-01-02T10:00:00Z', '2025-01-02T10:30:00Z'],
    ],
    ['timestamp', ['2025-01-02T10:00:00.123456789+05:30'], ['2025-01-02T04:30:00.123456789Z']],
  ])('%s: %j', async (type, source, values = source) => {
    expect(await columnOf(source)).toMatchObject({ type, values });
  });

  test.each([
    [['00731', '54000']],
    [['89440000000000000011', '89440000000000000012']],
    [['+442079460000', '+15551234567']],
    [['555 123 456', '555 987 654']],
    [['192.168.100.200', '192.168.100.201']],
    [['10.100.200.100', '10.100.200.101']],
    [['12E3', '1E5']],
    [['$5.00', '€5.00']],
    [['$5', '7']],
    [['TOP 10', 'TOP 20']],
    [['EUR-100', 'EUR-200']],
    [['NA', 'US']],
    [['NA']],
    [['410.1', '410.10']],
    [['2', '2.0', '2.5']],
    [['1', '0x10']],
    [['1', '1_000']],
    [['1.5', '1e999']],
    [['1,5', '2.5']],
    [['Nan', 'inf']],
    [['yes', 'no']],
    [['12_3_7']],
    [['1.2.10', '1.13.10']],
    [['24-01-31']],
    [['3:16', '1:50']],
    [['23:00', '24:00']],
    [['2025-01-02', 'epoch']],
    [['2025-02-28', '2025-02-30']],
    [['13/01/2025', '01/13/2025']],
    [['2025-01-02 10:00:00', '2025-01-02 10:00:00Z']],
    [['1600-01-02 10:00:00.123456789']],
  ])('text: %j', async (values) => {
    expect(await columnOf(values)).toMatchObject({ type: 'string', values });
  });

  test('each column has its own format', async () => {
    expect((await importText('zip,n,day,shelf\n00731,0,2025-02-14,12_3_7\n')).types).toEqual([
      'string',
      'integer',
      'date',
      'string',
    ]);
  });

  test('a column that is nearly typed says what stands in the way', async () => {
    expect((await columnOf(['1', '2', '3', 'few'])).said).toContain('"v" stays text: "few" is not a number');
    expect((await columnOf(['12 e', ': c', '7'])).said).toContain('"v" stays text: "12 e" is not a number');
  });

  const MARKERS = ['NULL', 'NA', ' n/a ', '\\N', 'None', '.', '..', '-', '—', ':', '?', '[x]', '#DIV/0!'];
  test.each(['7', '1.234,5', '1e-30', '5%', '$5', 'true', '2025-01-02', '13/01/25', '13:30', '2025-01-02T10:00Z'])(
    'markers for a missing value are null beside %s, and are counted',
    async (value) => {
      const { type, values, said } = await columnOf([...MARKERS, value]);
      expect(type).not.toBe('string');
      expect(values.map((one) => one === null)).toEqual([...MARKERS.map(() => true), false]);
      expect(said).toContain(`null for ${MARKERS.length} values`);
    },
  );

  test('two-digit years end ten years from now, unless the user says where they start', async () => {
    const last = new Date().getUTCFullYear() + 10;
    const years = [last, last - 99];
    const values = years.map((year) => `13/01/${String(year).slice(2)}`);
    expect((await columnOf(values)).values).toEqual(years.map((year) => `${year}-01-13`));
    expect((await columnOf(['13/01/05', '14/01/2005'], { yearsFrom: 1900 })).values).toEqual([
      '1905-01-13',
      '2005-01-14',
    ]);
  });
});

describe('values past the sample count too', () => {
  test('a late code makes a column text', async () => {
    const file = await importText(`ref\n${Array.from({ length: 30_000 }, (_, row) => `${row + 1}\n`).join('')}B-17\n`);
    expect([file.types, file.rows.length, file.rows.at(-1)]).toEqual([['string'], 30_001, ['B-17']]);
  });

  test.each([25_000, 120_000])('columns widen after %i rows', async (count) => {
    const head = Array.from({ length: count }, (_, row) => `4,2025-01-02,${row},7,,01/02/2025,1.50\n`).join('');
    const file = await importText(
      `qty,day,id,code,late,seen,kg\n${head}2.6,2025-01-02 17:45:00,3000000000,007,5,13/02/2025,2.125\n`,
    );
    expect(file.types).toEqual(['decimal', 'timestamp', 'long', 'string', 'integer', 'date', 'decimal']);
    expect(file.rows[0]).toEqual(['4', '2025-01-02T00:00:00', '0', '7', null, '2025-02-01', '1.5']);
    expect(file.rows.at(-1)).toEqual(['2.6', '2025-01-02T17:45:00', '3000000000', '007', '5', '2025-02-13', '2.125']);
  });

  test('every column of a wide file is checked', async () => {
    const line = (cell: (column: number) => string) =>
      `${Array.from({ length: 120 }, (_, column) => cell(column)).join()}\n`;
    const file = await importText(line((column) => `c${column}`) + line(() => '1/2/2025 10:00 +0100'), {
      dateOrder: 'dmy',
    });
    expect(new Set(file.rows[0])).toEqual(new Set(['2025-02-01T09:00:00Z']));
  });
});

describe('what reads two ways is not guessed', () => {
  test('day and month', async () => {
    const values = ['04/05/2025', '06/05/2025'];
    expect(await columnOf(values)).toMatchObject({
      type: 'string',
      values,
      said: expect.stringContaining('--date-order'),
    });
    expect((await columnOf(values, { dateOrder: 'dmy' })).values).toEqual(['2025-05-04', '2025-05-06']);
    expect((await columnOf(values, { dateOrder: 'mdy' })).values).toEqual(['2025-04-05', '2025-06-05']);
  });

  test.each([
    [';', ['1,234']],
    [';', ['1.234']],
    ['\t', ['1,234']],
    ['\t', ['12.000', '7']],
  ])('thousands and decimals between %j: %j', async (separator, values) => {
    expect(await columnOf(values, {}, separator)).toMatchObject({
      values,
      said: expect.stringContaining('--decimal-mark'),
    });
  });

  test('the option or another column settles the decimal mark', async () => {
    expect((await columnOf(['1,234'], { decimalMark: ',' }, ';')).values).toEqual(['1.234']);
    expect((await columnOf(['1,234'], { decimalMark: '.' }, ';')).values).toEqual(['1234']);
    expect((await importText('a;b;c\n1.234;1,234;2,5\n')).rows).toEqual([['1234', '1.234', '2.5']]);
  });

  test.each(['item;kg\nrice;2,75\nsalt;0,5\n', 'item;kg\nrice;2.75\nsalt;0.5\n', 'kg\n2,75\n0,5\n'])(
    '%j is clear',
    async (text) => {
      expect((await importText(text)).column('kg')).toEqual(['2.75', '0.5']);
    },
  );
});

describe('a type that the user chooses', () => {
  test.each([
    ['string', ['1.50', '2'], ['1.50', '2']],
    ['integer', ['007', '12.0', '1e3'], ['7', '12', '1000']],
    ['decimal', ['89440000000000000011'], ['89440000000000000011']],
    ['decimal', ['1.5e-3', '20'], ['0.0015', '20']],
    ['double', ['2,5'], ['2.5']],
    ['boolean', ['Yes', '0'], ['true', 'false']],
    ['date', ['2025-01-02 00:00:00'], ['2025-01-02']],
    ['timestamp', ['13/01/2025'], ['2025-01-13T00:00:00']],
    ['long', [''], [null]],
  ] as const)('%s reads %j', async (type, source, values) => {
    expect(await columnOf([...source], { types: [{ column: 'V', type }] })).toMatchObject({ type, values });
  });

  test.each([
    [
      'integer',
      ['1', '1.5', 'few', 'few', 'n/a'],
      '3 values of "v" would not fit the type integer, such as "1.5", "few"',
    ],
    ['double', ['9007199254740993'], '1 value of "v" would not fit'],
    ['date', ['2025-01-02 10:00'], 'would not fit the type date'],
    ['date', ['01/02/2025'], 'can be read in two ways'],
  ] as const)('%s is refused for %j', async (type, source, message) => {
    await expect(columnOf([...source], { types: [{ column: 'v', type }] })).rejects.toThrow(message);
  });

  test('reads what does not fit as null, if that is allowed', async () => {
    expect(
      await columnOf(['1', '131 p'], { types: [{ column: 'v', type: 'integer' }], allowMisfits: true }),
    ).toMatchObject({
      values: ['1', null],
      said: expect.stringContaining('null for 1 value that did not fit'),
    });
  });

  test('must name a column', async () => {
    await expect(columnOf(['1'], { types: [{ column: 'w', type: 'long' }] })).rejects.toThrow('no column named "w"');
  });
});
