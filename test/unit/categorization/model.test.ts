import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Classifier } from '#main/features/categorization/model/classifier.ts';
import { purchases, take } from '#test/support/spend.ts';
import { testApp } from '#test/support/test-app.ts';

/** Each example is its values and then its category. */
function train(examples, numeric = examples[0].slice(1).map(() => false)) {
  const names = [...new Set(examples.map((example) => example.at(-1)))];
  const model = new Classifier({
    records: examples.map((example) => example.slice(0, -1)),
    categories: examples.map((example) => names.indexOf(example.at(-1))),
    numeric,
  });
  const guess = (...values) => {
    const [{ category, probability }] = model.guess(values);
    return { name: names[category], probability };
  };
  return { model, guess };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Accuracy, and the expected calibration error over ten bins. */
function judge(outcomes) {
  const gaps = Array(10).fill(0);
  for (const [confidence, isRight] of outcomes) gaps[Math.min(9, Math.floor(10 * confidence))] += confidence - isRight;
  return {
    accuracy: sum(outcomes.map(([, isRight]) => +isRight)) / outcomes.length,
    error: sum(gaps.map(Math.abs)) / outcomes.length,
  };
}

test('on skewed purchases, confidence and cross-validated accuracy agree with new rows, and noise is left out', () => {
  const rows = take(purchases(40, 7), 3000).map((one) => [
    one.description,
    one.supplier,
    `${one.amount}`,
    one.id,
    one.day,
    one.path[2],
  ]);
  const { model, guess } = train(rows.slice(0, 1000), [false, false, true, false, false]);
  const { accuracy, error } = judge(
    rows.slice(1000).map((row) => {
      const { name, probability } = guess(...row.slice(0, -1));
      return [probability, name === row.at(-1)];
    }),
  );
  expect(accuracy).toBeGreaterThan(0.8);
  expect(error).toBeLessThan(0.05);
  expect(Math.abs(sum(model.validation.correct) / sum(model.validation.tested) - accuracy)).toBeLessThan(0.04);
  expect(model.shares.map((share) => share > 0.1)).toEqual([true, true, true, false, false]);
});

test('the same examples give the same model', () => {
  const rows = take(purchases(10), 100).map(({ description, path }) => [description, path[2]]);
  expect(train(rows).model.guess(['ba ke lo'])).toEqual(train(rows).model.guess(['ba ke lo']));
});

test('labels that have nothing to do with the text give a confidence near chance', () => {
  const rows = take(purchases(10), 700).map(({ description }, at) => [description, at % 4]);
  const { guess } = train(rows.slice(0, 500));
  expect(sum(rows.slice(500).map(([text]) => guess(text).probability)) / 200).toBeLessThan(0.35);
});

test('one example each is enough, in any script, among a thousand categories', () => {
  const others = take(purchases(1000), 1000).map(({ description }, at) => [description, at]);
  const pairs = [
    ['我的信用卡丢了', '信用卡不见了'],
    ['パスワードを忘れました', 'パスワード変更'],
    ['ฉันต้องการโอนเงิน', 'โอนเงินไม่ได้'],
    ['Доставка задерживается', 'где ДОСТАВКИ'],
    ['تأخرت الشحنة', 'أين شحنة'],
    ['Crème brûlée', 'creme brulee'],
  ];
  const { guess, model } = train([...others, ...pairs.map(([text]) => [text, text])]);
  expect(pairs.map(([, text]) => guess(text).name)).toEqual(pairs.map(([text]) => text));
  expect(sum(model.validation.tested)).toBe(0);
});

test('a long run of one character does not drown the rest', () => {
  const rows = Array.from({ length: 20 }, (_, at) => [`${at % 2 ? 'apple' : 'car'} ${'0'.repeat(1000)}`, at % 2]);
  expect(train(rows).model.validation.correct).toEqual([10, 10]);
});

test('numbers count by their size', () => {
  const { guess } = train(
    Array.from({ length: 200 }, (_, at) => [`${at * 7.3}`, at < 60 ? 'small' : 'large']),
    [true],
  );
  expect(['-5', '99.9', '1000.1', '1e9'].map((value) => guess(value).name)).toEqual([
    'small',
    'small',
    'large',
    'large',
  ]);
});

test.each([
  ['row numbers', 200, (at) => at, false],
  ['a few row numbers', 12, (at) => at, false],
  ['the row numbers of two inputs', 400, (at) => (at >> 1) + 1, false],
  ['amounts that all differ', 40, (at) => at * 137, true],
])('%s, in rows sorted by category: %i of them', (_, length, numberOf, isLearnt) => {
  const rows = Array.from({ length }, (_, at) => [
    `${numberOf(at)}`,
    ...(at < length / 2 ? ['apple', 'fruit'] : ['car', 'vehicle']),
  ]);
  expect(train(rows, [true, false]).model.shares.map((share) => share > 0)).toEqual([isLearnt, true]);
});

const corpus = process.env.COLOPHON_CORPUS;

test.skipIf(!corpus)('banking77 is categorized with default settings', async () => {
  const app = testApp();
  for (const name of ['train', 'test'])
    await app.import(name, readFileSync(join(corpus, 'categorization/banking77', `${name}.csv`)));
  await app.call('project.create', {
    name: 'p',
    kind: 'categorization',
    inputs: ['train', 'test'],
    settings: { labelAttribute: 'category' },
  });
  await app.call('project.map', { project: 'p', dataset: 'test', attribute: 'category', unified: null });
  await app.call('project.run', { project: 'p' });
  const truth = await app.rows('USE test;');
  const rows = await app.rows("USE p_categories; FILTER origin_source_name == 'test';");
  const { accuracy, error } = judge(
    rows.map((row, at) => [row.confidence, row.predicted_category === truth[at].category]),
  );
  expect([rows.length, rows.some(({ category }) => category !== null)]).toEqual([3080, false]);
  expect(accuracy).toBeGreaterThanOrEqual(0.9);
  expect(error).toBeLessThan(0.04);
});
