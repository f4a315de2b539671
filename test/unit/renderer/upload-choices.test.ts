import { expect, test } from 'vitest';
import { withDateReading } from '#renderer/screens/import/date-reading.ts';
import { issueRows, requestOf, withCorrection } from '#renderer/screens/import/request/corrections.ts';
import { ownColumn, withFeed } from '#renderer/screens/import/request/mapping.ts';
import { splitMessages } from '#renderer/screens/sources/pipelines/pipeline-scripts.ts';
import { withoutFlags } from '#renderer/ui/format.ts';
import { wholeScript } from '#shared/features/dataflows.ts';
import { pick, testApp } from '#test/support/test-app.ts';

async function withStock(text) {
  const app = testApp();
  await app.import('stock', 'id,name,count,day\n1,Anvil,3,2025-01-20\n', { key: ['id'] });
  const file = { file: { path: app.file('next.csv', text) }, dataset: 'stock' };
  const request = (choices, options) => ({ files: [{ ...file, options }], mode: 'upsert', ...choices });
  return { app, request, plan: async (choices) => (await app.call('import.plan', request(choices)))[0] };
}

test('a column that is let go comes back neither by its name nor as a new attribute', async () => {
  const { plan } = await withStock('id,Name,title\n1,a,b\n');
  const { mapping: inEffect, columns } = await plan({});
  const none = { mapping: [], ignore: [] };
  const sources = async (next) =>
    pick(
      (await plan(withFeed(none, 'name', next, ownColumn('name', inEffect, columns)))).mapping,
      'attribute',
      'column',
    );
  expect(await sources(undefined)).toEqual([
    ['id', 'id'],
    ['title', 'title'],
  ]);
  expect(await sources({ attribute: 'name', column: 'title' })).toEqual([
    ['id', 'id'],
    ['name', 'title'],
  ]);
});

test('an issue keeps its place once dealt with, and opens again when the fix is wrong too', async () => {
  const { plan } = await withStock('id,count\n1,many\n2,few\n3,lots\n');
  const issues = (await plan({})).issues.first;
  const corrections = [
    { issue: issues[2], values: new Map([['count', 'loads']]), skipped: false },
    { issue: issues[1], values: new Map(), skipped: true },
    { issue: issues[0], values: new Map([['count', '']]), skipped: false },
  ].reduce(withCorrection, []);
  const rows = issueRows((await plan(requestOf(corrections))).issues.first, corrections);
  expect(rows.map(({ issue, state }) => [issue.line, state])).toEqual([
    [2, 'fixed'],
    [3, 'skipped'],
    [4, 'open'],
  ]);
});

test('ambiguous dates can be left as text in an attribute that holds dates', async () => {
  const { app, request } = await withStock('id,day\n2,01/02/2025\n');
  await app.call(
    'import.run',
    request({}, withDateReading({ options: { dateOrder: 'dmy' }, ambiguousDates: ['day'] }, 'text')),
  );
  expect(pick(await app.rows('USE stock;'), 'day')).toEqual(['2025-01-20', '01/02/2025']);
});

test("a pipeline's problems go to the piece that they are about", async () => {
  const { app } = await withStock('');
  const pieces = { source: 'USE stock; FILTER 1 +', script: 'FILTER * 2;' };
  const { problems } = await app.call('script.check', { source: wholeScript(pieces) });
  const { source, script } = splitMessages(problems, pieces);
  expect(source.map(({ span }) => span.to)).toEqual([pieces.source.length]);
  expect(script.map(({ span }) => pieces.script.slice(span.from, span.to))).toEqual(['*']);
});

test("flags are taken out of a message, but not out of the user's text", () => {
  expect(withoutFlags('Choose the decimal mark (--decimal-mark "." or ",").')).toBe('Choose the decimal mark.');
  expect(withoutFlags('"a \\" (--b)" exists. Choose (--mode), or not.')).toBe('"a \\" (--b)" exists. Choose, or not.');
});

test('an uploader forgets a mapping that is taken out of it', async () => {
  const { app, request, plan } = await withStock('id,title\n1,b\n');
  await app.call('import.run', request({ mapping: [{ attribute: 'name', column: 'title' }] }));
  const uploader = { name: 'stock uploader', dataset: 'stock', mode: 'upsert', mapping: [] };
  await app.call('uploader.save', { uploader, previousName: uploader.name });
  expect((await plan({})).mapping).toContainEqual({ attribute: 'title', column: 'title' });
});
