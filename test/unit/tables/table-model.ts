// What a dataset should hold after each kind of write, in the plainest terms. Values are text as a file spells them.

export class TableModel {
  /** Each has an `id` that survives a rename, and is `numeric` or text. The first is the key. */
  attributes = [];
  /** In order. `place` is where a row goes back to when it is restored. */
  rows = [];
  /** By write index. */
  states = new Map();
  writes = [];
  #places = 0;

  get latest() {
    return this.writes.at(-1).index;
  }

  commit(write, replacesAll = false) {
    this.rows.sort((a, b) => a.place - b.place);
    this.writes.push({ ...write, replacesAll });
    this.states.set(write.index, structuredClone({ attributes: this.attributes, rows: this.rows }));
  }

  #newRow(write) {
    const row = { place: this.#places++, created: write.index, values: {}, edited: [], upload: null };
    this.rows.push(row);
    return row;
  }

  /** `records` are by attribute ID; `raws` are the same records as their source had them. */
  upload(write, { mode, columns, records, raws, absent, handEdits }) {
    const keys = new Set(records.map((record) => record.k));
    if (mode === 'replace' || (mode === 'upsert' && absent === 'delete'))
      this.rows = this.rows.filter((row) => keys.has(row.values.k));
    if (mode === 'replace')
      this.attributes = columns.map((id) => this.attributes.find((attribute) => attribute.id === id));
    records.forEach((record, index) => {
      const row = this.rows.find((old) => old.values.k === record.k) ?? this.#newRow(write);
      if (handEdits !== 'keep') row.edited = row.edited.filter((id) => !columns.includes(id));
      for (const id of columns) if (!row.edited.includes(id)) row.values[id] = record[id];
      if (mode === 'replace') {
        row.values = Object.fromEntries(columns.map((id) => [id, row.values[id]]));
        row.edited = row.edited.filter((id) => columns.includes(id));
      }
      Object.assign(row, { modified: write.index, upload: { write: write.index, raw: raws[index] } });
    });
    this.commit(write, mode === 'replace');
  }

  edit(write, { updates, inserts, deletes }) {
    for (const [row, values] of [...updates, ...inserts.map((values) => [this.#newRow(write), values])]) {
      Object.assign(row.values, values);
      Object.assign(row, {
        modified: write.index,
        edited: [...new Set([...row.edited, ...Object.keys(values)])].sort((a, b) => a.localeCompare(b)),
      });
    }
    this.rows = this.rows.filter((row) => !deletes.includes(row));
    this.commit(write);
  }

  restore(write, index) {
    const then = structuredClone(this.states.get(index));
    const acrossReplace = this.writes.some((other) => other.index > index && other.replacesAll);
    const ids = [...new Set([...this.attributes, ...then.attributes].map(({ id }) => id))];
    const content = ({ values, edited, upload }) =>
      JSON.stringify([ids.map((id) => values[id] ?? null), edited, upload?.write]);
    this.rows = then.rows.map((row) => {
      const now = this.rows.find(({ place }) => place === row.place);
      return { ...row, modified: !acrossReplace && now && content(now) === content(row) ? now.modified : write.index };
    });
    this.attributes = then.attributes;
    this.commit(write, acrossReplace);
  }

  /** The write to go back to, or undefined. */
  step(kind) {
    const [done, undone] = [[], []];
    for (const write of this.writes) {
      if (write.kind === 'undo') undone.push(done.pop());
      else if (write.kind === 'redo') done.push(undone.pop());
      else {
        done.push(write.index);
        undone.length = 0;
      }
    }
    return kind === 'undo' ? done.at(-2) : undone.at(-1);
  }

  erase(write) {
    for (const row of this.rows) if (row.edited.length > 0 && row.upload) row.upload.raw = null;
    this.states.clear();
    this.writes = [];
    this.commit(write);
  }
}
