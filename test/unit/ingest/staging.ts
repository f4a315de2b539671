import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { typeName } from '#shared/data-type.ts';
import type { ReadOptions } from '#shared/features/import.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { Engine } from '#main/engine/engine.ts';
import { previewFile, stageFile } from '#main/ingest/read-file.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { readAs } from '#main/store/values/stored-column.ts';

const scratch = mkdtempSync(join(tmpdir(), 'colophon-ingest-'));
export const engine = new Engine(async () => scratch);

afterAll(async () => {
  await engine.close();
  rmSync(scratch, { recursive: true });
});

export function newFolder() {
  return mkdtempSync(join(scratch, 'f'));
}

export function newContext(overrides: Partial<IngestContext> = {}): IngestContext {
  return { engine, folder: newFolder(), signal: new AbortController().signal, report: () => {}, ...overrides };
}

export function save(name: string, content: string | Uint8Array) {
  const path = join(newFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** Imports a file and reads it back as the grid would show it. */
export async function importPath(path: string, options: ReadOptions = {}) {
  const staged = await stageFile({ path }, options, newContext());
  const texts = staged.columns.map((column) => textOf(readAs(column, column.type), column.type));
  const rows = (await engine.rows(sql`SELECT ${sqlList(texts)} FROM ${parquetScan(staged.segmentPath)}`)) as (
    string | null
  )[][];
  const names = staged.columns.map(({ name }) => name);
  return {
    ...staged,
    names,
    types: staged.columns.map(({ type }) => typeName(type)),
    rows,
    said: staged.notes.join('\n'),
    column: (name: string) => rows.map((row) => row[names.indexOf(name)]),
  };
}

export function importText(content: string | Uint8Array, options: ReadOptions = {}, name = 'data.csv') {
  return importPath(save(name, content), options);
}

export function previewPath(path: string, options: ReadOptions = {}) {
  return previewFile({ path }, options, newContext());
}
