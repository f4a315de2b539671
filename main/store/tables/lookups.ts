import type { DataType } from '#shared/data-type.ts';
import { sql, sqlType } from '#shared/sql.ts';
import { constantCell, type Cell } from '#main/engine/part.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';

// Provenance is held once a write or a file. A row has only the number of its write or file, if even that.

type Entry = Readonly<{ id: number; value: string | null }>;

const writeFacts = {
  time: 'written_at',
  user: 'user_id',
  job: 'job_id',
  seed: 'seed',
  dataflow: 'dataflow_id',
  uploader: "(SELECT id FROM dataflows WHERE id = dataflow_id AND kind = 'uploader')",
} as const;

const fileFacts = { uri: 'uri', written_at: 'written_at', sheet: "settings ->> 'sheet'" } as const;

export type WriteFact = keyof typeof writeFacts;

/** Rows know of no write after `lastWrite`. Leaving those out keeps a query the same from one write to the next. */
export type Scope = Readonly<{ catalog: Catalog; lastWrite: number }>;

export function writeFact(
  { catalog, lastWrite }: Scope,
  dataset: number,
  write: Cell,
  fact: WriteFact,
  type: DataType,
): Cell {
  const select = `SELECT write_index AS id, CAST(${writeFacts[fact]} AS TEXT) AS value FROM writes`;
  return lookUp(write, type, (id) =>
    id === undefined
      ? catalog.all(`${select} WHERE dataset_id = ? AND write_index <= ? ORDER BY id`, dataset, lastWrite)
      : catalog.all(`${select} WHERE write_index = ?`, id),
  );
}

export function fileFact(
  { catalog, lastWrite }: Scope,
  file: Cell,
  fact: keyof typeof fileFacts,
  type: DataType,
): Cell {
  const select = `SELECT id, ${fileFacts[fact]} AS value FROM source_files JOIN writes USING (write_index)`;
  return lookUp(file, type, (id) =>
    id === undefined
      ? catalog.all(`${select} WHERE write_index <= ? ORDER BY id`, lastWrite)
      : catalog.all(`${select} WHERE id = ?`, id),
  );
}

/** Indexing a constant list keeps the rows' order, which a join would lose. */
function lookUp(key: Cell, type: DataType, load: (id?: number) => Entry[]): Cell {
  if (key.known !== undefined)
    return constantCell(key.known === null ? null : (load(Number(key.known))[0]?.value ?? null), type);
  const entries = load();
  const first = entries[0]?.id ?? 0;
  const values = Array.from<string | null>({ length: (entries.at(-1)?.id ?? 0) - first + 1 }).fill(null);
  for (const { id, value } of entries) values[id - first] = value;
  // The engine reads a long list far more quickly as JSON than as SQL.
  const list = sql`from_json(${JSON.stringify(values)}, '["VARCHAR"]')`;
  // Index 0 gives null, where a negative one would count from the end.
  return {
    sql: sql`(CAST(${list} AS ${sqlType(type)}[]))[greatest(0, ${key.sql} - ${first - 1})]`,
    form: 'computed',
  };
}
