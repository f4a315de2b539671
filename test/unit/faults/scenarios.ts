// Short scenarios that between them make every kind of write. Each starts from a new workspace, so that checking one
// after a fault stays cheap, and each step changes what `stateOf` gives.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { accountName } from '#main/store/catalog/users.ts';
import type { Client } from '#shared/client.ts';
import type { CommandName } from '#shared/commands.ts';
import { root } from '#test/support/command-line.ts';
import { linesOf, withApp } from './state.ts';

/** An input that holds random IDs is looked up. A step that saves twice may leave the first save alone. */
export type Step = [name: CommandName, input: object | ((client: Client) => Promise<object>), saves?: 'twice'];

type Scenario = {
  prepare?: (workspace: string) => Promise<void>;
  /** `file` writes a source file, and `out` is the folder for exports. */
  steps: (file: (name: string, text: string) => { path: string }, out: string) => Step[];
};

const cities = (from: number, to: number, city: string) =>
  `id,city\n${Array.from({ length: to - from }, (_, n) => `${from + n},${city} ${n % 7}\n`).join('')}`;
const JSON_LINES = '{"id":1,"city":"Pisa"}\n{"id":2,"city":"Graz"}\n';
const example = (name: string) => join(root, 'examples', name);
const examples = (...names: string[]) => ({ files: names.map((name) => ({ file: { path: example(name) } })) });
const [t, p] = [{ dataset: 't' }, { project: 'p' }];

async function rowsOf(client: Client, dataset: string) {
  return (await linesOf(client, dataset)).map((line) => JSON.parse(line));
}

const rows: Scenario = {
  steps(file, out) {
    const into = (mode: string, text: string) => ({ files: [{ file: file(`${mode}.csv`, text), ...t }], mode });
    const edit = (n: number) => ({ row: { key: `1:${n}` }, values: [{ attribute: 'city', text: `edit ${n}` }] });
    return [
      ['import.run', { files: [{ file: file('first.csv', cities(0, 300, 'Oslo')), ...t }], key: ['id'] }],
      ['property.set', { ...t, attribute: 'city', key: 'privacy', value: 'P3' }],
      ['import.run', into('append', cities(300, 400, 'Bern'))],
      ['import.run', into('upsert', cities(250, 450, 'Rome'))],
      // Enough of them to set off a compaction.
      ...Array.from({ length: 8 }, (_, n): Step => ['rows.edit', { ...t, updates: [edit(n)] }]),
      ['rows.edit', { ...t, deletes: [{ key: '1:20' }], inserts: [[{ attribute: 'id', text: '999' }]] }],
      ['history.undo', t],
      ['history.redo', t],
      ['dataset.alter', { ...t, change: { kind: 'type', attribute: 'id', type: 'string' } }],
      ['history.restore', { ...t, writeIndex: 3 }],
      ['history.erase', t],
      ['import.run', into('replace', cities(300, 400, 'Lund'))],
      ['export.run', { view: { source: { kind: 'dataset', ...t } }, path: join(out, 't.csv') }],
      [
        'export.save',
        { definition: { name: 'e', path: join(out, 'e.csv'), tables: [{ source: { kind: 'dataset', ...t } }] } },
      ],
      ['export.runSaved', { name: 'e' }],
      ['export.delete', { name: 'e' }],
      [
        'share.create',
        {
          ...t,
          level: 'P1',
          columns: [
            { attribute: 'city', treatment: 'keep' },
            { attribute: 'id', treatment: 'drop' },
          ],
        },
      ],
      ['backup.create', { path: join(out, 'backup.zip') }],
      ['backup.restore', { file: { path: join(out, 'backup.zip') }, folder: join(out, 'restored') }],
    ];
  },
};

const dataflows: Scenario = {
  steps(file) {
    const share = dirname(file('share/a.csv', cities(0, 5, 'Lund')).path);
    file('share/b.csv', cities(5, 9, 'Riga'));
    const owner = (dataset: string) => ({ dataset, attribute: null, key: 'owner' });
    return [
      [
        'import.run',
        { files: ['t', 'u'].map((dataset) => ({ file: file('t.jsonl', JSON_LINES), dataset })), follow: true },
      ],
      ['refresh.unfollow', t],
      ['property.setMany', { properties: ['t', 'u'].map((dataset) => ({ ...owner(dataset), value: 'x' })) }],
      ['property.import', { file: file('properties.csv', 'dataset,attribute,key,value\nt,city,a,1\nu,,b,2\n') }],
      ['property.setRule', { key: 'owner', rule: { type: 'list', values: ['x', 'y'] } }],
      ['property.unset', owner('u')],
      ['user.save', { name: 'reader', role: 'analyst', clearance: 'P1', isNew: true }],
      ['pipeline.save', { pipeline: { name: 'f', source: 'USE t;', script: '', dataset: 'u', mode: 'append' } }],
      ['refresh.run', { names: ['f'] }],
      ['pipeline.run', { pipeline: 'f' }],
      ['pipeline.delete', { pipeline: 'f' }],
      ['uploader.save', { uploader: { name: 'monthly', ...t, mode: 'append' } }],
      ['uploader.delete', { uploader: 'monthly' }],
      ['dataflow.undelete', { id: 3 }],
      ['connection.add', { connection: { name: 'share', root: share } }],
      ['component.run', { component: 'v', yaml: 'component:\n  read:\n    connection: share\n    local_file: {}\n' }],
      ['rule.save', { rule: { name: 'few', dataset: 'v', test: { kind: 'require', expression: 'id < 3' } } }],
      ['rule.check', {}],
      ['rule.delete', { rule: 'few' }],
      ['component.delete', { component: 'v' }],
      ['connection.remove', { connection: 'share' }],
      ['query.save', { query: { name: 'q', script: 'USE t;', builder: null } }],
      ['query.delete', { query: 'q' }],
      ['dataset.setTags', { dataset: 'v', tags: ['old'] }],
      ['dataset.rename', { dataset: 'v', name: 'w' }],
      ['dataset.delete', { datasets: ['w'] }],
      ['dataset.undelete', { ids: [3] }],
      ['dataset.delete', { datasets: ['w'] }],
      ['deleted.purge', { items: [{ kind: 'dataset', id: 3 }] }],
    ];
  },
};

const projects: Scenario = {
  steps(file, out) {
    const files = [
      { file: file('t.csv', cities(0, 20, 'Oslo')), ...t },
      { file: file('u.csv', cities(10, 30, 'Oslo').replace('city', 'city_name')), dataset: 'u' },
    ];
    const suggestion = { from: 'city_name', to: 'city' };
    const attributes = ['city', 'id'].map((name) => ({ name, rule: 'first', separator: ' ', keep: false }));
    return [
      ['import.run', { files }],
      ['project.create', { name: 'p', inputs: ['t', 'u'] }],
      ['project.dismissSuggestion', { ...p, ...suggestion, dismissed: true }],
      ['project.acceptSuggestions', { ...p, suggestions: [suggestion] }],
      ['project.addAttribute', { ...p, name: 'note' }],
      ['project.renameAttribute', { ...p, unified: 'note', name: 'remark' }],
      ['project.changeAttribute', { ...p, unified: 'remark', position: 0 }],
      ['project.deleteAttribute', { ...p, unified: 'remark' }],
      ['project.setSchema', { ...p, attributes, mappings: [] }],
      ['project.saveInputScript', { ...p, script: 'FILTER id > 1;' }],
      ['project.deleteInputScript', { ...p, id: 1 }],
      ['project.undeleteInputScript', { ...p, id: 1 }],
      ['project.saveScript', { ...p, script: 'SELECT *, id + 1 AS next;' }],
      ['draft.save', { ...p, script: 'SELECT' }],
      ['arrangement.save', { grid: { dataset: 1 }, arrangement: { filters: [], sort: [], hidden: ['id'] } }],
      ['project.export', { ...p, path: join(out, 'p.yaml') }],
      ['project.apply', { text: 'project: q\ninputs:\n  - dataset: t\n    properties: { trust: high }\n' }],
      ['project.delete', { project: 'q' }],
      ['project.run', p],
      ['project.map', { ...p, dataset: 'u', attribute: 'city_name', unified: 'town' }],
      ['project.run', p],
      ['project.setInputs', { ...p, inputs: ['t'] }],
      // The third run lets go of the first one's output.
      ['project.run', p],
      ['project.rename', { ...p, name: 'r' }],
      ['project.undelete', { id: 2 }],
    ];
  },
};

const mastering: Scenario = {
  steps(file) {
    const shops = { project: 'shops' };
    const decide = (make: (rowOf: (id: string) => { tamr_id: string; cluster_id: number }) => object): Step => [
      'mastering.decide',
      async (client) => {
        const clustered = await rowsOf(client, 'shops_clusters');
        return { ...shops, decision: make((id) => clustered.find((row) => row.id === id)) };
      },
    ];
    return [
      ['import.run', examples('shops_directory.csv', 'shops_survey.csv')],
      ['project.apply', { text: readFileSync(example('shops.yaml'), 'utf8') }],
      ['project.run', shops, 'twice'],
      decide((row) => ({ kind: 'match', records: [row('D1').tamr_id, row('S1').tamr_id] })),
      decide((row) => ({ kind: 'not-match', records: [row('D5').tamr_id, row('S4').tamr_id] })),
      decide((row) => ({ kind: 'merge', clusters: [row('D7').cluster_id, row('S8').cluster_id] })),
      decide((row) => ({ kind: 'split', records: [row('S3').tamr_id] })),
      decide((row) => ({ kind: 'lock', cluster: row('D2').cluster_id })),
      ['mastering.undo', shops],
      ['mastering.import', { ...shops, file: file('d.csv', 'decision,kind,id\n1,match,D4\n1,match,D6\n') }],
      ['project.configure', { ...shops, settings: { threshold: 0.7 } }],
      ['project.run', shops],
    ];
  },
};

const categorization: Scenario = {
  steps(file) {
    const inputs = ['expenses_labelled.csv', 'expenses_new.csv'];
    const change = (one: object): Step => ['taxonomy.change', { ...p, change: one }];
    const label = (category: string | null): Step => [
      'categories.label',
      async (client) => ({
        ...p,
        labels: [{ id: (await rowsOf(client, 'p_unified_dataset')).at(-1).tamr_id, category }],
      }),
    ];
    return [
      ['import.run', examples(...inputs)],
      ['project.create', { name: 'p', kind: 'categorization', inputs, settings: { labelAttribute: 'category' } }],
      ['categories.prepare', p],
      change({ kind: 'add', paths: ['Travel > Other', 'Spare'] }),
      change({ kind: 'rename', path: 'Travel > Hotels', to: 'Travel > Lodging' }),
      change({ kind: 'remove', path: 'Spare' }),
      label('Travel > Other'),
      ['project.run', p],
      label(null),
      ['categories.import', { ...p, file: file('l.csv', 'hand_label,description\nOther,Folding chair\n') }],
      ['project.saveScript', { ...p, script: 'FILTER amount > 15;' }],
      ['project.run', p, 'twice'],
    ];
  },
};

/** Someone else's workspace arrives with a damaged catalog. */
const rescue: Scenario = {
  async prepare(workspace) {
    const [home, catalog] = [`${workspace}-at-home`, join(workspace, 'workspace.sqlite')];
    const fill = async (app: Client) => {
      await app.call('import.run', examples('partners.csv'));
      await app.call('user.save', { name: accountName(), role: 'curator', clearance: 'P4', isNew: true });
    };
    await withApp(home, fill, 'founder');
    cpSync(home, workspace, { recursive: true });
    rmSync(home, { recursive: true });
    writeFileSync(catalog, readFileSync(catalog).subarray(0, 5000));
  },
  steps: () => [
    ['recovery.run', {}],
    ['user.takeOver', {}],
    ['example.open', {}, 'twice'],
  ],
};

export const scenarios = { rows, dataflows, projects, mastering, categorization, rescue };
export type ScenarioName = keyof typeof scenarios;
export const scenarioNames = Object.keys(scenarios) as ScenarioName[];
