import { arrayOf, types, type RecordField } from '../../data-type.ts';
import { didYouMean } from '../../names.ts';
import { sql, sqlList, sqlName, sqlType, type Sql } from '../../sql.ts';
import { jsonOf, jsonPointer } from '../../text-of.ts';
import { defineFunction, examples, type Argument, type ArgumentShape } from './define.ts';

function fieldsOf({ type }: ArgumentShape): readonly RecordField[] {
  return type.kind === 'record' ? type.fields : [];
}

function namedFields<Shape extends ArgumentShape>(pairs: readonly Shape[]): { name: string; value: Shape }[] {
  return pairs.flatMap((value, index) => (index % 2 === 1 ? [{ name: pairs[index - 1]?.literal ?? '', value }] : []));
}

const PATH_STEP = /\.?([^.[\]"]+)|\.?"([^"]*)"|\[(\d{1,9})\]/gy;

/** `a.b[0]` as a JSON pointer, which has no wildcards. Null if it is not a path. */
function pointerOf({ literal = '' }: ArgumentShape): string | null {
  const path = literal.replace(/^\$(?=$|[.[])/, '');
  const steps = [...path.matchAll(PATH_STEP)];
  if (steps.map(([whole]) => whole).join('') !== path || path.includes('\0')) return null;
  return jsonPointer(steps.map(([, bare, quoted, index]) => bare ?? quoted ?? index ?? ''));
}

function pathFault({ path }: { path: ArgumentShape | undefined }): string | undefined {
  return path && pointerOf(path) === null ? `This is not a path such as 'address.lines[0]'.` : undefined;
}

/** The engine fails on text that is not JSON. */
function fromJson(read: Sql, json: Argument, path: Argument | undefined, suffix = ''): Sql {
  const valid = sql`CASE WHEN json_valid(${json.sql}) THEN ${json.sql} END`;
  const pointer = (path && pointerOf(path)) || '$';
  return suffix ? sql`${read}(json_extract(${valid}, ${pointer}), ${suffix})` : sql`${read}(${valid}, ${pointer})`;
}

export const recordFunctions = [
  defineFunction({
    name: 'record',
    summary: 'A record, from names and values in turn.',
    params: { pairs: 'any...' },
    fault: ({ pairs }) => {
      const names = namedFields(pairs).map(({ name }) => name.toLowerCase());
      if (pairs.length % 2 === 1 || names.some((name) => name === '' || name.includes('\0')))
        return 'record needs a written-out name before each value.';
      return new Set(names).size < names.length ? 'The names in a record must differ by more than case.' : undefined;
    },
    returns: ({ pairs }) => ({
      kind: 'record',
      fields: namedFields(pairs).map(({ name, value: { type } }) => ({
        name,
        type: type.kind === 'null' ? types.string : type,
      })),
    }),
    toSql: ({ pairs }) =>
      sql`struct_pack(${sqlList(namedFields(pairs).map(({ name, value }) => sql`${sqlName(name)} := CAST(${value.sql} AS ${sqlType(value.type)})`))})`,
    examples: examples({ "record('city', 'Oslo', 'zip', null)": { city: 'Oslo', zip: null } }),
  }),
  defineFunction({
    name: 'field',
    summary: 'One field of a record.',
    params: { record: 'any', name: 'constant' },
    fault: ({ record, name: { literal = '' } }) => {
      const names = fieldsOf(record).map(({ name }) => name);
      if (record.type.kind === 'null' || names.includes(literal)) return undefined;
      if (record.type.kind !== 'record') return 'field needs a record. For JSON text, use json_get.';
      return `The record has no field "${literal}". ${didYouMean(literal, names) ?? ''}`.trim();
    },
    returns: ({ record, name }) => fieldsOf(record).find((field) => field.name === name.literal)?.type ?? types.null,
    toSql: ({ record, name }) =>
      sql`struct_extract_at(${record.sql}, ${fieldsOf(record).findIndex((field) => field.name === name.literal) + 1})`,
    examples: examples({ "field(record('lat', 59.9), 'lat')": 59.9, "field(null, 'lat')": null }),
  }),
  defineFunction({
    name: 'to_json',
    summary: 'Any value as JSON text.',
    params: { value: 'any' },
    returns: types.string,
    toSql: ({ value }) => jsonOf(value.sql, value.type),
    examples: examples({ "to_json(record('n', array(1, null)))": '{"n":[1,null]}', 'to_json(null)': null }),
  }),
  defineFunction({
    name: 'is_json',
    summary: 'Whether text is JSON.',
    params: { text: 'string' },
    returns: types.boolean,
    toSql: ({ text }) => sql`json_valid(${text.sql})`,
    examples: examples({ "is_json('{a')": false, 'is_json(null)': null }),
  }),
  defineFunction({
    name: 'json_get',
    summary: 'The value at a path in JSON text, as text. Null if it is not there, or the text is not JSON.',
    params: { json: 'string', path: 'constant' },
    fault: pathFault,
    returns: types.string,
    toSql: ({ json, path }) => fromJson(sql`json_extract_string`, json, path),
    examples: examples({
      'json_get(\'{"a": {"b": [5, "six"]}}\', \'a.b[1]\')': 'six',
      "json_get('{a', 'a')": null,
      "json_get(null, 'a')": null,
    }),
  }),
  defineFunction({
    name: 'json_array',
    summary: 'The elements of a JSON array, or of the one at a path, as text.',
    params: { json: 'string', path: 'constant?' },
    fault: pathFault,
    returns: arrayOf(types.string),
    toSql: ({ json, path }) => fromJson(sql`json_extract_string`, json, path, '$[*]'),
    examples: examples({ 'json_array(\'["a", 1, null]\')': ['a', '1', null], 'json_array(null)': null }),
  }),
  defineFunction({
    name: 'json_keys',
    summary: 'The keys of a JSON object, or of the one at a path.',
    params: { json: 'string', path: 'constant?' },
    fault: pathFault,
    returns: arrayOf(types.string),
    toSql: ({ json, path }) => fromJson(sql`json_keys`, json, path),
    examples: examples({ 'json_keys(\'{"b": 1, "a": 2}\')': ['b', 'a'], 'json_keys(null)': null }),
  }),
];
