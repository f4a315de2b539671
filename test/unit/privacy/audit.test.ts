import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

async function audited() {
  const app = testApp();
  await app.import('t', 'city,pay\nOslo,100\n');
  await app.tag('t', 'privacy', 'P1');
  await app.tag('t', 'privacy', 'P4', 'pay');
  await app.call('user.save', { name: 'ann', role: 'analyst', clearance: 'P2', isNew: true });
  const { total } = await app.call('audit.list');
  const logged = async () => (await app.call('audit.list')).events.slice(0, -total).reverse();
  return { app, logged };
}

test('printed rows are logged unless they are public, and rows on screen are not', async () => {
  const { app, logged } = await audited();
  await app.rows('USE t; SELECT city;');
  await app.page('USE t;');
  await app.rows('USE t;');
  await app.call('rows.read', { view: { source: { kind: 'dataset', dataset: 't' } }, unpacked: true });
  expect(pick(await logged(), 'summary')).toEqual([
    'Printed the rows of a query, up to P4',
    'Printed the rows of "t", up to P4',
  ]);
});

test('viewing as another user is logged, and so is each thing that was refused, once', async () => {
  const { app, logged } = await audited();
  const { account } = await app.call('workspace.info');
  await app.call('user.actAs', { user: 'ann' });
  for (const script of ['USE t; SELECT pay;', 'USE t; SELECT pay ;', 'USE t; SELECT typo;'])
    await expect(app.rows(script)).rejects.toThrow();
  await expect(app.call('dataset.delete', { datasets: ['t'] })).rejects.toThrow();
  await app.call('user.actAs', { user: null });
  expect(pick(await logged(), 'user', 'actualUser', 'summary')).toEqual([
    [account, undefined, 'Started viewing as ann'],
    ['ann', account, 'Refused rows.print: "pay" is P4, above the clearance of ann, which is P2.'],
    ['ann', account, 'Refused dataset.delete: This needs a curator, and ann is an analyst.'],
    [account, undefined, 'Stopped viewing as ann'],
  ]);
});

test('a second reason for a lowering is one entry, and no removal', async () => {
  const { app, logged } = await audited();
  await app.call('project.create', { name: 'p', inputs: ['t'] });
  await app.run('p', 'SELECT bin(pay, 1000) AS band;');
  const band = { dataset: 'p_unified_dataset', attribute: 'band', key: 'privacy', value: 'P2' };
  for (const reason of ['banded', 'wide bands']) await app.call('property.set', { ...band, reason });
  expect(pick(await logged(), 'summary')).toEqual(
    ['banded', 'wide bands'].map(
      (why) => `Set privacy of "band" of "p_unified_dataset" to P2, lowered from P4: ${why}`,
    ),
  );
});
