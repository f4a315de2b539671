import { expect, test } from 'vitest';
import { pick, testApp } from '#test/support/test-app.ts';

async function workspace() {
  const app = testApp();
  await app.import('us.csv', 'first,last,2024,junk\nAda,Byron,00501,x\n');
  await app.import('ca.csv', 'name,no: yes\nÉmile Roy,H2X\n');
  return app;
}

const DEFINITION = `project: people
kind: schema-mapping
inputs:
  - dataset: us.csv
    properties:
      version: "1.10"
    map:
      first: name
      last: name
      "2024": code
    do_not_map:
      - junk
    attribute_properties:
      last:
        privacy: P3
  - dataset: ca.csv
    map:
      name: name
      "no: yes": code
unified_attributes:
  - code
  - name: name
    rule: join
    separator: ", "
  - name: note
    keep: true
input_scripts:
  - inputs:
      - ca.csv
    script: |
      // Shout.
      SELECT *, upper(name) AS name;
script: |
  SELECT *,
    property('version') AS version;
`;

const apply = (app, text, options) => app.call('project.apply', { text, ...options });
const exported = (app) => app.call('project.export', { project: 'people' });

test('a definition applies once, exports as it was written, and gives the same rows elsewhere', async () => {
  const app = await workspace();
  expect((await apply(app, DEFINITION, { dryRun: true })).outcome).toBe('created');
  expect(await app.call('project.list')).toEqual([]);
  await apply(app, `\ufeff${DEFINITION.replaceAll('\n', '\r\n').replace('"1.10"', '1.10')}`);
  expect(await exported(app)).toBe(DEFINITION);

  const other = await workspace();
  await other.call('project.create', { name: 'people', inputs: ['ca.csv', 'us.csv'] });
  await other.call('project.saveInputScript', { project: 'people', script: 'LIMIT 0;' });
  await other.call('project.saveInputScript', { project: 'people', script: 'LIMIT 0;' });
  expect((await apply(other, await exported(app))).outcome).toBe('changed');
  for (const one of [app, other]) {
    await one.call('project.run', { project: 'people' });
    expect(pick(await one.rows('USE people_unified_dataset;'), 'code', 'name', 'note', 'version')).toEqual([
      ['00501', 'Ada, Byron', null, '1.10'],
      ['H2X', 'ÉMILE ROY', null, null],
    ]);
    expect(await apply(one, DEFINITION)).toMatchObject({ outcome: 'unchanged', properties: [], notes: [] });
  }
});

test('what the file leaves out is kept, and said', async () => {
  const app = await workspace();
  await app.tag('ca.csv', 'privacy', 'P4');
  const text = DEFINITION.replace('    do_not_map:\n      - junk\n', '');
  expect((await apply(app, text)).notes).toEqual([
    'The property "privacy" of "ca.csv" is not in the file, and stays.',
    'Not in the file, and so mapped by name: "junk" of "us.csv".',
  ]);
  expect((await apply(app, text)).outcome).toBe('unchanged');
});

test('a mistake is named with its line, and nothing is changed', async () => {
  const app = await workspace();
  for (const [right, wrong, message, marked] of [
    ['dataset: ca.csv', 'dataset: cn.csv', 'Line 16: There is no dataset named "cn.csv".', 'dataset: cn.csv'],
    ['last: name', 'lsat: name', 'Line 9: "us.csv" has no attribute named "lsat".', 'lsat: name'],
    ['first: name', 'first: nmae', 'Line 8: "nmae" is not among the unified_attributes.', 'first: nmae'],
    ['rule: join', 'rule: glue', 'Line 23: "rule" cannot be "glue".', 'glue'],
    ['do_not_map', 'do_not_mpa', 'Line 11: "inputs" has no key "do_not_mpa".', 'do_not_mpa'],
    ['upper(name)', 'upper(nom)', 'Line 32: There is no column named "nom" at this step.', 'nom'],
    ["property('version')", "matches('(?=a)', name)", 'Line 35: ', "'(?=a)'"],
    ['last: name', 'first: name', 'Line 9: Map keys must be unique', 'f'],
    [DEFINITION, 'a,b', 'Line 1: This is not a project definition', 'a,b'],
    ['inputs:', 'settings: { threshold: 80 }\ninputs:', 'must be a number between 0 and 1', '80'],
  ]) {
    const { failure } = await apply(app, DEFINITION.replace(right, wrong)).catch((error) => error);
    expect(failure.message).toContain(message);
    const [{ span }] = failure.script.problems;
    expect(failure.script.source.slice(span.from, span.to)).toBe(marked);
  }
  expect([await app.call('project.list'), await app.call('property.list')]).toEqual([[], []]);
});

test('names and scripts that mean something to YAML come back as they were', async () => {
  const [app, other] = [testApp(), testApp()];
  for (const one of [app, other]) await one.import('~', 'null,__proto__,a #b,*x,- y,1e3\n1,2,3,4,5,6\n');
  await app.call('project.create', { name: 'people', inputs: ['~'] });
  await app.tag('~', 'true', 'two\nlines: [', '__proto__');
  await app.call('project.saveInputScript', { project: 'people', script: '' });
  await app.call('project.saveScript', { project: 'people', script: '  \n\t SELECT *; /* a  \n  \n--- b */ ' });
  await apply(other, await exported(app));
  const [here, there] = await Promise.all(
    [app, other].map((one) => one.call('project.describe', { project: 'people' })),
  );
  expect(there).toEqual(here);
  expect(await other.call('property.list')).toEqual(await app.call('property.list'));
});
