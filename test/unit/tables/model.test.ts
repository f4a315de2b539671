import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { hiddenNames } from '#shared/language/hidden-columns.ts';
import { Engine } from '#main/engine/engine.ts';
import { compact } from '#main/commit/compaction.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { testApp } from '#test/support/test-app.ts';
import { TableModel } from './table-model.ts';

/** Seeds 6 and 108 reach faults that the lower ones miss. COLOPHON_SEEDS=N runs seeds 1 to N instead. */
const SEEDS = process.env.COLOPHON_SEEDS
  ? Array.from({ length: Number(process.env.COLOPHON_SEEDS) }, (_, index) => index + 1)
  : [1, 6, 108];
const USERS = ['ada', 'lin'];
const STEPS = 45;
const NINE_FIELDS = hiddenNames.slice(0, 9);

/** A number is spelt with a sign or a trailing space at times, so that it differs from how it prints. */
const printed = (attribute, text) =>
  text === null || text === undefined ? null : attribute.numeric ? String(Number(text)) : text;

class Session {
  model = new TableModel();
  user = 'ada';
  /** By place: the internal ID that the row had when it was first seen. */
  ids = new Map();
  /** By write index. */
  writes = new Map();
  #numbers;
  #counter = 0;

  constructor(app, seed) {
    this.app = app;
    this.#numbers = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed, numRuns: 20_000 }).values();
    this.workspace = new Workspace(app.folder);
    this.engine = new Engine(() => this.workspace.scratch.path());
    onTestFinished(() => this.engine.close().then(() => this.workspace.close()));
  }

  below = (count) => this.#numbers.next().value % count;
  one = (items) => items[this.below(items.length)];
  some = (items) => items.filter(() => this.below(2) === 0);
  nameOf = (id) => this.model.attributes.find((attribute) => attribute.id === id).name;
  others = () => this.model.attributes.filter(({ id }) => id !== 'k');
  freshKey = () => `k${this.#counter++}`;

  value(attribute, typedByHand = false) {
    if (this.below(6) === 0) return null;
    if (attribute.id !== 'n') return this.one(['x', 'y', 'é,"z"']);
    return this.one(typedByHand ? ['1', '20', '-3'] : ['1', '20', '-3', '20 ']);
  }

  async write(kind, result, dataflow = null) {
    const { writeIndex: index } = [await result].flat()[0];
    const [entry] = (await this.app.call('history.list', { dataset: 't', limit: 1 })).writes;
    expect(index).toBeGreaterThan(Math.max(0, ...this.writes.keys()));
    const { users, dataflows } = await this.app.call('history.names', { jobIds: [] });
    const flow = dataflows.find(({ name }) => name === dataflow);
    const user = users.find(({ name }) => name === this.user).id;
    this.writes.set(index, {
      at: entry.at,
      job: entry.jobId,
      user,
      dataflow: flow?.id,
      uploader: flow?.kind === 'uploader' ? flow.id : null,
    });
    return { index, kind };
  }

  table(mode) {
    const columns = ['k', ...(mode === 'import' ? this.others() : this.some(this.others())).map(({ id }) => id)];
    const known =
      mode === 'append'
        ? []
        : this.some(this.model.rows)
            .map((row) => row.values.k)
            .toReversed();
    const keys = [...known, ...Array.from({ length: 1 + this.below(3) }, this.freshKey)];
    const byId = (id) => this.model.attributes.find((attribute) => attribute.id === id);
    const records = keys.map((k) =>
      Object.fromEntries(columns.map((id) => [id, id === 'k' ? k : this.value(byId(id))])),
    );
    const quote = (text) => (text === null ? '' : `"${text.replaceAll('"', '""')}"`);
    const lines = [
      [...columns.map(this.nameOf), 'extra'],
      ...records.map((record) => [...columns.map((id) => record[id]), 'unmapped']),
    ];
    const raws = lines
      .slice(1)
      .map((cells) => JSON.stringify(Object.fromEntries(cells.map((cell, index) => [lines[0][index], cell]))));
    const types = columns.includes('n')
      ? [{ column: this.nameOf('n'), type: byId('n').numeric ? 'integer' : 'string' }]
      : [];
    const file = { path: this.app.file('upload.csv', `${lines.map((cells) => cells.map(quote).join()).join('\n')}\n`) };
    return { columns, records, raws, file: { file, options: { types, headerRow: 1 } } };
  }

  async upload(mode) {
    const { file, ...table } = this.table(mode);
    const choices = { absent: this.one(['keep', 'keep', 'delete']), handEdits: this.one(['overwrite', 'keep']) };
    const request = {
      files: [{ ...file, dataset: 't' }],
      key: [this.nameOf('k')],
      ignore: ['extra'],
      mode: mode === 'import' ? undefined : mode,
      ...choices,
    };
    this.model.upload(await this.write(mode, this.app.call('import.run', request), 't uploader'), {
      mode,
      ...table,
      ...choices,
    });
  }

  async runPipeline() {
    const { file, columns, records, raws } = this.table('upsert');
    // The source is all text, so that its raw record is the file's.
    const types = [...columns.map(this.nameOf), 'extra'].map((column) => ({ column, type: 'string' }));
    await this.app.call('import.run', {
      files: [{ file: file.file, dataset: 'source', options: { types, headerRow: 1 } }],
      mode: 'replace',
    });
    const pipeline = {
      name: 'feed',
      source: 'USE source;',
      script: `SELECT ${columns.map(this.nameOf).join()};`,
      dataset: 't',
      mode: 'upsert',
    };
    const exists = (await this.app.call('pipeline.list')).length > 0;
    await this.app.call('pipeline.save', { pipeline, previousName: exists ? 'feed' : undefined });
    const write = await this.write('upsert', this.app.call('pipeline.run', { pipeline: 'feed' }), 'feed');
    this.model.upload(write, { mode: 'upsert', columns, records, raws });
  }

  async edit() {
    const values = () =>
      Object.fromEntries(this.some(this.others()).map((attribute) => [attribute.id, this.value(attribute, true)]));
    const cells = (given) => Object.entries(given).map(([id, text]) => ({ attribute: this.nameOf(id), text }));
    const isPurge = this.below(5) === 0;
    const chosen = isPurge ? this.model.rows.slice(this.below(3)) : this.some(this.some(this.model.rows));
    const deletes = chosen.filter(() => isPurge || this.below(3) === 0);
    const updates = chosen.filter((row) => !deletes.includes(row)).map((row) => [row, values()]);
    const inserts = Array.from({ length: chosen.length === 0 ? 1 : this.below(2) }, () => ({
      k: this.freshKey(),
      ...values(),
    }));
    const address = (row) => ({ id: this.ids.get(row.place) });
    const request = {
      dataset: 't',
      updates: updates.map(([row, given]) => ({ row: address(row), values: cells(given) })),
      inserts: inserts.map(cells),
      deletes: deletes.map(address),
    };
    this.model.edit(await this.write('edit', this.app.call('rows.edit', request)), { updates, inserts, deletes });
  }

  async alter() {
    const { attributes } = this.model;
    const attribute = this.one(attributes);
    const name = `name${this.#counter++}`;
    const number = attributes.find(({ id }) => id === 'n');
    const changes = [
      [{ kind: 'rename', attribute: attribute.name, name }, () => (attribute.name = name)],
      [{ kind: 'add', name, type: 'string' }, () => attributes.push({ id: name, name })],
      [
        { kind: 'reorder', attributes: [attribute.name] },
        () => (this.model.attributes = [...new Set([attribute, ...attributes])]),
      ],
      ...(number
        ? Array(2).fill([
            { kind: 'type', attribute: number.name, type: number.numeric ? 'string' : 'integer' },
            () => (number.numeric = !number.numeric),
          ])
        : []),
    ];
    const [change, apply] = this.one(changes);
    const write = await this.write('schema', this.app.call('dataset.alter', { dataset: 't', change }));
    apply();
    this.model.commit(write);
  }

  async goBack(kind) {
    const target = kind === 'restore' ? this.one([...this.model.states.keys()]) : this.model.step(kind);
    const call = this.app.call(`history.${kind}`, { dataset: 't', ...(kind === 'restore' && { writeIndex: target }) });
    if (target === undefined) await expect(call).rejects.toThrow(`nothing to ${kind}`);
    else this.model.restore(await this.write(kind, call), target);
  }

  async agreeOnDifference(from) {
    const to = this.model.latest;
    const [before, after] = [from, to].map((index) => this.model.states.get(index).rows.map(({ place }) => place));
    expect(await this.app.call('history.diff', { dataset: 't', from, to })).toMatchObject({
      inserted: after.filter((place) => !before.includes(place)).length,
      deleted: before.filter((place) => !after.includes(place)).length,
    });
  }

  async agree(writeIndex) {
    const { attributes, rows } = this.model.states.get(writeIndex);
    const source = { kind: 'dataset', dataset: 't', writeIndex };
    const names = attributes.map(({ name }) => name);
    expect((await this.app.page({ source }, { limit: 0 })).columns.map(({ name }) => name)).toEqual(names);
    const view = { source, columns: [...names, ...NINE_FIELDS] };
    const found = (await this.app.page(view, this.below(2) === 0 ? { limit: 500 } : {})).rows;
    const time = (index) => this.writes.get(index).at.replace(/\.?0{0,3}Z$/, 'Z');
    const expected = rows.map((row, index) => {
      if (!this.ids.has(row.place)) {
        expect([...this.ids.values()]).not.toContain(found[index]?.[names.length]);
        this.ids.set(row.place, found[index]?.[names.length]);
      }
      const [modified, upload] = [this.writes.get(row.modified), this.writes.get(row.upload?.write)];
      const fields = [
        this.ids.get(row.place),
        time(row.created),
        time(row.modified),
        modified.user,
        upload?.dataflow,
        modified.job,
        upload?.uploader,
        row.upload?.raw,
        row.modified,
      ];
      return [
        ...attributes.map((attribute) => printed(attribute, row.values[attribute.id])),
        ...fields.map((field) => field?.toString() ?? null),
      ];
    });
    expect(found).toEqual(expected);
    expect(await this.app.call('rows.count', { view })).toBe(rows.length);
  }
}

test.each(SEEDS)(
  'random writes agree with a simple model, now and as of earlier writes (seed %i)',
  async (seed) => {
    const app = testApp();
    const session = new Session(app, seed);
    const { model } = session;
    for (const name of USERS) await app.call('user.save', { name, role: 'admin', clearance: 'P4', isNew: true });
    await app.reopen(session.user);
    model.attributes = [
      { id: 'k', name: 'k' },
      { id: 'n', name: 'n', numeric: true },
      { id: 'a', name: 'a' },
      { id: 'b', name: 'b' },
    ];
    await session.upload('import');
    await session.agree(model.latest);

    const steps = [
      [2, () => session.upload('append')],
      [5, () => session.upload('upsert')],
      [1, () => session.upload('replace')],
      [2, () => session.runPipeline()],
      [8, () => session.edit()],
      [4, () => session.alter()],
      [3, () => session.goBack('restore')],
      [3, () => session.goBack('undo')],
      [2, () => session.goBack('redo')],
      [
        5,
        () =>
          compact(session.workspace, session.engine, 1, new AbortController().signal, session.one(['rows', 'changes'])),
      ],
      [2, () => app.reopen((session.user = session.one(USERS)))],
      [1, async () => model.erase(await session.write('erase', app.call('history.erase', { dataset: 't' })))],
    ].flatMap(([weight, step]) => Array(weight).fill(step));

    for (let count = 0; count < STEPS; count += 1) {
      await session.one(steps)();
      await session.agree(model.latest);
      await session.agree(session.one([...model.states.keys()]));
      if (count % 3 === 0) await session.agreeOnDifference(session.one([...model.states.keys()]));
    }
    expect((await app.call('workspace.check')).problems).toEqual([]);
  },
  180_000,
);
