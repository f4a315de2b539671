// What a dataset should hold after each kind of write, in the plainest terms. Values are text as a file spells them.

const UNKNOWN = 'the baseline was erased';

/** A number is spelt with a trailing space at times, so that it differs from how it prints. */
export const printed = (attribute, text) =>
  text === null || text === undefined ? null : attribute.numeric ? String(Number(text)) : text;

export class TableModel {
  /** Each has an `id` that survives a rename, and is `numeric` or text, and `handMade` until a file fills it. `k` is the key, if there is one. */
  attributes = [];
  /**
   * In order of `place`. By attribute, a row has its `values`, a baseline for each one that was `edited` by hand,
   * and the `origins` that would be true answers to "Where did this value come from?".
   */
  rows = [];
  /** By write index. */
  states = new Map();
  writes = [];
  #places = 0;

  constructor(isKeyed) {
    this.isKeyed = isKeyed;
  }

  get latest() {
    return this.writes.at(-1).index;
  }

  byId = (id) => this.attributes.find((attribute) => attribute.id === id);

  /** What the row's file last gave, or where that is not known the value that it has. */
  given(row, id) {
    if (this.isKeyed && id === 'k') return row.values.k;
    return (id in row.edited && row.edited[id] !== UNKNOWN ? row.edited[id] : row.values[id]) ?? null;
  }

  commit(write, replacesAll = false) {
    this.rows.sort((a, b) => a.place - b.place);
    this.writes.push({ ...write, replacesAll });
    this.states.set(write.index, structuredClone({ attributes: this.attributes, rows: this.rows }));
  }

  #newRow(write) {
    const place = this.#places++;
    return { id: place, place, created: write.index, values: {}, edited: {}, origins: {}, upload: null };
  }

  #isSame(id, a, b) {
    return printed(this.byId(id), a) === printed(this.byId(id), b);
  }

  /** For each record, its row if it has one. */
  #match(columns, records) {
    const filled = this.attributes.filter(({ handMade }) => !handMade).map(({ id }) => id);
    const compared = this.isKeyed ? ['k'] : filled.filter((id) => columns.includes(id));
    const lacking = this.isKeyed ? [] : filled.filter((id) => !columns.includes(id));
    const agrees = (row, record, id) => this.#isSame(id, this.given(row, id), record[id]);
    const isEqual = (row, record) => compared.every((id) => agrees(row, record, id));
    const matches = [];
    for (const record of records) {
      const alike = this.rows.filter((row) => isEqual(row, record));
      const hasMore = alike.some((row) => lacking.some((id) => (row.values[id] ?? null) !== null));
      const isInDoubt = hasMore && alike.length + records.filter((other) => isEqual(alike[0], other)).length > 2;
      matches.push(isInDoubt ? undefined : alike.find((row) => !matches.includes(row)));
    }
    const isUnknown = (row, id) => row.edited[id] === UNKNOWN;
    const erased = this.rows.filter(
      (row) => !matches.includes(row) && row.upload && compared.some((id) => isUnknown(row, id)),
    );
    const fits = erased.flatMap((row) =>
      records.flatMap((record, index) =>
        !matches[index] && compared.every((id) => isUnknown(row, id) || agrees(row, record, id)) ? { row, index } : [],
      ),
    );
    for (const { row, index } of fits)
      if (fits.filter((other) => other.row === row || other.index === index).length === 1) matches[index] = row;
    return matches;
  }

  /** `records` are by attribute ID, and `raws` as their source had them. `skipped` are places among them. */
  upload(write, { mode, columns, records, raws, absent, handEdits = 'merge', skipped = [], uri }) {
    const matches = mode === 'append' ? [] : this.#match(columns, records);
    const open = mode === 'append' ? [] : this.rows.filter((row) => !matches.includes(row));
    const staying = this.isKeyed ? skipped.flatMap((index) => matches[index] ?? []) : [];
    const gone = [...open, ...(this.isKeyed ? [] : skipped.map((index) => matches[index]))];
    if (mode === 'replace' || absent === 'delete') this.rows = this.rows.filter((row) => !gone.includes(row));
    const isOwn = ({ id, handMade }) => handEdits !== 'overwrite' && handMade && !columns.includes(id);
    if (mode === 'replace') this.attributes = [...columns.map(this.byId), ...this.attributes.filter(isOwn)];

    let overwritten = 0;
    records.forEach((record, index) => {
      if (skipped.includes(index)) return;
      const row = matches[index] ?? this.#newRow(write);
      if (!matches[index]) this.rows.push(row);
      if (!this.isKeyed) row.place = this.#places++;
      for (const id of mode === 'replace' ? this.attributes.map((one) => one.id) : columns) {
        const [value, baseline] = [record[id] ?? null, row.edited[id]];
        const isUnchanged = baseline === UNKNOWN || this.#isSame(id, baseline, value);
        if (id in row.edited && { merge: isUnchanged, keep: true, overwrite: false }[handEdits]) {
          row.edited[id] = value;
          continue;
        }
        if (id in row.edited && !this.#isSame(id, row.values[id], value)) overwritten += 1;
        // An earlier file that gave the very same text is as true an answer as this one.
        const earlier = id in row.edited || row.values[id] !== value ? [] : (row.origins[id] ?? []);
        const own = { kind: 'file', write: write.index, source: { uri, record: index + 1 }, raw: value };
        row.origins[id] = columns.includes(id) ? [...earlier, own] : [];
        row.values[id] = value;
        delete row.edited[id];
      }
      const isGone = (id) => !this.byId(id);
      for (const cells of [row.values, row.edited, row.origins])
        for (const id of Object.keys(cells).filter(isGone)) delete cells[id];
      Object.assign(row, { modified: write.index, upload: { write: write.index, raw: raws[index] } });
    });
    for (const id of columns) delete this.byId(id).handMade;
    this.commit(write, mode === 'replace' && staying.length === 0);
    return { overwritten };
  }

  edit(write, { updates, inserts, deletes }) {
    const added = inserts.map((values) => [this.#newRow(write), values]);
    this.rows = [...this.rows.filter((row) => !deletes.includes(row)), ...added.map(([row]) => row)];
    for (const [row, values] of [...updates, ...added]) {
      for (const [id, value] of Object.entries(values)) {
        if (!(id in row.edited)) row.edited[id] = row.values[id] ?? null;
        row.values[id] = value;
        const own = { kind: 'edit', write: write.index, source: null, raw: value };
        this.#typed.push({ row: row.id, id, origin: own });
      }
      row.modified = write.index;
    }
    this.commit(write);
  }

  #typed = [];

  /** Any write that typed this very value into the cell, or any file that gave it since it last had another. */
  trueOrigins(row, id) {
    if (!(id in row.edited)) return row.origins[id] ?? [];
    return this.#typed
      .filter((one) => one.row === row.id && one.id === id && one.origin.raw === row.values[id])
      .map(({ origin }) => origin);
  }

  restore(write, index) {
    const then = structuredClone(this.states.get(index));
    const acrossReplace = this.writes.some((other) => other.index > index && other.replacesAll);
    const ids = [...new Set([...this.attributes, ...then.attributes].map(({ id }) => id))];
    const content = ({ values, edited, upload }) =>
      JSON.stringify([ids.map((id) => [values[id] ?? null, id in edited]), upload?.write]);
    this.rows = then.rows.map((row) => {
      const now = this.rows.find(({ id }) => id === row.id);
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
    for (const row of this.rows) {
      for (const id of Object.keys(row.edited)) row.edited[id] = UNKNOWN;
      if (Object.keys(row.edited).length > 0 && row.upload) row.upload.raw = null;
      row.wasErased = true;
    }
    this.states.clear();
    this.writes = [];
    this.commit(write);
  }
}
