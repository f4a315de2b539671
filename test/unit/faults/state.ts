import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openApp } from '#main/app.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import type { Client } from '#shared/client.ts';

export async function withApp(folder, work, account?: string) {
  const app = openApp(folder, account);
  try {
    return await work(app);
  } finally {
    await app.close();
  }
}

export async function linesOf(client: Client, dataset: string) {
  const chunks = [];
  const view = { source: { kind: 'dataset', dataset } } as const;
  await client.call('rows.print', { view, format: 'jsonl' }, { onEvent: (bytes) => void chunks.push(bytes) });
  return Buffer.concat(chunks).toString().split('\n').filter(Boolean);
}

const LISTS = [
  ...['dataset', 'property', 'project', 'uploader', 'pipeline', 'connection', 'component', 'query', 'user'].map(
    (kind) => `${kind}.list`,
  ),
  'rule.list',
  'property.keys',
  'deleted.list',
];
const TIMES_AND_IDS = /\d{4}-\d\d-\d\dT[\d:.]+Z|[0-9a-f-]{32,}/g;

async function projectState(client: Client, { name: project, kind, output, outputs }) {
  const state = [await client.call('project.describe', { project }), await client.call('draft.get', { project })];
  if (kind === 'schema-mapping' && output === null) state.push(await client.call('project.suggestions', { project }));
  if (kind === 'mastering' && outputs.length > 0) state.push(await client.call('mastering.decisions', { project }));
  if (kind === 'categorization' && output !== null)
    state.push(
      await client.call('taxonomy.get', { project }),
      await client.call('categories.review', { project, show: 'hand-labelled', limit: 10 }),
    );
  return state;
}

/** All that a user can see of a workspace and its exports, apart from times and random IDs. */
export async function stateOf(client: Client, { out }: { out: string }) {
  const recovery = await client.call('recovery.plan', {});
  if (recovery !== null) return { isDamaged: true, datasetsInCopy: recovery.copy?.datasets };
  const state = {};
  for (const list of LISTS) state[list] = await client.call(list, {});
  // A run is recorded after its file is in place. Without the record, the file is only written once more.
  state.exports = (await client.call('export.list', {})).map(({ definition }) => definition);
  state.audit = (await client.call('audit.list', {})).events.filter(({ kind }) => !/export|backup/.test(kind));
  for (const { name: dataset } of state['dataset.list'])
    state[`dataset ${dataset}`] = [await linesOf(client, dataset), await client.call('history.list', { dataset })];
  for (const project of state['project.list']) state[`project ${project.name}`] = await projectState(client, project);
  if (state['dataset.list'].some(({ id }) => id === 1))
    state.arrangement = await client.call('arrangement.get', { grid: { dataset: 1 } });
  state.out = readdirSync(out).filter((name) => !name.startsWith('.'));
  state.exported = state.out
    .filter((name) => /csv|yaml/.test(name))
    .map((name) => readFileSync(join(out, name), 'utf8'));
  if (state.out.includes('restored'))
    state.restored = await withApp(
      join(out, 'restored'),
      async (copy) => (await copy.call('workspace.check', {})).problems,
    );
  return JSON.parse(JSON.stringify(state).replaceAll(TIMES_AND_IDS, ''));
}

const LASTING = /^(locks|drafts|segments|workspace(\.copy|\.damaged-.*)?\.sqlite|(audit|jobs|saves)\.jsonl)$/;

/** Files that nothing needs, in a workspace that nobody has open and beside its exports. */
export async function leftovers({ workspace: folder, out }: { workspace: string; out?: string }) {
  const entries = (...path) => (existsSync(join(...path)) ? readdirSync(join(...path)) : []);
  const workspace = new Workspace(folder);
  const named = await workspace.read((catalog) => catalog.all('SELECT file FROM kept_files').map(({ file }) => file));
  await workspace.close();
  return [
    ...entries(folder).filter((name) => !LASTING.test(name)),
    ...entries(folder, 'tmp'),
    ...entries(folder, 'drafts').filter((name) => !name.endsWith('.txt')),
    ...entries(folder, 'segments').filter((name) => !named.includes(name)),
    ...(out ? entries(out).filter((name) => name.startsWith('.')) : []),
  ];
}
