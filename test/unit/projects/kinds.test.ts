import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { sql } from '#shared/sql.ts';
import { stages } from '#main/features/projects/run/stages.ts';
import { unifiedPlus } from '#main/features/stages/write-output.ts';
import { pick, testApp } from '#test/support/test-app.ts';

const project = 'p';

async function withProject(kind, settings) {
  const app = testApp();
  await app.import('a', 'id,Name,Confidence\n1,Ada,high\n2,Bo,low\n');
  await app.import('b', 'id,name\n3,Cyril\n');
  await app.call('project.create', { name: project, kind, inputs: ['a', 'b'], settings });
  const describe = () => app.call('project.describe', { project });
  return { ...app, describe, reasons: async () => pick((await describe()).outOfDate, 'message') };
}

/** Stands in for a model: it measures each name. */
function useMeasuringStage() {
  const run = vi.fn(async (stage) => ({
    outputs: [
      await unifiedPlus(stage, 'categories', {
        query: sql`SELECT row, length(${stage.unified.columnOf('Name')}) AS confidence FROM (${stage.unified.query})`,
        columns: [{ name: 'confidence', type: types.double }],
        from: stage.usable,
      }),
    ],
  }));
  const before = stages.categorization;
  stages.categorization = { run, dependsOn: () => ({}) };
  onTestFinished(() => void (stages.categorization = before));
  return run;
}

test('an output has the unified rows in order, their provenance and levels, and loses no attribute', async () => {
  useMeasuringStage();
  const app = await withProject('categorization', { ignore: ['id'] });
  const { outputs, findings } = await app.call('project.run', { project });
  expect(outputs).toEqual([{ dataset: 'p_categories', rowCount: 3 }]);
  expect(findings[0].message).toContain('"Confidence" is kept as "Confidence_2"');
  const rows = await app.rows('USE p_categories; SELECT *, _source_row;');
  expect(pick(rows, 'Name', 'Confidence_2', 'confidence', '_source_row')).toEqual([
    ['Ada', 'high', 3, 1],
    ['Bo', 'low', 2, 2],
    ['Cyril', null, 5, 1],
  ]);
  expect(pick(rows, 'tamr_id')).toEqual(pick(await app.rows('USE p_unified_dataset;'), 'tamr_id'));

  for (const dataset of ['a', 'b']) await app.tag(dataset, 'privacy', 'P1');
  await app.tag('a', 'privacy', 'P4', 'id');
  await app.tag('a', 'privacy', 'P3', 'Confidence');
  const { attributes } = await app.call('dataset.describe', { dataset: 'p_categories' });
  expect(Object.fromEntries(pick(attributes, 'name', 'privacy'))).toMatchObject({
    id: 'P4',
    Name: 'P1',
    confidence: 'P3',
  });
});

test('a run skips a unified dataset that is up to date, and a failed stage leaves its earlier output', async () => {
  const run = useMeasuringStage();
  const app = await withProject('categorization');
  await app.call('project.run', { project });
  await app.call('project.configure', { project, settings: { ignore: ['id'] } });
  expect(await app.reasons()).toEqual(['The settings changed.']);
  const { output } = await app.describe();
  await app.call('project.run', { project });
  expect(await app.describe()).toMatchObject({ output, outOfDate: [] });

  await app.import('b', 'id,name\n4,Di\n', { mode: 'append' });
  run.mockRejectedValueOnce(new UserError('refused', 'Not now.'));
  await expect(app.call('project.run', { project })).rejects.toThrow('Not now.');
  expect(await app.reasons()).toEqual([
    'Not now.',
    'Categorization has not been completed on the latest unified dataset.',
  ]);
  expect(await app.rows('USE p_categories;')).toHaveLength(3);

  await expect(app.call('project.setInputs', { project, inputs: ['p_categories'] })).rejects.toThrow('cannot read it');
  await app.call('project.rename', { project, name: 'q' });
  expect(pick(await app.call('dataset.list'), 'name', 'project').slice(2)).toEqual([
    ['q_unified_dataset', 'q'],
    ['q_categories', 'q'],
  ]);
});

test('erasing an input leaves its old values in no output of a stage', async () => {
  useMeasuringStage();
  const app = await withProject('categorization');
  const segments = join(app.folder, 'segments');
  const isKept = () => readdirSync(segments).some((file) => readFileSync(join(segments, file)).includes('Cyril'));
  await app.call('project.run', { project });
  await app.import('b', 'id,name\n4,Di\n', { mode: 'replace' });
  expect(isKept()).toBe(true);
  await app.call('history.erase', { dataset: 'b' });
  expect(isKept()).toBe(false);
});

test('settings follow their attributes and travel in the definition', async () => {
  const settings = {
    ignore: ['ID'],
    acrossSources: true,
    threshold: 0.75,
    comparisons: [{ attribute: 'name', kind: 'words' }],
    blocking: [[{ attribute: 'name', part: 'start' }]],
    golden: [{ attribute: 'Confidence', rule: 'newest', by: 'id' }],
  };
  const app = await withProject('mastering', settings);
  await app.call('project.renameAttribute', { project, unified: 'Name', name: 'title' });
  await app.call('project.renameAttribute', { project, unified: 'id', name: 'serial' });
  const renamed = (await app.describe()).settings;
  expect(renamed).toMatchObject({
    ignore: ['serial'],
    comparisons: [{ attribute: 'title' }],
    blocking: [[{ attribute: 'title' }]],
    golden: [{ by: 'serial' }],
  });
  const text = await app.call('project.export', { project });
  await app.call('project.apply', { text, name: 'copy' });
  expect((await app.call('project.describe', { project: 'copy' })).settings).toEqual(renamed);

  await expect(app.call('project.apply', { text: text.replace('0.75', '2') })).rejects.toThrow('between 0 and 1');
  await expect(app.call('project.configure', { project, settings: { ignore: ['titel'] } })).rejects.toMatchObject({
    failure: { hint: 'Did you mean "title"?' },
  });
  await expect(app.call('project.configure', { project, settings: { labelAttribute: 'id' } })).rejects.toThrow(
    'A mastering project has no "label attribute" setting.',
  );
});
