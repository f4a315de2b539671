import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { listNames } from '#shared/names.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { requireCleared } from '#main/privacy/actor.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import { valueIn } from '#main/store/tables/keys.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import { spellingField, textFields, valueFields } from '#main/store/tables/whole-rows.ts';
import { castsSafely } from '#main/store/values/stored-column.ts';
import { isWrongType } from '#main/store/values/typed-cells.ts';
import { mapColumns, type Target } from '../mapping/map-columns.ts';
import { mappedRows } from '../mapping/mapped-rows.ts';
import { withMixedNumbers } from '../mapping/mixed-numbers.ts';
import type { Upload } from '../upload.ts';
import { decideEdits, resolveHandEdits, type HandEdits, type Validated } from './hand-edits.ts';
import { accepted, validate } from './issues.ts';
import { repeatedFileNotes } from './known-files.ts';
import { appendedBefore, matchRows } from './match-rows.ts';

/** An upload that has been mapped, matched against the dataset and validated. It can be described or written. */
export type Prepared = Validated &
  HandEdits &
  Readonly<{
    /** The `ordinal`s of rows that stay as they are, because their records are left out or were typed in. Null for none. */
    staying: Sql | null;
  }>;

export async function prepareUpload(asked: Upload, transaction: Transaction): Promise<Prepared> {
  if (asked.state) requireCleared(asked.state.catalog, transaction.actor, asked.state.dataset);
  const upload = await withoutDamagedRows(asked, transaction);
  const mapped = await withMixedNumbers(upload, mapColumns(upload), transaction);
  const target = { ...mapped, notes: [...(await repeatedFileNotes(upload, mapped, transaction)), ...mapped.notes] };
  const prepared = await prepareFor(upload, target, transaction);
  const misfits = await keptMisfits(prepared, transaction);
  if (misfits.length === 0) return prepared;
  const attributes = target.attributes.map((one) =>
    misfits.includes(one) ? { ...one, type: types.string, typeChosen: undefined } : one,
  );
  const note = `${listNames(misfits.map(({ name }) => name))} will be text, as a hand edit or a row that stays does not fit the file's type.`;
  return prepareFor(upload, { ...target, attributes, notes: [...target.notes, note] }, transaction);
}

/** A replace is the way to mend a damaged dataset, so it does without the old rows. */
async function withoutDamagedRows(upload: Upload, { workspace, signal }: Transaction): Promise<Upload> {
  const { state, mode, notes = [] } = upload;
  if (state === null || mode !== 'replace') return upload;
  try {
    await workspace.segmentChecks.refuseDamage(
      state.segments.map(({ file }) => workspace.segmentPath(file)),
      signal,
    );
    return upload;
  } catch (error) {
    if (!(error instanceof UserError && error.failure.code === 'bad-workspace')) throw error;
    const note = `${error.message} Every row will be new, without the hand edits, labels and decisions of the old ones.`;
    return { ...upload, state: { ...state, segments: [] }, notes: [...notes, note] };
  }
}

async function prepareFor(upload: Upload, mapped: Target, transaction: Transaction): Promise<Prepared> {
  const files = upload.incoming.map((incoming, index) =>
    mappedRows(incoming, mapped.feeds[index] ?? new Map(), mapped, upload),
  );
  const present = await appendedBefore({ upload, target: mapped, files }, transaction);
  const target = present ? { ...mapped, notes: [...mapped.notes, present.note] } : mapped;
  const matched = { upload, target, files, matches: await matchRows(upload, target, files, transaction) };
  const edits = await decideEdits(matched, transaction);
  const validated = { ...matched, ...(await validate(matched, edits, present?.records, transaction)) };
  const { matches: kept, staying: skipped } = await withoutLeftOut(validated, transaction);
  const typed = await typedRows(upload, kept, transaction);
  const staying = skipped && typed ? sql`(${skipped} UNION ${typed})` : (skipped ?? typed);
  return { ...validated, ...(await resolveHandEdits({ ...validated, matches: kept }, edits, transaction)), staying };
}

/** Nobody reviews a refresh, so its replace keeps the rows that were typed in, unless a record now stands for them. */
async function typedRows(
  { state, mode, rerunOf }: Upload,
  matches: Prepared['matches'],
  { engine, signal }: Transaction,
): Promise<Sql | null> {
  if (state === null || mode !== 'replace' || rerunOf === undefined) return null;
  const inserts = "SELECT 1 FROM writes WHERE dataset_id = ? AND kind = 'edit' AND inserted > 0 LIMIT 1";
  if (!state.catalog.first(inserts, state.dataset.id)) return null;
  const all = liveRows(state, { ordinal: 'ordinal', uploaded_by: 'uploadedBy' });
  const rows = sql`(SELECT ordinal FROM (FROM ${all} WHERE uploaded_by = 0) ANTI JOIN ${matches.rows} USING (ordinal))`;
  return (await engine.rows(sql`FROM ${rows} LIMIT 1`, { signal })).length > 0 ? rows : null;
}

/** A record that is left out is still in the file, so the row with its key stays. With no key, nothing claims a row. */
async function withoutLeftOut(
  validated: Validated,
  { engine, signal }: Transaction,
): Promise<Pick<Prepared, 'matches' | 'staying'>> {
  const { matches, leftOut, upload } = validated;
  if (leftOut === null || matches.count === 0 || upload.mode === 'append') return { matches, staying: null };
  const rows = accepted(matches.rows, validated);
  const count = await engine.count(sql`SELECT count(DISTINCT ordinal) FROM ${rows}`, { signal });
  if (matches.by === 'values') return { matches: { ...matches, rows, count }, staying: null };
  const staying = sql`(SELECT ordinal FROM ${matches.rows} EXCEPT SELECT ordinal FROM ${rows})`;
  return { matches, staying: count < matches.count ? staying : null };
}

/** The attributes whose new type, which the files decided, would turn a value that is kept from before into null. */
async function keptMisfits(
  { upload: { state }, target, matches, standing, staying }: Prepared,
  { engine, signal }: Transaction,
): Promise<Attribute[]> {
  const narrowed = (staying ? target.attributes : standing).filter(({ id, type }) => {
    const before = state?.dataset.attributes.find((old) => old.id === id);
    return before !== undefined && type.kind !== 'string' && !castsSafely(before.type, type);
  });
  if (state === null || narrowed.length === 0) return [];
  const tests = narrowed.map(
    (attribute) => sql`bool_or(${isWrongType(sqlName(spellingField(attribute)), valueIn(attribute), attribute.type)}
      AND (list_contains(edited, ${attribute.id}) OR ${staying ? sql`ordinal IN ${staying}` : false}))`,
  );
  const rows = liveRows(state, { ordinal: 'ordinal', ...valueFields(narrowed), ...textFields(narrowed) });
  const [found = []] = await engine.rows(
    sql`SELECT ${sqlList(tests)} FROM ${rows} LEFT JOIN ${matches.rows} USING (ordinal)`,
    { signal },
  );
  return narrowed.filter((_, index) => found[index] === true);
}
