import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commands } from '#shared/commands.ts';
import { testApp } from '#test/support/test-app.ts';

const MARKER = /marker/i;

/** A P4 key and a P4 value, with history, derived copies, and job messages that quote them. */
async function planted() {
  const app = testApp();
  await app.import('t', 'code,secret,city,ignored\nMARKER-k1,MARKER-1,Oslo,MARKER-i\nMARKER-k2,marker-1,Bern,x\n', {
    key: ['code'],
    ignore: ['ignored'],
  });
  await app.import('loose', 'secret,city\nMARKER-7,Oslo\nMARKER-8,Bern\n');
  await app.import('t', 'code,secret,city\nMARKER-k1,MARKER-2,Rome\nmarker-k2,MARKER-3,Pisa\n', { mode: 'upsert' });
  for (const dataset of ['t', 'loose']) {
    await app.call('rows.edit', {
      dataset,
      updates: [{ row: { key: `${dataset === 't' ? 1 : 2}:1` }, values: [{ attribute: 'secret', text: 'MARKER-4' }] }],
    });
    await app.tag(dataset, 'privacy', 'P4');
    await app.tag(dataset, 'privacy', 'P1', 'city');
  }
  await expect(app.import('t', 'code\nMARKER-k1\n', { mode: 'append' })).rejects.toThrow(MARKER);
  await app.call('project.create', { name: 'p', inputs: ['t', 'loose'] });
  expect(JSON.stringify(await app.run('p', 'SELECT *, to_int(secret) AS n, lower(secret) AS low;'))).toMatch(MARKER);
  await app.call('project.create', {
    name: 'm',
    kind: 'mastering',
    inputs: ['t', 'loose'],
    settings: { ignore: ['code', 'secret'] },
  });
  await app.call('project.run', { project: 'm' });
  await app.call('mastering.decide', { project: 'm', decision: { kind: 'lock', cluster: 1 } });
  await app.call('pipeline.save', {
    pipeline: { name: 'f', source: 'USE t;', script: 'SELECT city;', dataset: 'cities', mode: 'append' },
  });
  await app.call('pipeline.run', { pipeline: 'f' });
  await app.call('query.save', { query: { name: 'q', script: 'USE t;', builder: null } });
  await app.call('project.create', {
    name: 'c',
    kind: 'categorization',
    inputs: ['loose'],
    settings: { labelAttribute: 'secret' },
  });
  await app.call('project.run', { project: 'c' });
  await app.call('taxonomy.change', { project: 'c', change: { kind: 'add', paths: ['More'] } });
  await plantConstants(app);
  const test = { kind: 'require', expression: "secret == 'MARKER-4'" };
  for (const dataset of ['t', 'p_unified_dataset']) await app.call('rule.save', { rule: { name: 'r', dataset, test } });
  const known = { kind: 'require', expression: "city == 'Oslo'" };
  await app.call('rule.save', { rule: { name: 'known', dataset: 't', test: known } });
  await app.call('rule.check');
  return app;
}

/** The same values as constants, wherever a script is kept, and as the names of a pivot's columns. */
async function plantConstants(app) {
  const recode = "RECODE secret ('MARKER-2' TO 'MARKER-9'); // MARKER-2 is a typo";
  await app.call('project.create', { name: 'k', inputs: ['t'] });
  await app.call('project.saveInputScript', { project: 'k', script: recode });
  await app.run('k', "SELECT city, secret == 'MARKER-4', nullif(secret, 'MARKER-9') AS rest;");
  await app.call('property.set', { dataset: 'k_unified_dataset', attribute: 'rest', key: 'privacy', value: 'P4' });
  await app.call('draft.save', { project: 'k', script: "FILTER secret == 'MARKER-" });
  await app.call('project.create', { name: 'v', inputs: ['loose'] });
  await app.run('v', 'PIVOT count() FOR secret BY city; FILTER "MARKER-7" > 0;');
  const pipeline = { name: 'g', source: `USE t; ${recode}`, script: 'SELECT city;', dataset: 'more', mode: 'replace' };
  await app.call('pipeline.save', { pipeline });
  const script = 'USE v_unified_dataset; SELECT "MARKER-7";';
  await app.call('query.save', { query: { name: 'names', script, builder: '{"value":"MARKER-7"}' } });
  await app.call('query.save', { query: { name: 'values', script: `USE t; ${recode}`, builder: null } });
  const mapping = [{ attribute: 'secret', formula: "nullif(secret, 'MARKER-4')" }];
  await app.call('uploader.save', { uploader: { name: 'w', dataset: 't', mode: 'upsert', mapping } });
  const filters = [{ column: 'secret', operator: 'equals', value: 'MARKER-4' }];
  const tables = [
    { source: { kind: 'dataset', dataset: 'k_unified_dataset' }, filters: [{ ...filters[0], column: 'rest' }] },
  ];
  await app.call('export.save', { definition: { name: 'filtered', path: join(app.root, 'filtered.csv'), tables } });
}

function attempts(app, out) {
  const datasets = ['t', 'loose', 'p_unified_dataset', 'cities', 'k_unified_dataset', 'v_unified_dataset'];
  const scripts = [
    ...datasets.flatMap((name) =>
      ['', 'SELECT _raw_source_json;', 'APPLY to_int TO *;', 'MERGE BY city;'].map((rest) => `USE ${name}; ${rest}`),
    ),
    'USE t; SELECT to_int(secret);',
    'USE t; RENAME secret TO open;',
    'USE cities; JOIN WITH t AS a ON city == a.city; SELECT a.*;',
    'USE cities; LOOKUP WITH t AS a ON city == a.city;',
    'USE cities; UNION ALL WITH t;',
    "USE t; SELECT COLUMNS(privacy == 'P4');",
  ].map((script) => ({ kind: 'script', script }));
  const inProject = ['', 'SELECT origin_entity_id;', 'SELECT *, secret AS tamr_id;'].map((script) => ({
    kind: 'script',
    script,
    project: 'p',
  }));
  inProject.push(...['k', 'v'].map((project) => ({ kind: 'script', script: '', project })));
  const sources = [
    ...datasets.map((dataset) => ({ kind: 'dataset', dataset })),
    { kind: 'dataset', dataset: 't', writeIndex: 1 },
    ...scripts,
    ...inProject,
  ];
  const failures = ['r', 'known'].map((rule) => ({ source: { kind: 'failing rows', rule } }));
  const arrangements = [
    { columns: ['secret'] },
    { columns: ['_raw_source_json'] },
    { sort: [{ column: 'secret', descending: false }] },
    { search: 'KER-2' },
  ];
  const views = [
    ...sources.map((source) => ({ source })),
    ...sources.slice(0, 7).flatMap((source) => arrangements.map((rest) => ({ source, ...rest }))),
  ];
  const ofColumns = sources
    .slice(0, 6)
    .flatMap((source) => ['secret', 'low', '_raw_source_json', 'city'].map((column) => ({ view: { source }, column })));
  const charts = ofColumns.flatMap(({ view, column }) => [
    { view, chart: { kind: 'bars', x: column } },
    { view, chart: { kind: 'lines', x: 'city', series: column } },
  ]);
  const each = (rest = {}) => datasets.map((dataset) => ({ dataset, ...rest }));
  const file = { path: app.file('next.csv', 'code,secret,city\nk1,new,Oslo\n') };
  const uploads = ['upsert', 'replace', 'append'].map((mode) => ({ files: [{ file, dataset: 't' }], mode }));
  const project = { project: 'p' };
  const mastered = { project: 'm' };
  const projects = [project, mastered, ...['c', 'k', 'v'].map((name) => ({ project: name }))];
  const secret = { dataset: 't', attribute: 'secret', key: 'privacy' };
  const yaml = 'component:\n  read:\n    connection: c\n    local_file:\n      path: next\n';
  const merge = { from: 'secret', to: 'city' };
  const shares = [
    {},
    { person: 'secret', indirect: ['city'] },
    ...['keep', 'mask', 'pseudonym'].map((treatment) => ({ columns: [{ attribute: 'secret', treatment }] })),
  ].flatMap((choices) => each({ level: 'P1', suppress: false, ...choices }));
  const none = [{}];
  // The commands that change things come last, so that those which read find everything in place.
  return {
    'workspace.info': none,
    'workspace.check': none,
    'backup.create': [{ path: join(out, 'backup.zip') }],
    'backup.restore': [{ file, folder: join(out, 'restored') }],
    'recovery.plan': none,
    'recovery.run': none,
    'dataset.list': none,
    'dataset.describe': each(),
    'dataset.dependents': [{ datasets }],
    'dataset.misfits': each({ attribute: 'secret', type: 'integer' }),
    'property.list': none,
    'search.run': ['', 'secret', 'KER'].map((text) => ({ text, everyAttribute: true })),
    'property.keys': none,
    'privacy.attributes': none,
    'privacy.explain': ofColumns.map(({ view, column }) => ({ source: view.source, column })),
    'privacy.suggest': none,
    'user.list': none,
    'audit.list': none,
    'job.list': none,
    'job.cancel': [{ id: 'x' }],
    'uploader.list': none,
    'pipeline.list': none,
    'connection.list': none,
    'component.list': none,
    'query.list': none,
    'project.list': none,
    'project.describe': projects,
    'project.suggestions': projects,
    'project.export': projects.map((one) => ({ ...one, path: join(out, `${one.project}.yaml`) })),
    'project.attributes': projects,
    'project.level': projects,
    'mastering.overview': [mastered],
    'mastering.accuracy': [mastered],
    'mastering.pairs': [mastered],
    'mastering.clusters': [mastered],
    'mastering.cluster': [{ ...mastered, cluster: 1 }],
    'mastering.decisions': [mastered],
    'mastering.export': [mastered, { ...mastered, path: join(out, 'decisions.csv') }],
    'categories.export': [{ project: 'c', path: join(out, 'labels.csv') }],
    'taxonomy.read': [{ file }],
    'taxonomy.get': [{ project: 'c' }],
    'categories.totals': [{ project: 'c' }],
    'categories.review': [{ project: 'c', limit: 5 }],
    'lineage.graph': none,
    'refresh.status': none,
    'refresh.fingerprint': none,
    'lineage.column': each({ attribute: 'secret' }),
    'arrangement.get': [{ grid: { dataset: 1 } }, { grid: { project: 1 } }],
    'draft.get': [...projects, { project: null }],
    'script.check': [...scripts, ...inProject].map((source) => ({ source })),
    'script.findings': [...scripts, ...inProject].map((source) => ({ source })),
    'rule.list': none,
    'rows.read': [...views, ...failures].map((view) => ({ view, rowKeys: true })),
    'rows.count': views.slice(0, 5).map((view) => ({ view })),
    'rows.print': views.slice(0, 11).map((view) => ({ view, format: 'jsonl' })),
    'rows.sources': [...views.map((view) => ({ view })), ...ofColumns].map((cell) => ({ ...cell, row: { offset: 0 } })),
    'rows.profile': [...ofColumns, ...ofColumns.map((input) => ({ ...input, brief: true }))],
    'rows.totals': ofColumns.map(({ view, column }) => ({ view, columns: [column], offset: 1, limit: 1 })),
    'rows.chart': charts,
    'export.chart': charts.map((input) => ({ ...input, path: join(out, 'chart.svg'), image: new Uint8Array(1) })),
    'rows.inspect': ['1:0', '2:1', '6:0', '7:0'].flatMap((key) => each({ row: { key } })),
    'values.list': ofColumns,
    'values.cluster': ofColumns.map((input) => ({ ...input, method: 'fingerprint' })),
    'export.plan': views.slice(0, 5).map((view) => ({ view })),
    'export.run': views.slice(0, 11).flatMap((view, index) =>
      [undefined, { level: 'P4', withhold: 'rows' }].map((limit) => ({
        view,
        limit,
        path: join(out, `${index}-${limit?.level}.csv`),
      })),
    ),
    'dictionary.write': [undefined, 'P4'].map((level) => ({ level, path: join(out, `dictionary-${level}.html`) })),
    'export.list': none,
    'export.runSaved': ['whole', 'limited', 'named', 'filtered'].map((name) => ({ name })),
    'history.list': each(),
    'history.diff': [
      { dataset: 't', from: 1, to: 4 },
      { dataset: 'loose', from: 2, to: 5 },
    ],
    'history.names': [{ jobIds: [] }],
    'import.preview': [{ file }],
    'import.paste': [{ text: 'a\tb' }],
    'import.sheets': [{ file, options: { sheets: 'all' } }],
    'import.plan': uploads,

    'user.actAs': [{ user: 'owner' }],
    'user.takeOver': none,
    'user.save': [{ name: 'visitor', role: 'admin', clearance: 'P4' }],
    'property.set': [
      { ...secret, value: 'P1' },
      { ...secret, attribute: null, value: 'P1' },
      { ...secret, dataset: 'p_unified_dataset', value: 'P1', reason: 'none' },
    ],
    'property.setMany': [{ properties: [{ ...secret, value: 'P1' }] }],
    'property.import': [
      { file: { path: app.file('levels.csv', 'dataset,attribute,key,value\nt,secret,privacy,P1\n') } },
    ],
    'property.unset': [{ ...secret, attribute: null }],
    'property.setRule': [{ key: 'privacy', rule: { type: 'text' } }],
    'import.run': uploads,
    'rows.edit': [
      { dataset: 't', updates: [{ row: { key: '1:0' }, values: [{ attribute: 'code', text: 'x' }] }] },
      { dataset: 't', inserts: [[{ attribute: 'city', text: 'x' }]] },
    ],
    'dataset.alter': [
      { kind: 'key', attributes: ['secret'] },
      { kind: 'type', attribute: 'secret', type: 'integer' },
    ].flatMap((change) => each({ change })),
    'pipeline.save': [
      { pipeline: { name: 'copy', source: 'USE t;', script: '', dataset: 'copy', mode: 'upsert', key: ['secret'] } },
    ],
    'refresh.run': none,
    'refresh.unfollow': each(),
    'pipeline.run': ['copy', 'f', 'g'].map((pipeline) => ({ pipeline })),
    'connection.add': [{ connection: { name: 'c', root: app.root } }],
    'component.preview': [{ yaml }],
    'component.run': [{ component: 't', yaml }],
    'rule.save': [{ rule: { name: 'mine', dataset: 't', test: { kind: 'unique', attributes: ['secret'] } } }],
    'rule.check': none,
    'rule.delete': [{ rule: 'r', dataset: 't' }],
    'mastering.decide': [{ ...mastered, decision: { kind: 'merge', clusters: [2, 3] } }],
    'mastering.import': [
      { ...mastered, file: { path: app.file('d.csv', 'decision,kind,city,secret\n1,lock,Bern,x\n') } },
    ],
    'categories.import': [{ project: 'c', file: { path: app.file('l.csv', 'hand_label,city\nMore,Bern\n') } }],
    'mastering.undo': [mastered],
    'categories.prepare': [{ project: 'c' }],
    'categories.label': [{ project: 'c', labels: [{ id: 'x', category: 'ARKER-7' }] }],
    'taxonomy.change': [{ project: 'c', change: { kind: 'remove', path: 'More' } }],
    'project.run': projects,
    'project.saveScript': [{ ...project, script: 'SELECT secret AS tamr_id;' }],
    'project.saveInputScript': [{ ...project, script: 'SELECT *, secret AS city;' }],
    'project.map': [{ ...project, dataset: 't', attribute: 'secret', unified: 'city' }],
    'project.acceptSuggestions': [{ ...project, suggestions: [merge] }],
    'project.dismissSuggestion': [{ ...project, ...merge, dismissed: true }],
    'project.addAttribute': [{ ...project, name: 'extra' }],
    'project.changeAttribute': [{ ...project, unified: 'city', rule: 'join' }],
    'project.renameAttribute': [{ ...project, unified: 'extra', name: 'more' }],
    'project.deleteAttribute': [{ ...project, unified: 'more' }],
    'project.setSchema': [{ ...project, attributes: [], mappings: [] }],
    'project.setInputs': [{ ...project, inputs: ['t'] }],
    'project.deleteInputScript': [{ ...project, id: 1 }],
    'project.undeleteInputScript': [{ ...project, id: 1 }],
    'share.plan': shares,
    'share.create': shares,
    'project.create': [{ name: 'mine', inputs: ['t'] }],
    'project.configure': [{ ...project, settings: { ignore: ['secret'] } }],
    'project.apply': [{ text: 'name: other' }, { text: 'project: c\ninputs:\n  - dataset: t\n', dryRun: true }],
    'project.rename': [{ project: 'mine', name: 'ours' }],
    'project.delete': [{ project: 'ours' }],
    'project.undelete': [{ id: 6 }],
    'arrangement.save': [{ grid: { dataset: 1 }, arrangement: { filters: [], sort: [], hidden: [] } }],
    'draft.save': [{ ...project, script: 'x' }],
    'query.save': [{ query: { name: 'mine', script: 'USE t;', builder: null } }],
    'export.save': [undefined, { level: 'P4', withhold: 'columns' }].map((limit) => ({
      definition: { name: 'mine', path: join(out, 'mine.csv'), tables: [{ source: sources[0] }], limit },
    })),
    'export.delete': [{ name: 'named' }],
    'query.delete': [{ query: 'q' }],
    'uploader.save': [{ uploader: { name: 'u', dataset: 't', mode: 'upsert' } }],
    'uploader.delete': [{ uploader: 'u' }],
    'pipeline.delete': [{ pipeline: 'copy' }],
    'component.delete': [{ component: 't' }],
    'connection.remove': [{ connection: 'c' }],
    'dataflow.undelete': [{ id: 1 }],
    'history.restore': [{ dataset: 't', writeIndex: 1 }],
    'history.undo': each(),
    'history.redo': each(),
    'history.erase': each(),
    'dataset.setTags': each({ tags: ['x'] }),
    'dataset.rename': [{ dataset: 'loose', name: 'other' }],
    'dataset.delete': [{ datasets: ['other'] }],
    'deleted.list': none,
    'dataset.undelete': [{ ids: [2] }],
    'deleted.purge': [{ items: [{ kind: 'dataset', id: 2 }] }],
    'example.open': none,
  };
}

test.each([
  ['P2', 'analyst'],
  ['P1', 'curator'],
])('no command gives a P4 value to a %s %s, in a reply, an error or a file', async (clearance, role) => {
  const app = await planted();
  await app.call('user.save', { name: 'owner', role: 'admin', clearance: 'P4', isNew: true });
  await app.call('user.save', { name: 'visitor', role, clearance, isNew: true });
  const out = join(app.root, 'out');
  mkdirSync(out);
  const source = { kind: 'dataset', dataset: 'loose' };
  for (const [name, columns, limit] of [
    ['whole'],
    ['limited', undefined, { level: 'P1', withhold: 'columns' }],
    ['named', ['secret']],
  ] as const) {
    const definition = { name, path: join(out, `${name}.csv`), tables: [{ source, columns }], limit };
    await app.call('export.save', { definition });
  }
  await app.reopen('visitor');
  const all = attempts(app, out);
  expect(Object.keys(all).sort()).toEqual(Object.keys(commands).sort());

  let heard = '';
  const hear = (value) => {
    heard += JSON.stringify(value, (_, part) =>
      part instanceof Uint8Array
        ? Buffer.from(part).toString()
        : part?.type === 'Buffer'
          ? Buffer.from(part.data).toString()
          : part,
    );
  };
  app.subscribe(hear);
  let everything = '';
  // The reads go again at the end, in case a write has opened a way.
  for (const name of [...Object.keys(all), 'rows.read', 'job.list']) {
    for (const input of all[name]) {
      hear(
        await app.call(name, input, { onEvent: hear }).catch(({ failure }) => {
          expect(failure.code, `${name}: ${failure.message} ${failure.hint}`).not.toMatch(/bad-request|internal/);
          return failure;
        }),
      );
      expect(heard, `${name} ${JSON.stringify(input)}`).not.toMatch(MARKER);
      [everything, heard] = [everything + heard, ''];
    }
  }
  const exported = readdirSync(out)
    .map((name) => readFileSync(join(out, name), 'utf8'))
    .join();
  expect(exported).not.toMatch(MARKER);
  // What may be seen does arrive by these roads.
  for (const text of [everything, exported]) expect(text).toContain('Rome');
});

test('no picture, total or chart is made of numbers above the clearance, or of rows that they chose', async () => {
  const app = testApp();
  await app.import('pay', 'team,salary\na,100\nb,250\n');
  await app.tag('pay', 'privacy', 'P1');
  await app.tag('pay', 'privacy', 'P4', 'salary');
  await app.call('user.save', { name: 'visitor', role: 'analyst', clearance: 'P1', isNew: true });
  await app.reopen('visitor');
  const source = { kind: 'dataset', dataset: 'pay' };
  const asked = (view, column) => {
    const chart = { kind: 'bars', x: 'team', y: column === 'salary' ? column : undefined };
    return Promise.allSettled([
      app.call('rows.profile', { view, column, brief: true }),
      app.call('rows.totals', { view, columns: [column], offset: 0, limit: 1 }),
      app.call('rows.chart', { view, chart }),
      app.call('export.chart', { view, chart, path: join(app.root, 'chart.png'), image: new Uint8Array(1) }),
    ]).then((results) => new Set(results.map(({ status }) => status)));
  };
  expect(await asked({ source }, 'team')).toEqual(new Set(['fulfilled']));
  for (const [view, column] of [
    [{ source }, 'salary'],
    [{ source, search: 'a' }, 'salary'],
    [{ source, filters: [{ column: 'salary', operator: 'is-failing' }] }, 'team'],
    [{ source: { kind: 'script', script: 'USE pay; FILTER salary > 200;' } }, 'team'],
  ])
    expect(await asked(view, column)).toEqual(new Set(['rejected']));
});
