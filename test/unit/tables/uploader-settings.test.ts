import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

async function withFormula() {
  const app = testApp();
  await app.import('t', 'id,qty\n1,2\n');
  const mapping = [{ attribute: 'qty', formula: 'qty * 10' }];
  const uploader = { name: 't uploader', dataset: 't', mode: 'append', mapping };
  await app.call('uploader.save', { uploader, previousName: uploader.name });
  const settings = async () => (await app.call('uploader.list')).map((one) => ({ ...one, lastRunAt: null }));
  return { app, settings };
}

test("a plain import says that it applies the first uploader's formula, in the plan and the result", async () => {
  const { app } = await withFormula();
  const note = 'The uploader "t uploader" fills "qty" from qty * 10.';
  const request = { files: [{ file: { path: app.file('b.csv', 'id,qty\n2,3\n') }, dataset: 't' }], mode: 'append' };
  expect((await app.call('import.plan', request))[0].notes).toContain(note);
  expect((await app.call('import.run', request))[0].notes).toContain(note);
  expect(pick(await app.rows('USE t;'), 'qty')).toEqual([2, 30]);
  expect((await app.call('import.run', { ...request, mapping: [] }))[0].notes).toEqual([
    expect.stringContaining('Already in'),
  ]);
});

test.each([undefined, 't uploader'])('the choices for one upload leave the uploader alone (%s)', async (uploader) => {
  const { app, settings } = await withFormula();
  const before = await settings();
  const mapping = [{ attribute: 'id', column: 'code' }];
  const file = { file: { path: app.file('b.csv', 'code,qty,memo\n7,3,x\n') }, options: { dateOrder: 'dmy' } };
  const choices = { mode: 'replace', mapping, ignore: ['memo'], handEdits: 'keep' };
  await app.call('import.run', { files: [{ ...file, dataset: 't' }], uploader, ...choices });
  expect(await settings()).toEqual(before);

  await app.import('t', 'code,qty\n8,4\n', { uploader: 't uploader' });
  expect(await app.rows('USE t;')).toEqual([
    { id: 7, qty: 3, code: null },
    { id: null, qty: 40, code: 8 },
  ]);
});

test('an upload changes its uploader when asked to', async () => {
  const { app, settings } = await withFormula();
  await app.import('t', 'id,qty\n2,3\n', { mode: 'replace', mapping: [], updateUploader: true });
  expect(await settings()).toMatchObject([{ name: 't uploader', mode: 'replace', mapping: [] }]);
});
