import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { unguardFormula } from '#shared/formula-guard.ts';
import type { FileRef } from '#shared/features/import.ts';
import type { Property } from '#shared/model.ts';
import { countOf, looseName } from '#shared/names.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { stageFile } from '#main/ingest/read-file.ts';
import { linesOf } from '#main/ingest/record-lines.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { readAs } from '#main/store/values/stored-column.ts';
import { setProperty } from '#main/store/catalog/properties.ts';

const MAX_PROPERTIES = 100_000;
const HEADERS = [['dataset', 'datasetname'], ['attribute'], ['key'], ['value']] as const;

/** Sets all the properties that a table lists, or none. It is the table that `USE metadata` gives. */
export async function importProperties(file: FileRef, { workspace, engine, signal }: Reader): Promise<number> {
  await using folder = await workspace.scratch.newFolder();
  const staged = await stageFile(file, {}, { engine, signal, folder: folder.path, report: () => undefined });
  if (staged.source.rowCount > MAX_PROPERTIES)
    throw new UserError('bad-file', `A file can set at most ${countOf(MAX_PROPERTIES, 'value')}.`);
  const texts = HEADERS.map((names) => {
    const column = staged.columns.find(({ name }) => names.some((wanted) => wanted === looseName(name)));
    if (column !== undefined) return readAs(column, types.string);
    if (names[0] === 'attribute') return sql`NULL`;
    throw new UserError('bad-file', `The file has no column "${names[0]}".`, {
      hint: 'It needs the columns dataset, attribute, key and value.',
    });
  });
  const rows = (await engine.rows(sql`SELECT ${sqlList(texts)} FROM ${parquetScan(staged.segmentPath)}`, {
    signal,
  })) as (string | null)[][];
  const properties = rows.map((row): Property => {
    const [dataset = '', attribute = '', key = '', value = ''] = row.map((text) => unguardFormula(text ?? ''));
    return { dataset, attribute: attribute.trim() === '' ? null : attribute, key, value };
  });

  let record = 0;
  try {
    await workspace.write((catalog) => {
      properties.forEach((property, index) => {
        record = index + 1;
        // A blank value is a line of a checklist that has not been filled in.
        if (property.value.trim() !== '') setProperty(catalog, property);
      });
      record = 0;
    }, signal);
  } catch (error) {
    if (!(error instanceof UserError) || record === 0) throw error;
    const line = (await linesOf(staged.lines, [record], { signal })).get(record);
    throw new UserError(
      error.failure.code,
      `${line === undefined ? `Record ${record}` : `Line ${line}`}: ${error.message}`,
      error.failure.hint ? { hint: error.failure.hint } : {},
    );
  }
  return properties.filter(({ value }) => value.trim() !== '').length;
}
