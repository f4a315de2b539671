import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { read, utils } from '@e965/xlsx';
import { expect, test } from 'vitest';
import { testApp } from '#test/support/test-app.ts';

const dataset = (name, rest = {}) => ({ source: { kind: 'dataset', dataset: name }, ...rest });

/** Read back by SheetJS, which shares no code with the writer. */
async function workbookOf(app, view, options = {}) {
  const path = join(app.root, 'out.xlsx');
  await app.call('export.run', { view, path, ...options });
  const book = read(readFileSync(path), { cellStyles: true, bookFiles: true });
  const shown = (name) => utils.sheet_to_json(book.Sheets[name], { header: 1, raw: false, defval: null });
  return { ...book, shown, xml: (part) => Buffer.from(book.files[`xl/${part}.xml`].content).toString() };
}

test('each dataset is a sheet with a name that Excel accepts, a frozen header and a filter', async () => {
  const app = testApp();
  const names = [
    "Jo's <a&b>.csv",
    'Q1: sales [draft] for the whole of the north',
    'q1_ SALES _draft_ for the whole',
    'History',
  ];
  for (const [index, name] of names.entries())
    await app.import(`${index}.csv`, `n,m\n${index},x\n7,y\n`, { dataset: name });
  const empty = dataset('History', { sheet: 'None', filters: [{ column: 'n', operator: 'is-null' }] });
  const book = await workbookOf(app, [...names.map((name) => dataset(name)), empty]);
  expect(book.SheetNames).toEqual([
    "Jo's <a&b>",
    'Q1_ sales _draft_ for the whole',
    'q1_ SALES _draft_ for the w (2)',
    'History (2)',
    'None',
  ]);
  expect(book.SheetNames.map((name) => book.shown(name)[1]?.[0])).toEqual(['0', '1', '2', '3', undefined]);
  expect(book.SheetNames.map((name) => book.Sheets[name]['!autofilter'].ref).slice(3)).toEqual(['A1:B3', 'A1:B1']);
  expect(book.Workbook.Names[0].Ref).toBe("'Jo''s <a&b>'!$A$1:$B$3");
  expect(book.xml('worksheets/sheet2')).toContain(
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>',
  );
  expect((await workbookOf(app, dataset('History'))).SheetNames).toEqual(['Data']);
});

test('numbers show their places and units, and every value fits its column', async () => {
  const app = testApp();
  const late = '2025,"-$1,234,567,890.50",7.5%,45.5,2,2025-05-04,a much longer remark than any before it';
  const usual = '2024,$3.10,45.2%,0.5,1200,2025-05-04,ok\n';
  await app.import('t', `year,price,share,points,mass,day,note\n${usual.repeat(3000)}${late}\n`);
  await app.tag('t', 'unit', '%', 'points');
  await app.tag('t', 'unit', 'k<g', 'mass');
  const book = await workbookOf(app, dataset('t'));
  const rows = book.shown('Data');
  expect(rows[1]).toEqual(['2024', '$3.10', '45.2%', '0.5', '1,200 k<g', '2025-05-04', 'ok']);
  expect(rows.at(-1).slice(0, 4)).toEqual(['2025', '-$1,234,567,890.50', '7.5%', '45.5']);
  expect(book.Sheets.Data.B2.v).toBe(3.1);
  book.Sheets.Data['!cols'].forEach(({ width }, column) => {
    const longest = Math.max(...rows.map((row) => row[column].length));
    expect(width - longest).toBeGreaterThan(0);
    expect(width - longest).toBeLessThan(8);
  });
  const computed = { source: { kind: 'script', script: 'USE t; SELECT price, price * mass AS product; LIMIT 1;' } };
  expect((await workbookOf(app, computed)).shown('Data')[1]).toEqual(['$3.10', '3,720.00']);
});

test('text that looks like an escape of any length is escaped itself', async () => {
  const app = testApp();
  await app.import('t', 'text,n\na_x1_b,1\na_xyz_b,2\n');
  const book = await workbookOf(app, dataset('t'));
  expect(book.shown('Data').map(([text]) => text)).toEqual(['text', 'a_x1_b', 'a_xyz_b']);
  expect(book.xml('worksheets/sheet1')).toContain('a_x005F_x1_x005F_b');
});

test('a failure in a later sheet leaves the earlier file and nothing else', async () => {
  const app = testApp();
  await app.import('t', `n,text\n1,ok\n2,${'x'.repeat(40_000)}\n`);
  const path = app.file('out.xlsx', 'earlier');
  const view = [dataset('t', { columns: ['n'] }), dataset('t'), dataset('t', { columns: ['n'] })];
  await expect(app.call('export.run', { view, path })).rejects.toThrow('longer than');
  expect(readFileSync(path, 'utf8')).toBe('earlier');
  expect(readdirSync(app.root).sort()).toEqual(['out.xlsx', 't', 'workspace']);
});

test('the sheet of sources names datasets and files, but none that is stricter than the workbook', async () => {
  const app = testApp();
  await app.import('may.csv', 'city,n\nOslo,1\n', { dataset: 'open' });
  await app.import('june.csv', 'city,n\nBern,2\nRome,3\n', { dataset: 'open', mode: 'append' });
  await app.import('hiv-clinic.csv', 'city,diagnosis\nPisa,x\n', { dataset: 'patients' });
  await app.tag('open', 'privacy', 'P1');
  await app.tag('patients', 'privacy', 'P1');
  await app.tag('patients', 'privacy', 'P4', 'diagnosis');
  await app.call('project.create', { name: 'p', inputs: ['open', 'patients'] });
  await app.run('p', 'SELECT city, diagnosis;');
  const view = dataset('p_unified_dataset', { filters: [{ column: 'city', operator: 'not-equals', value: 'Lund' }] });
  const sources = async (options) => (await workbookOf(app, view, { sourcesSheet: true, ...options })).shown('Sources');

  expect((await sources()).slice(2).map((row) => row.slice(1, 4))).toEqual([
    ['Rows of', 'p_unified_dataset', '4'],
    ['Dataset', 'p_unified_dataset', '4'],
    ['Dataset', 'open', '3'],
    ['File', 'may.csv', '1'],
    ['File', 'june.csv', '2'],
    ['Dataset', 'patients', '1'],
    ['File', 'hiv-clinic.csv', '1'],
  ]);
  const limited = await sources({ limit: { level: 'P2', withhold: 'columns' } });
  expect(limited[1][5]).toBe('Highest privacy level: P1');
  expect(limited.at(-1).slice(1, 3)).toEqual(['Withheld', '2 datasets']);
  expect(limited.join()).toContain('june.csv');
  expect(limited.join()).not.toMatch(/hiv|patients|diagnosis|Lund|colophon-test/);
});
