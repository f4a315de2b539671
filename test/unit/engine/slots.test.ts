import { expect, onTestFinished, test, vi } from 'vitest';
import { Slots } from '#main/engine/slots.ts';

test('a preempted query is restarted and gives its result, and one that cannot be is never interrupted', async () => {
  const slots = new Slots();
  const attempts = [];
  const finishes = new Map();
  const long = (name, canRestart) => {
    let fail;
    const claim = { signal: new AbortController().signal, interrupt: canRestart ? () => fail(new Error()) : null };
    return slots.run(claim, () => {
      attempts.push(name);
      return new Promise((resolve, reject) => {
        fail = reject;
        finishes.set(name, () => resolve(name));
      });
    });
  };
  const finish = () => finishes.forEach((one) => one());
  onTestFinished(finish);
  const results = Promise.all([long('oldest', true), long('younger', true), long('streaming', false)]);
  expect(await slots.run({ signal: undefined, interrupt: null }, async () => 'quick')).toBe('quick');
  await vi.waitUntil(() => attempts.length === 4, { timeout: 30_000 });
  expect(attempts).toEqual(['oldest', 'younger', 'streaming', 'younger']);
  finish();
  expect(await results).toEqual(['oldest', 'younger', 'streaming']);
});
