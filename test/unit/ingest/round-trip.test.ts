import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { folderApp } from '#test/unit/read-components/folder.ts';
import { importText } from './staging.ts';

const seed = Number(process.env.COLOPHON_SEED ?? 1);
const times = process.env.COLOPHON_LONG ? 20 : 1;

const pad = (number: number) => String(number).padStart(2, '0');
const grouped = (digits: string, mark: string) => digits.replace(/\B(?=(\d{3})+$)/g, mark);
const amount = (cents: number, point: string, group = '') =>
  `${grouped(String(Math.floor(Math.abs(cents) / 100)), group)}${point}${pad(Math.abs(cents) % 100)}`;
const signed = (cents: number, text: string) => (cents < 0 ? `-${text}` : text);

const AMOUNTS = [
  (cents: number) => signed(cents, amount(cents, '.')),
  (cents: number) => signed(cents, amount(cents, ',', '.')),
  (cents: number) => `${signed(cents, amount(cents, ',', '\u00A0'))} €`,
  (cents: number) => (cents < 0 ? `($${amount(cents, '.', ',')})` : `$${amount(cents, '.', ',')}`),
  (cents: number) => `CHF ${signed(cents, amount(cents, '.', "'"))}`,
];
const DAYS = [
  (day: number, month: number) => `2024-${pad(month)}-${pad(day)}`,
  (day: number, month: number) => `${day}/${month}/2024`,
  (day: number, month: number) => `${pad(month)}/${pad(day)}/24`,
  (day: number, month: number) => `${pad(day)}.${pad(month)}.2024`,
  (day: number, month: number) =>
    `${day} ${'JanFebMarAprMayJunJulAugSepOctNovDec'.slice(3 * month - 3, 3 * month)} 2024`,
];

const record = fc.record({
  name: fc.constantFrom('Ann', 'Bo, Jr', 'say "hi"', 'two\n\nlines', 'Zoë; x', 'NA'),
  // Past the 12th, so that each file shows its own date order.
  day: fc.integer({ min: 13, max: 28 }),
  month: fc.integer({ min: 1, max: 12 }),
  cents: fc.integer({ min: -9_999_999, max: 9_999_999 }),
  count: fc.option(fc.integer({ min: 0, max: 999 }), { freq: 4 }),
});
type Sale = typeof record extends fc.Arbitrary<infer Value> ? Value : never;

const style = fc.record({
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  encoding: fc.constantFrom('utf8', 'utf8', 'utf-16le'),
  quotesAll: fc.boolean(),
  marker: fc.constantFrom('', 'NA', 'NULL', '..', '#N/A'),
  dayOf: fc.nat(DAYS.length - 1),
  above: fc.constantFrom([], [], [['Sales report'], []], [['Shop:', 'North'], ['Printed:', '2025-01-01'], []]),
  below: fc.constantFrom('nothing', 'nothing', 'total', 'remark'),
});
type Style = typeof style extends fc.Arbitrary<infer Value> ? Value : never;

function delimited(
  rows: readonly (readonly string[])[],
  { delimiter, lineEnd, quotesAll }: Pick<Style, 'delimiter' | 'lineEnd' | 'quotesAll'>,
) {
  const cell = (text: string) =>
    text !== '' && (quotesAll || /["\n]/.test(text) || text.includes(delimiter))
      ? `"${text.replaceAll('"', '""')}"`
      : text;
  return rows.map((cells) => cells.map(cell).join(delimiter) + lineEnd).join('');
}

function spelt(sales: readonly Sale[], how: Style, amountOf: (cents: number) => string) {
  const total = sales.reduce((sum, { cents }) => sum + cents, 0);
  const below = {
    nothing: [],
    total: total === 0 ? [] : [['Total', '', amountOf(total), '']],
    remark: [[], ['Source: the till']],
  }[how.below];
  const rows = sales.map(({ name, day, month, cents, count }) => [
    name,
    DAYS[how.dayOf]!(day, month),
    amountOf(cents),
    String(count ?? how.marker),
  ]);
  const text = delimited([...how.above, ['name', 'day', 'amount', 'count'], ...rows, ...below], how);
  return iconv.encode(text, how.encoding, { addBOM: how.encoding !== 'utf8' });
}

const expected = ({ name, day, month, cents, count }: Sale) => [
  name,
  DAYS[0]!(day, month),
  AMOUNTS[0]!(cents),
  count === null ? null : String(count),
];
const sales = fc.array(record, { minLength: 2, maxLength: 8 });
const amountStyle = fc.constantFrom(...AMOUNTS);

test.each([
  ['small', 1, 60],
  ['large', 5000, 6],
])('a %s table reads back the same in any spelling', { timeout: 60_000 * times }, async (_, copies, runs) => {
  const property = fc.asyncProperty(sales, style, amountStyle, async (some, how, amountOf) => {
    // Only a file that starts with its header can be left to the engine.
    const all = Array.from({ length: copies }, () => some).flat();
    const file = await importText(spelt(all, copies > 1 ? { ...how, above: [] } : how, amountOf));
    expect(file.names).toEqual(['name', 'day', 'amount', 'count']);
    const wanted = all.map(expected);
    // With nothing but markers, a column is text.
    if (some.every(({ count }) => count === null)) for (const row of wanted) row[3] = how.marker || null;
    expect(file.rows.join('\n')).toBe(wanted.join('\n'));
  });
  await fc.assert(property, { seed, numRuns: runs * times, endOnFailure: copies > 1 });
});

test('40 files give the same rows in the same order, together or one by one', { timeout: 90_000 * times }, async () => {
  const files = fc.array(fc.tuple(sales, fc.nat(2)), { minLength: 40, maxLength: 40 });
  const property = fc.asyncProperty(
    files,
    fc.tuple(style, style, style),
    amountStyle,
    async (all, styles, amountOf) => {
      const app = await folderApp(
        Object.fromEntries(all.map(([some, how], index) => [`${index}.csv`, spelt(some, styles[how]!, amountOf)])),
      );
      const entries = all.map((_, index) => ({ file: { path: join(app.share, `${index}.csv`) } }));
      await app.call('import.run', { files: entries.map((entry) => ({ ...entry, dataset: 'together' })) });
      // Fewer than 16 files are read one by one.
      for (let from = 0; from < 40; from += 10)
        await app.call('import.run', {
          files: entries.slice(from, from + 10).map((entry) => ({ ...entry, dataset: 'apart' })),
          mode: 'append',
        });
      for (const dataset of ['together', 'apart']) {
        const rows = await app.rows(
          `USE ${dataset}; SELECT name, day, to_string(amount * 1) AS amount, to_string(count * 1) AS n;`,
        );
        expect(rows.map((row) => Object.values(row))).toEqual(all.flatMap(([some]) => some.map(expected)));
      }
    },
  );
  await fc.assert(property, { seed, numRuns: times, endOnFailure: true });
});

/** Words that the rules for titles, totals, units and remarks look for, in cells where they are data. */
const WORDS = [
  'Ann',
  'm',
  'kg',
  'Total Wine',
  'NA',
  'Balance',
  'Note: see below',
  'Sum of all fears',
  '# 4',
  'rows',
  'Old Records',
  '-',
  'x y z',
];
const columnKinds = {
  words: fc.constantFrom(...WORDS),
  small: fc.integer({ min: 1, max: 4 }).map(String),
  year: fc.integer({ min: 2019, max: 2022 }).map(String),
  price: fc.integer({ min: -999, max: 999 }).map(AMOUNTS[0]!),
  day: fc.integer({ min: 1, max: 28 }).map((day) => DAYS[0]!(day, 3)),
  code: fc.constantFrom('007', '010', 'B-12'),
};
const cleanTable = fc
  .tuple(fc.array(fc.constantFrom(...Object.values(columnKinds)), { minLength: 2, maxLength: 6 }), fc.boolean())
  .chain(([kinds, hasBlanks]) => {
    const cells = kinds.map((kind, column) => (hasBlanks && column > 0 ? fc.option(kind, { nil: '', freq: 2 }) : kind));
    return fc.array(fc.tuple(...cells), { minLength: 1, maxLength: 9 });
  });

test('a clean table loses no row and has no value changed', { timeout: 60_000 * times }, async () => {
  const property = fc.asyncProperty(cleanTable, style, async (rows, how) => {
    const names = ['item', 'size', 'place', 'value', 'when', 'other'].slice(0, rows[0]!.length);
    const file = await importText(delimited([names, ...rows], how));
    expect([file.names, ...file.rows.map((row) => row.map((cell) => cell ?? ''))]).toEqual([names, ...rows]);
  });
  await fc.assert(property, { seed, numRuns: 200 * times });
});
