import { expect, onTestFinished, test, vi } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

test('an output that reads the clock is out of date the next day, and a run then gives that day', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(2025, 4, 4, 23, 30) });
  onTestFinished(() => vi.useRealTimers());
  const app = testApp();
  await app.import('t', 'id\n1\n');
  for (const name of ['dated', 'plain']) await app.call('project.create', { name, inputs: ['t'] });
  const { dataset } = await app.run('dated', 'SELECT today() AS day;');
  await app.run('plain', '');
  const reasons = async (project) => pick((await app.call('project.describe', { project })).outOfDate, 'message');
  const days = async () => pick(await app.rows({ source: { kind: 'dataset', dataset } }), 'day');
  expect([await days(), await reasons('dated')]).toEqual([['2025-05-04'], []]);

  vi.setSystemTime(new Date(2025, 4, 5, 0, 30));
  expect(await reasons('dated')).toEqual(["The script uses today's date, and last ran on 2025-05-04."]);
  expect(await reasons('plain')).toEqual([]);
  await app.call('project.run', { project: 'dated' });
  expect([await days(), await reasons('dated')]).toEqual([['2025-05-05'], []]);
});
