import { types } from '#shared/data-type.ts';
import type { HandEdit, UploadPlan } from '#shared/features/dataflows.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { unionAll } from '#main/engine/part.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { baseline, baselineOf, baselineValue } from '#main/store/tables/baselines.ts';
import { rowLabel, valueIn } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { valueFields } from '#main/store/tables/whole-rows.ts';
import { readsItself } from '../mapping/map-columns.ts';
import type { MappedRows } from '../mapping/mapped-rows.ts';
import { keepsUnfilled } from '../upload.ts';
import { incomingValue, incomingValues } from './incoming-values.ts';
import { accepted, type Validation } from './issues.ts';
import type { Matched, Matches } from './match-rows.ts';

// What becomes of the cells that were edited by hand when records arrive for their rows.

export type Validated = Matched & Validation;

export type HandEdits = Readonly<{
  /** The same matches, in which `edited` and `baselines` are those of the edits that stand. */
  matches: Matches;
  /** The attributes in which any edit stands. */
  standing: readonly Attribute[];
  /** The attributes in which any edit gives way to another value. */
  overwritten: readonly Attribute[];
  review: UploadPlan['handEdits'];
}>;

const MAX_LISTED = 50;

/** Decides each edited cell of the matched rows. Gives the rows of `editedCells`, or null if there are none. */
export async function decideEdits(matched: Matched, { engine, signal, newPath }: Transaction): Promise<Sql | null> {
  const {
    upload: { state },
    files,
    matches,
  } = matched;
  if (state === null || matches.count === 0 || matches.edited.length === 0) return null;
  const path = newPath();
  await writeParquet(engine, unionAll(files.map((rows) => editedCells(rows, state, matched))), path, { signal });
  return parquetScan(path);
}

/** What the decisions of `decideEdits` come to for the records that are accepted. */
export async function resolveHandEdits(
  validated: Validated,
  decided: Sql | null,
  { engine, signal }: Transaction,
): Promise<HandEdits> {
  const { matches } = validated;
  if (decided === null)
    return { matches, standing: [], overwritten: [], review: { count: 0, overwritten: 0, first: [] } };
  const cells = accepted(decided, validated);
  const [[count, overwritten, standingIds, overwrittenIds, first] = []] = await engine.rows(
    sql`SELECT count(item), count(item) FILTER (NOT stands),
        list(DISTINCT id) FILTER (stands), list(DISTINCT id) FILTER (NOT stands AND item IS NOT NULL),
        min_by(item, row(stands, ordinal, id), ${MAX_LISTED}) FILTER (item IS NOT NULL)
      FROM ${cells}`,
    { signal },
  );
  const among = (ids: unknown): Attribute[] =>
    matches.edited.filter(({ id }) => (ids as number[] | null)?.includes(id));
  const kept = sql`(SELECT file, record, list(id ORDER BY id) AS edited, list(baseline ORDER BY id) FILTER (baseline IS NOT NULL) AS baselines
    FROM ${cells} WHERE stands GROUP BY file, record)`;
  const rows = sql`(FROM (SELECT * EXCLUDE (edited, baselines) FROM ${matches.rows}) LEFT JOIN ${kept} USING (file, record))`;
  return {
    matches: { ...matches, rows },
    standing: among(standingIds),
    overwritten: among(overwrittenIds),
    review: { count: Number(count), overwritten: Number(overwritten), first: (first ?? []) as HandEdit[] },
  };
}

/** A row for each edited cell, by `file`, `record` and `id`: whether it `stands`, its next `baseline`, and an `item` if the file's value differs. */
function editedCells(rows: MappedRows, state: TableState, { upload, target, matches }: Matched): Sql {
  const [old, fresh] = [sql`old`, sql`new`];
  const textField = ({ id }: Attribute): Sql => sqlName(`text${id}`);
  const cells = matches.edited.map((attribute) => {
    const [edit, value, text] = [valueIn(attribute, old), valueIn(attribute, fresh), textField(attribute)];
    const before = baselineOf(attribute, sql`baselines`);
    const isUntouched = keepsUnfilled(upload) && !rows.values.has(attribute.id);
    // A script that read the edit has changed the cell unless it gives the edit back, and tells nothing of the file.
    const sawEdit = readsItself(attribute, target);
    // Where the baseline is unknown the edit stands, and this file's value becomes the baseline.
    const isSame = sawEdit
      ? sql`(${edit} IS NOT DISTINCT FROM ${value})`
      : sql`(${before} IS NULL OR (${before}).text IS NOT DISTINCT FROM ${text}
      OR coalesce(${baselineValue(attribute, before)} = ${value}, FALSE))`;
    const stands = isUntouched || { merge: isSame, keep: true, overwrite: false }[upload.handEdits];
    const item = sql`CASE WHEN ${!isUntouched} AND ${edit} IS DISTINCT FROM ${value} THEN {key: label, attribute: ${attribute.name},
      edited: ${textOf(edit, attribute.type)}, incoming: ${textOf(value, attribute.type)}, stands: ${stands}} END`;
    return sql`CASE WHEN list_contains(edited, ${attribute.id}) THEN {id: ${attribute.id}, stands: ${stands},
      baseline: ${isUntouched || sawEdit ? before : baseline(attribute, value, text)}, item: ${item}} END`;
  });
  const texts = matches.edited.map(
    (attribute) => sql`${incomingValue(rows, { ...attribute, type: types.string })} AS ${textField(attribute)}`,
  );
  const records = incomingValues([rows], matches.edited, () => texts);
  const key = matches.by === 'key' ? target.key : [];
  const before = liveRows(state, { ordinal: 'ordinal', marks: 'edited', ...valueFields([...key, ...matches.edited]) });
  return sql`SELECT file, record, ordinal, unnest(cell) FROM (
      SELECT file, record, ordinal, unnest([${sqlList(cells)}]) AS cell
      FROM (FROM ${matches.rows} WHERE len(edited) > 0) JOIN ${records} AS new USING (file, record)
        JOIN (SELECT *, ${rowLabel(key)} AS label FROM ${before} WHERE len(marks) > 0) AS old USING (ordinal)
    ) WHERE cell IS NOT NULL`;
}
