import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { hiddenNames } from '#shared/language/hidden-columns.ts';
import { openApp } from '#main/app.ts';
import { Engine } from '#main/engine/engine.ts';
import { compact } from '#main/commit/compaction.ts';
import { Workspace } from '#main/store/workspace/workspace.ts';
import { testApp } from '#test/support/test-app.ts';
import { printed, TableModel } from './table-model.ts';

/** An even seed's dataset has no key. COLOPHON_SEEDS=N runs seeds 1 to N instead. */
const SEEDS = process.env.COLOPHON_SEEDS
  ? Array.from({ length: Number(process.env.COLOPHON_SEEDS) }, (_, index) => index + 1)
  : [1, 2, 3, 4];
const USERS = ['ada', 'lin'];
const STEPS = 45;
const NINE_FIELDS = hiddenNames.slice(0, 9);

class Session {
  user = 'ada';
  /** By the model's ID: the internal ID that the row had when it was first seen. */
  ids = new Map();
  /** By write index. */
  writes = new Map();
  #numbers;
  #counter = 0;
  #savedHandEdits;

  constructor(app, seed) {
    this.app = app;
    this.model = new TableModel(seed % 2 === 1);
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
    const { writes } = await this.app.call('history.list', { dataset: 't', limit: 5 });
    const entry = writes.find(({ writeIndex }) => writeIndex === index);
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
    const { byId, isKeyed } = this.model;
    const fresh = (id) => (id === 'k' ? this.freshKey() : this.value(byId(id)));
    // Mostly a row's record comes again as it was, which is what hand edits must survive.
    const again = (row) => {
      const isChanged = this.below(3) === 0;
      return (id) =>
        id === 'k' ? row.values.k : isChanged && this.below(2) === 0 ? fresh(id) : this.model.given(row, id);
    };
    const known = mode === 'append' ? [] : this.model.rows.filter(() => this.below(5) > 0).map(again);
    const twins = isKeyed ? [] : this.some(known.slice(0, 1));
    const makers = [...known.toReversed(), ...Array(1 + this.below(3)).fill(fresh), ...twins];
    const records = makers.map((valueOf) => Object.fromEntries(columns.map((id) => [id, valueOf(id)])));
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
    const file = {
      path: this.app.file(
        `upload${this.#counter++}.csv`,
        `${lines.map((cells) => cells.map(quote).join()).join('\n')}\n`,
      ),
    };
    return {
      columns,
      records,
      raws,
      uri: pathToFileURL(file.path).href,
      file: { file, options: { types, headerRow: 1 } },
    };
  }

  async upload(mode) {
    const { file, ...table } = this.table(mode);
    const choices = {
      absent: mode === 'upsert' ? this.one(['keep', 'keep', 'delete']) : undefined,
      handEdits: this.one([undefined, undefined, undefined, 'overwrite', 'keep']),
    };
    const skipped = mode === 'import' || this.below(3) > 0 ? [] : [this.below(table.records.length)];
    const request = {
      files: [{ ...file, dataset: 't' }],
      key: this.model.isKeyed ? [this.nameOf('k')] : undefined,
      ignore: ['extra'],
      mode: mode === 'import' ? undefined : mode,
      skip: skipped.map((index) => ({ file: 0, record: index + 1 })),
      ...choices,
    };
    const [plan] = await this.app.call('import.plan', request);
    const [result] = await this.app.call('import.run', request);
    const write = await this.write(mode, result, 't uploader');
    // The first import makes the uploader, which keeps its choice.
    if (mode === 'import') this.#savedHandEdits = choices.handEdits;
    const handEdits = choices.handEdits ?? this.#savedHandEdits;
    const { overwritten } = this.model.upload(write, { mode, ...table, ...choices, handEdits, skipped });
    // The review says what then happens.
    expect([plan.inserted, plan.absentChoice === 'delete' ? plan.absent.count : 0, plan.handEdits.overwritten]).toEqual(
      [result.inserted, result.deleted, overwritten],
    );
  }

  /** Writers that each read what they write: pipelines in other apps on the same folder, beside a new row in this one. */
  async race() {
    const [key, counter] = [this.nameOf('k'), this.others().find(({ id }) => id !== 'n')];
    if (counter === undefined) return;
    const mode = this.model.isKeyed ? 'upsert' : 'append';
    const source = `USE t; ${this.model.isKeyed ? '' : 'LIMIT 2; '}SELECT ${key}, concat(coalesce(${counter.name}, ''), '+') AS ${counter.name};`;
    const exists = (await this.app.call('pipeline.list')).some(({ name }) => name === 'step');
    await this.app.call('pipeline.save', {
      pipeline: { name: 'step', source, script: '', dataset: 't', mode, handEdits: 'overwrite' },
      previousName: exists ? 'step' : undefined,
    });
    const inserted = { k: this.freshKey() };
    const others = [1, 2].map(() => openApp(this.app.folder, this.user));
    const results = await Promise.all([
      ...[this.app, ...others].map((app) => app.call('pipeline.run', { pipeline: 'step' })),
      this.app.call('rows.edit', { dataset: 't', inserts: [[{ attribute: key, text: inserted.k }]] }),
    ]);
    await Promise.all(others.map((app) => app.close()));
    // Whatever their order, each must have seen all that came before it.
    for (const result of results.toSorted((a, b) => a.writeIndex - b.writeIndex)) {
      if (result === results.at(-1)) {
        this.model.edit(await this.write('edit', result), { updates: [], inserts: [inserted], deletes: [] });
        continue;
      }
      const read = this.model.rows.slice(0, this.model.isKeyed ? undefined : 2);
      const records = read.map(({ values }) => ({ k: values.k, [counter.id]: `${values[counter.id] ?? ''}+` }));
      const raws = records.map((record) => JSON.stringify({ [key]: record.k, [counter.name]: record[counter.id] }));
      const upload = { mode, columns: ['k', counter.id], records, raws, handEdits: 'overwrite' };
      this.model.upload(await this.write(mode, result, 'step'), upload);
    }
  }

  async runPipeline() {
    const mode = this.model.isKeyed ? 'upsert' : 'append';
    const { file, ...table } = this.table(mode);
    const { columns } = table;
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
      mode,
    };
    const exists = (await this.app.call('pipeline.list')).some(({ name }) => name === 'feed');
    await this.app.call('pipeline.save', { pipeline, previousName: exists ? 'feed' : undefined });
    const write = await this.write(mode, this.app.call('pipeline.run', { pipeline: 'feed' }), 'feed');
    this.model.upload(write, { mode, ...table });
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
    const address = (row) => ({ id: this.ids.get(row.id) });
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
      [{ kind: 'add', name, type: 'string' }, () => attributes.push({ id: name, name, handMade: true })],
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
    const [before, after] = [from, to].map((index) => this.model.states.get(index).rows.map(({ id }) => id));
    expect(await this.app.call('history.diff', { dataset: 't', from, to })).toMatchObject({
      inserted: after.filter((id) => !before.includes(id)).length,
      deleted: before.filter((id) => !after.includes(id)).length,
    });
  }

  async agreeOnOrigins(row) {
    if (row === undefined) return;
    const { cells } = await this.app.call('rows.inspect', { dataset: 't', row: { id: this.ids.get(row.id) } });
    expect(cells.map(({ attribute }) => attribute)).toEqual(this.model.attributes.map(({ name }) => name));
    this.model.attributes.forEach(({ id }, index) => {
      const { kind, write, source, raw } = cells[index].origin;
      const truths = this.model.trueOrigins(row, id);
      const found = { kind, write: write.writeIndex, source, raw };
      // Once history is erased, "not known" is a true answer too.
      if (row.wasErased && ['erased', 'none'].includes(kind))
        expect([source, kind === 'none' ? (row.values[id] ?? null) : null]).toEqual([null, null]);
      else if (truths.length === 0) expect(found).toMatchObject({ kind: 'none', source: null });
      // What the racing pipeline wrote came from no file of its own.
      else if (write.dataflow?.name === 'step') expect(truths.map((truth) => truth.write)).toContain(write.writeIndex);
      else if (write.dataflow?.name === 'feed')
        expect(truths.map((truth) => ({ ...truth, kind: 'computed', raw: null }))).toContainEqual(found);
      else expect(truths).toContainEqual(found);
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
      if (!this.ids.has(row.id)) {
        expect([...this.ids.values()]).not.toContain(found[index]?.[names.length]);
        this.ids.set(row.id, found[index]?.[names.length]);
      }
      const [modified, upload] = [this.writes.get(row.modified), this.writes.get(row.upload?.write)];
      const fields = [
        this.ids.get(row.id),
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
    expect(found, this.model.writes.map(({ index, kind }) => `${index} ${kind}`).join()).toEqual(expected);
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
      [5, () => session.upload(model.isKeyed ? 'upsert' : 'replace')],
      [2, () => session.upload('replace')],
      [1, () => session.race()],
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
      await session.agreeOnOrigins(session.one(model.rows));
      if (count % 3 === 0) await session.agreeOnDifference(session.one([...model.states.keys()]));
    }
    for (const row of model.rows) await session.agreeOnOrigins(row);
    expect((await app.call('workspace.check')).problems).toEqual([]);
  },
  180_000,
);
