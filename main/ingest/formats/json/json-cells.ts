import { isNested, type DataType } from '#shared/data-type.ts';
import type { NewCells } from '#main/ingest/grid/cell-file.ts';
import type { CellReader, CellTable, ColumnPlan, ValueFamily } from '#main/ingest/grid/cell-table.ts';
import { TableBuilder, type FoundTable } from '#main/ingest/layout/table-builder.ts';
import { EmptyFile } from '#main/ingest/problems/file-problem.ts';
import { listed, quoted, Tally } from '#main/ingest/problems/wording.ts';
import { isEnough, type ReadRequest } from '#main/ingest/reader.ts';
import { openText } from '#main/ingest/source/text-file.ts';
import { isObject, type JsonObject, type JsonValue } from './json-parser.ts';
import { findRecords, pathText, readJsonRecords, type JsonRecord, type RecordPlace } from './json-records.ts';
import { cellText, Members, type Shape } from './shape.ts';

/** Its share of the progress. Most files need no second. */
const FIRST_PASS = 0.8;

const SHAPES: Partial<Record<RecordPlace['shape'], string>> = {
  keyed: 'Read each member of the object as a record, with its name in "key"',
  columns: 'Read each member of the object as a column',
  split: 'Read the arrays of values under the names that are listed beside them',
};

type Records = (pass: number) => Iterable<JsonRecord>;

/** Writes out JSON records as cells, with a column for every key that any of them has. */
export function jsonReader(format: 'json' | 'jsonl'): CellReader {
  return async (request, newCells, onProgress) => {
    const text = await openText(request);
    const places = findRecords(() => text.chunks(), format === 'jsonl', request.options.records);
    const [place] = places;
    const [first] = readJsonRecords(text.chunks(), place);
    if (first === undefined) throw new EmptyFile('it holds no records');
    const records: Records = (pass) =>
      readJsonRecords(
        text.chunks((fraction) =>
          onProgress?.(pass === 0 ? fraction * FIRST_PASS : FIRST_PASS + fraction * (1 - FIRST_PASS)),
        ),
        place,
      );
    const table = (Array.isArray(first.value) ? fromArrays : fromObjects)(records, newCells, request);
    const isAtTop = place.path.length === 0 && SHAPES[place.shape] === undefined;
    const paths = isAtTop ? {} : { records: pathText(place), recordPaths: places.slice(0, 50).map(pathText) };
    return {
      ...table,
      settings: { format, encoding: text.encoding, ...paths, ...table.settings },
      encodings: text.encodings(),
      notes: [...(request.options.records === undefined ? placeNotes(places) : []), ...table.notes, ...text.notes()],
    };
  };
}

function placeNotes([place, ...others]: readonly [RecordPlace, ...RecordPlace[]]): string[] {
  const beside = place.siblings.map((key) => pathText({ path: [...place.path.slice(0, -1), key] }));
  const unread = [...new Set([...others.map(pathText), ...beside])]
    .filter((path) => path !== pathText(place))
    .map(quoted);
  const where = `Read the records in ${quoted(pathText(place))}${unread.length > 0 ? `, and not ${listed(unread)}` : ''}.`;
  const how = SHAPES[place.shape];
  return [...(place.path.length > 0 ? [where] : []), ...(how ? [`${how}.`] : [])];
}

/** An array of arrays is a table like a sheet, often with a header. */
function fromArrays(records: Records, newCells: NewCells, task: ReadRequest): FoundTable {
  using file = newCells();
  const builder = new TableBuilder(file, task, 'row');
  let line = 0;
  for (const { value } of records(0)) {
    builder.add({ line: ++line, cells: (Array.isArray(value) ? value : [value]).map(scalarCell) });
    if (builder.hasEnough) break;
  }
  return builder.finish();
}

export function fromObjects(records: Records, newCells: NewCells, task: ReadRequest): FoundTable {
  const members = new Members();
  const bare = new Tally();
  const write = (
    pass: number,
    cellsOf: (record: JsonRecord) => (string | null)[],
    limit = Infinity,
  ): CellTable['source'] => {
    using file = newCells();
    for (const record of records(pass)) {
      const cells = cellsOf(record);
      file.widen(members.keys.length);
      file.write(cells, record.line);
      if (file.rowCount === limit || (pass === 0 && isEnough(task, file))) break;
    }
    return file.finish();
  };

  // Nested values go to the engine as the file spells them. Where that will not do, a second pass encodes them.
  let isOnlyLooking = false;
  let source = write(0, ({ line, value }) => {
    if (!isObject(value)) bare.add(line);
    const object = asObject(value);
    const values = members.add(object);
    if (isOnlyLooking && !task.preview) return [];
    const sources = object.sources && members.arrange({ keys: object.keys, values: object.sources });
    return values.map((one = null, position) => {
      const spelling = sources?.[position];
      isOnlyLooking ||= spelling === undefined && (Array.isArray(one) || isObject(one));
      return spelling ?? scalarCell(one);
    });
  });
  const nested = members.shapes.map((shape) => shape.type()).map((type) => (isNested(type) ? type : undefined));
  const needsEncoding = ({ kinds, needsNoEncoding }: Shape): boolean =>
    (kinds.has('array') || kinds.has('object')) && !needsNoEncoding;
  if (isOnlyLooking || members.shapes.some(needsEncoding)) {
    const encode = (value: JsonValue | undefined, position: number): string | null => {
      const type = nested[position];
      return type ? (members.shapes[position]?.encode(value, type) ?? null) : scalarCell(value);
    };
    source = write(1, ({ value }) => members.arrange(asObject(value)).map(encode), source.rowCount);
  }
  const notes =
    bare.count === source.rowCount ? [] : bare.notes('line', 'Records that are not objects are in the column "value"');
  return {
    source,
    headers: members.keys,
    settings: {},
    notes,
    columns: members.shapes.map((shape, position) => planFor(shape, nested[position])),
  };
}

function asObject(value: JsonValue): JsonObject {
  if (value === null) return { keys: [], values: [] };
  return isObject(value) ? value : { keys: ['value'], values: [value] };
}

function scalarCell(value: JsonValue | undefined): string | null {
  if (value === null || value === undefined) return null;
  if (typeof value !== 'object') return String(value);
  if (!('digits' in value)) return cellText(value);
  const { digits } = value;
  // With no sign in its exponent, a number could pass for a code such as 12E3.
  return digits.includes('e') || digits.includes('E') ? digits.replace(/e(?=\d)/i, '$&+') : digits;
}

/** JSON has its own numbers and booleans, so a column of strings is one only if some of its values are. */
function planFor({ kinds }: Shape, nestedType: DataType | undefined): ColumnPlan {
  if (nestedType) return { nestedType };
  const own = (['number', 'boolean'] as const).filter((kind) => kinds.has(kind));
  const families: readonly ValueFamily[] = own.length > 0 ? own : ['moment'];
  return own.length > 0 && own.length === kinds.size ? { families, unquoted: true } : { families };
}
