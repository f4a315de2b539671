import { readFileSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { ADMIN, rowsOf } from '#test/unit/stored/contents.ts';

// A workspace records its host, its folder and those of its sources, so these are the same on every machine.
export const folder = '/tmp/colophon-fixture';
os.hostname = () => 'example';
syncBuiltinESMExports();

export const at = (name: string) => join(folder, name);
export const textOf = (name: string) => readFileSync(at(name), 'utf8');
export const app = openApp(at('workspace'), ADMIN);

/** Each write's compaction ends before the next write, so the segments do not depend on timing. */
export async function call(name, input = {}) {
  const result = await app.call(name, input);
  await app.settle();
  return result;
}

export const load = (name, dataset = name, request = {}) =>
  call('import.run', { files: [{ file: { path: at(name) }, dataset }], ...request });
export const tag = (dataset, attribute, key, value, reason?) =>
  call('property.set', { dataset, attribute, key, value, reason });
export const alter = (dataset, change) => call('dataset.alter', { dataset, change });
export const cells = (values) => Object.entries(values).map(([attribute, text]) => ({ attribute, text }));

export async function rowWhere(dataset, condition) {
  const [{ id }] = await rowsOf(app, `USE "${dataset}"; FILTER ${condition}; SELECT _internal_id AS id;`);
  return { id };
}

export async function edit(dataset, condition, values) {
  await call('rows.edit', { dataset, updates: [{ row: await rowWhere(dataset, condition), values: cells(values) }] });
}

export const whole = (dataset) => ({ source: { kind: 'dataset', dataset } });

export function loadNew(name, content, dataset = name, request = {}) {
  writeFileSync(at(name), content);
  return load(name, dataset, request);
}
