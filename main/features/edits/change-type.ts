import { isNested, isNumeric, types, type DataType } from '#shared/data-type.ts';
import type { Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import type { Misfits } from '#shared/features/history.ts';
import { sql } from '#shared/sql.ts';
import { isMoment, losslessType } from '#shared/widen.ts';
import type { Engine } from '#main/engine/engine.ts';
import { typeFor } from '#main/ingest/types/choose-types.ts';
import { inferTypes } from '#main/ingest/types/infer-types.ts';
import { HOW_TO_ANSWER } from '#main/ingest/types/settle.ts';
import { liveRows } from '#main/store/tables/live-rows.ts';
import type { Segment } from '#main/store/tables/segments.ts';
import { hasValue } from '#shared/missing-text.ts';
import type { Spelling, StoredColumn } from '#main/store/values/stored-column.ts';
import { asWritten, type TableState } from '#main/store/tables/table-state.ts';
import { spellingsOf } from '#main/store/tables/whole-rows.ts';
import { requireAttribute, type Attribute } from '#main/store/catalog/datasets.ts';

type TypeChange = Omit<Input<'dataset.misfits'>, 'dataset'>;
type Tools = Readonly<{ engine: Engine; signal: AbortSignal }>;

export type Retyped = Readonly<{ attribute: Attribute; state: TableState; misfits: Misfits }>;

/** The dataset as it would be with the attribute in another type. No row is rewritten: only how it is read changes. */
export async function retype(before: TableState, change: TypeChange, tools: Tools): Promise<Retyped> {
  const old = requireAttribute(before.dataset, change.attribute);
  if (isNested(old.type) && change.type !== 'string')
    throw new UserError('refused', `"${old.name}" holds arrays or records, which can only become text.`);
  const segments = await respeltSegments(before, old, change, tools);
  const type = await chosenType({ ...before, segments }, old, change, tools);
  const attribute: Attribute = { ...old, type, untyped: false, typeChosen: true };
  const attributes = before.dataset.attributes.map((other) => (other === old ? attribute : other));
  const state = { ...before, segments, dataset: { ...before.dataset, attributes } };

  const rows = liveRows(state, { text: { attribute: old.id, type: types.string }, value: { attribute: old.id, type } });
  const [[count, examples] = []] = await tools.engine.rows(
    sql`SELECT count(*), min(DISTINCT left(text, 100), 3) FROM ${rows} WHERE value IS NULL AND ${hasValue(sql`text`)}`,
    tools,
  );
  return { attribute, state, misfits: { type, count: Number(count), examples: (examples ?? []) as string[] } };
}

/** The dataset's segments, with what they need to read the attribute's text in the new type. */
export async function respeltSegments(
  state: TableState,
  attribute: Attribute,
  change: TypeChange,
  tools: Tools,
): Promise<Segment[]> {
  // A compacted segment has one spelling for all its rows, so where the files differ it cannot tell how to read them.
  const written = asWritten(state);
  const segments: Segment[] = [];
  for (const segment of spellingsOf(attribute, written).size > 1 ? written : state.segments)
    segments.push(await respelt(state, segment, attribute, change, tools));
  return segments;
}

/** Text that its import left as text has no date order or decimal mark yet, or one that the user now overrules. */
async function respelt(
  state: TableState,
  segment: Segment,
  { id, name }: Attribute,
  change: TypeChange,
  tools: Tools,
): Promise<Segment> {
  const { layout } = segment;
  const source = layout.attributes[id];
  const like = change.type === 'decimal' ? types.double : types[change.type];
  if (source?.kind !== 'stored' || !(isNumeric(like) || isMoment(like))) return segment;
  const { column } = source;
  const answer = isNumeric(like) ? change.decimalMark : change.dateOrder;
  const spelt = (spelling: Spelling | undefined): Segment => {
    const reread = source.spelt === undefined ? undefined : { attribute: id, edited: layout.edited };
    const attributes = { ...layout.attributes, [id]: { ...source, column: { ...column, spelling }, reread } };
    return { ...segment, layout: { ...layout, attributes } };
  };
  const isOpen = column.storedType.kind === 'string' && Object.keys(column.spelling ?? {}).length === 0;
  const field = column.storedType.kind === 'string' ? column.field : source.spelt;
  if (field === undefined || column.spelling?.conversion || (answer === undefined && !isOpen)) return segment;
  // A rewritten number has no text of its own where it prints as its file spelt it, so there is little to infer from.
  if (field === source.spelt && isNumeric(like)) {
    const groupMarks = `${change.decimalMark === ',' ? '.' : ','}${column.spelling?.groupMarks?.replace(/[.,]/g, '') ?? ''}`;
    return spelt({ decimalMark: change.decimalMark, groupMarks, unit: column.spelling?.unit });
  }

  const file = { segmentPath: state.workspace.segmentPath(segment.file), rowCount: segment.rowCount };
  const families = [isNumeric(like) ? 'number' : 'moment'] as const;
  // No separator is known by now, so only the values or the user can settle a mark.
  const { dateOrder, decimalMark } = change;
  const { yearsFrom = column.spelling?.dateFormats && 1969 } = column.spelling ?? {};
  const hints = { dateOrder, decimalMark, yearsFrom, separator: ';', isRetyping: true };
  const context = { ...tools, folder: '', report: () => undefined };
  const found = (await inferTypes(file, [{ field, families }], hints, context)).get(field);
  if (found?.question) {
    throw new UserError('refused', `The values of "${name}" can be read in two ways.`, {
      hint: HOW_TO_ANSWER[found.question],
      question: found.question,
    });
  }
  return spelt(found?.spelling ?? column.spelling);
}

async function chosenType(
  { workspace, segments }: TableState,
  old: Attribute,
  { type }: TypeChange,
  tools: Tools,
): Promise<DataType> {
  if (type === old.type.kind) return old.type;
  if (type !== 'decimal') return types[type];
  // A decimal takes as many places as its values have.
  let widest: DataType = types.null;
  for (const { file, layout } of segments) {
    const source = layout.attributes[old.id];
    if (source?.kind !== 'stored') continue;
    const columns: StoredColumn[] = [source.column];
    if (source.spelt !== undefined)
      columns.push({ field: source.spelt, storedType: types.string, spelling: source.column.spelling });
    for (const column of columns) {
      const needed = await typeFor(type, column, workspace.segmentPath(file), tools);
      if (needed.kind === 'decimal' && (widest.kind === 'null' || needed.scale > 0))
        widest = losslessType(widest, needed) ?? needed;
    }
  }
  return widest.kind === 'null' ? newDecimal : widest;
}

/** It gains places as values are given. */
export const newDecimal: DataType = { kind: 'decimal', precision: 18, scale: 0, padded: false };
