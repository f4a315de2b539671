import { createHash } from 'node:crypto';
import { isNumeric, sameType, types, type DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { SOURCE_COLUMN } from '#shared/features/read-components.ts';
import { didYouMean, freeName, looseName } from '#shared/names.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import type { Writer } from '#main/commit/transaction.ts';
import { constantCell } from '#main/engine/part.ts';
import { BATCH_FIELDS, tellsType, type StagedColumn } from '#main/ingest/staged-file.ts';
import { HOW_TO_ANSWER } from '#main/ingest/types/settle.ts';
import { isMisfit, readAs } from '#main/store/values/stored-column.ts';
import { wrongType } from '#main/store/values/typed-cells.ts';
import type { Formula } from '#main/features/uploads/formula.ts';
import { filesOf, someFiles, type Incoming, type IncomingColumn } from '#main/features/uploads/upload.ts';
import { FILE_INPUTS, formulaOf, type ListedColumn } from './definition/column-items.ts';
import type { Definition } from './definition/definition.ts';
import { inYamlTerms } from './definition/yaml-terms.ts';

/** Changes whenever the same file would give other rows. Comments, layout, filters and tests leave it as it is. */
export function recipeOf({ parser, columns, aliases, naming, key, onSchemaChange }: Definition): string {
  const listed = columns.map((item) =>
    item === '*' ? item : [item.input, item.as, item.cast, item.loadExpr?.text().trim()],
  );
  const settings = [parser, listed, [...aliases], naming, key, onSchemaChange === 'ignore'];
  return createHash('sha256').update(JSON.stringify(settings)).digest('base64url');
}

/** The files' records with the columns that the component asks for. Their raw records stay as they are. */
export function shapeColumns(incoming: Incoming, definition: Definition, ingestedAt: string): Incoming {
  checkParser(incoming, definition);
  const data = named(incoming.record, definition);
  const listed = definition.columns.filter((item) => item !== '*');
  const sources = new Map(
    listed.map((item) => [item, FILE_INPUTS.has(item.input) ? undefined : findColumn(data, item.input, definition)]),
  );
  const columnOf = (item: ListedColumn): IncomingColumn[] => {
    const source = sources.get(item);
    if (source) {
      const { formula, ...column } = fromColumn(item, source, incoming.label);
      return [{ ...column, renamedFrom: source.name, formula: formula && { ...formula, reads: [source.name] } }];
    }
    const type = FILE_INPUTS.get(item.input);
    return type ? [computed(item.as ?? item.input, { ...fromFile(item, type, incoming, ingestedAt), reads: [] })] : [];
  };
  // A column that is listed under its own name keeps its place among all.
  const hasAll = definition.columns.includes('*');
  const inPlace = hasAll
    ? listed.filter((item) => sources.get(item) && looseName(item.as ?? item.input) === looseName(item.input))
    : [];
  const isListed = (name: string): boolean =>
    listed.some((item) => looseName(item.as ?? item.input) === looseName(name));
  const columns = definition.columns.flatMap((item) => {
    if (item !== '*') return inPlace.includes(item) ? [] : columnOf(item);
    return data.flatMap((column) => {
      const own = inPlace.filter((other) => sources.get(other) === column);
      if (own.length > 0) return own.flatMap(columnOf);
      const isTaken = (name: string): boolean =>
        isListed(name) || data.some((other) => other !== column && other.name === name);
      return [{ ...column, renamedFrom: column.name, name: freeName(column.name, isTaken) }];
    });
  });
  const properties = incoming.properties.map((property) => {
    const place = incoming.record.findIndex(({ name }) => name === property.attribute);
    return { ...property, attribute: data[place]?.name ?? property.attribute };
  });
  return { ...incoming, columns, properties, recordNames: data.map(({ name }) => name), inFolder: true };
}

/** A column that some files lack is drift. One that all of them lack is a mistake. */
export function refuseUnknownColumns(incoming: readonly Incoming[], definition: Definition): void {
  const all = incoming.flatMap(({ record }) => named(record, definition));
  for (const item of definition.columns) {
    if (item === '*' || FILE_INPUTS.has(item.input) || findColumn(all, item.input, definition)) continue;
    const names = [...all.map(({ name }) => name), ...FILE_INPUTS.keys()];
    throw item.at.error(`No file has a column named "${item.input}".`, didYouMean(item.input, names));
  }
}

/**
 * Checks the columns that come from a file's path, once a file and not once a row. A value that does not fit stops the
 * read, and a path that gives none gets a note.
 */
export async function pathNotes(
  incoming: readonly Incoming[],
  { columns }: Definition,
  { engine, signal }: Pick<Writer, 'engine' | 'signal'>,
): Promise<string[]> {
  const files = incoming.flatMap(filesOf);
  const paths = sql`unnest(from_json(${JSON.stringify(files.map(({ source }) => source.uri))}, '["VARCHAR"]'))
    WITH ORDINALITY AS paths(source_uri, place)`;
  const notes: string[] = [];
  for (const item of columns) {
    if (item === '*' || item.input !== SOURCE_COLUMN || item.loadExpr === undefined) continue;
    const { type, value, unreadable } = formulaOf(item, types.string, sql`source_uri`);
    const lacking = (await engine.rows(
      sql`SELECT CAST(place - 1 AS INTEGER), ${unreadable} AS text FROM ${paths} WHERE ${value} IS NULL ORDER BY place`,
      { signal },
    )) as [number, string | null][];
    const named = (some: typeof lacking): string => someFiles(some.map(([place]) => files[place]?.label ?? ''));
    const name = item.as ?? item.input;
    const misfits = lacking.filter(([, text]) => text !== null);
    if (misfits[0]) {
      throw new UserError(
        'bad-file',
        `${named(misfits)}: In the path, ${wrongType({ name, type }, misfits[0][1] ?? '')}.`,
        {
          hint: 'Rename the file, or exclude it.',
        },
      );
    }
    if (lacking.length > 0)
      notes.push(`${named(lacking)}: The path gives no value for "${name}", so that is null in its rows.`);
  }
  return notes;
}

function checkParser(incoming: Incoming, { parser: { formats, needsHeader } }: Definition): void {
  for (const { label, settings } of filesOf(incoming)) {
    if (formats && !formats.includes(settings.format))
      throw new UserError('bad-file', `${label} is ${settings.format}, but the parser is for ${formats[0]}.`, {
        hint: 'Exclude the file, or set the parser to auto.',
      });
    if (needsHeader && settings.headerRow === 0)
      throw new UserError('bad-file', `The first line of ${label} reads as data, not as a header.`, {
        hint: "If it holds the names, set the parser's header_row to 1.",
      });
  }
}

/** An alias gives way to a column that has the name itself, so that a file with both loses neither. */
function named(columns: readonly StagedColumn[], { aliases, naming }: Definition): StagedColumn[] {
  const taken = new Set(columns.map(({ name }) => looseName(name)));
  const used = new Set<string>();
  return columns.map((column) => {
    const loose = looseName(column.name);
    let name = aliases.get(loose) ?? column.name;
    if (looseName(name) !== loose && taken.has(looseName(name))) name = column.name;
    taken.add(looseName(name));
    if (naming.normalize) name = name.replace(/[^\p{L}\p{M}\p{N}]+/gu, '_').replace(/^_|_$/g, '') || name;
    if (naming.letters !== 'kept') name = naming.letters === 'upper' ? name.toUpperCase() : name.toLowerCase();
    name = freeName(name, (other) => used.has(other.toLowerCase()));
    used.add(name.toLowerCase());
    return { ...column, name };
  });
}

function findColumn(
  columns: readonly StagedColumn[],
  input: string,
  { aliases }: Definition,
): StagedColumn | undefined {
  const loosely = (wanted: string): StagedColumn | undefined =>
    columns.find(({ name }) => looseName(name) === looseName(wanted));
  return (
    columns.find(({ name }) => name === input) ?? loosely(input) ?? loosely(aliases.get(looseName(input)) ?? input)
  );
}

function computed(name: string, formula: Formula): IncomingColumn {
  return { name, sourceName: name, field: '', type: formula.type, storedType: formula.type, empty: false, formula };
}

function fromColumn(item: ListedColumn, column: StagedColumn, file: string): IncomingColumn {
  const { cast, loadExpr, as: name = column.name } = item;
  if (loadExpr) {
    const type = column.empty ? types.null : column.type;
    return computed(name, formulaOf(item, type, readAs(column, column.type)));
  }
  if (cast === undefined) return { ...column, name };
  if (cast.kind === 'string' || sameType(cast, column.type) || !tellsType(column))
    return { ...column, name, type: cast, empty: false, onlyMarkers: undefined, question: undefined };
  if (column.type.kind === 'timestamp' || column.type.kind === 'date')
    return computed(name, formulaOf(item, column.type, readAs(column, column.type)));
  if (column.question === (isNumeric(cast) ? 'decimalMark' : 'dateOrder'))
    throw item.at.error(
      `${file}: The values of "${column.name}" can be read in two ways.`,
      inYamlTerms(HOW_TO_ANSWER[column.question]),
    );
  // The file's own spelling of numbers and dates holds for a cast.
  const unreadable = sql`CASE WHEN ${isMisfit(column, cast)} THEN ${readAs(column, types.string)} END`;
  return computed(name, { type: cast, value: readAs(column, cast), unreadable, reads: [], text: '' });
}

/** Worked out once a file, not once a row. */
function fromFile(item: ListedColumn, type: DataType, incoming: Incoming, ingestedAt: string): Formula {
  if (item.input !== SOURCE_COLUMN) return formulaOf(item, type, constantCell(ingestedAt, type).sql);
  const uris = filesOf(incoming).map(({ source }) => source.uri);
  if (uris.length === 1) return formulaOf(item, type, sql`${uris[0] ?? null}`);
  const formula = formulaOf(item, type, sql`source_uri`);
  const ofEach = (value: Sql): Sql =>
    sql`list_transform([${sqlList(uris)}], lambda source_uri: ${value})[${sqlName(BATCH_FIELDS.member)} + 1]`;
  return { ...formula, value: ofEach(formula.value), unreadable: formula.unreadable && ofEach(formula.unreadable) };
}
