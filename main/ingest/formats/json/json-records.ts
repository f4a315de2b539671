import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { MAX_NESTING, PREVIEW_LENGTH } from '#main/ingest/problems/limits.ts';
import { listed, quoted } from '#main/ingest/problems/wording.ts';
import { isObject, JsonParser, type JsonObject, type JsonValue } from './json-parser.ts';

/** What APIs call the array of their results, as against those of their fields, links or errors. */
const RESULTS = /^(?:data|records|rows|items|results?|features|values?|entries|hits)$/i;
const ABOUT = /^_?(?:links|errors|warnings|fields|columns|headers|facets|included|pages)$/i;
const NAMES = ['columns', 'fields', 'headers'];
const ROWS = ['data', 'rows'];
const MAX_DEPTH = 6;
/** An array at the top that holds the records in one of its items is short, as in [paging, records]. */
const MAX_WRAPPER_ITEMS = 3;
/** An object that has had this many records under its keys need not be walked to its end. */
const MANY_KEYS = 5000;

export type JsonRecord = Readonly<{ line: number; value: JsonValue }>;

/** A place that could hold a file's records. */
export type RecordPlace = Readonly<{
  path: readonly string[];
  /**
   * `items`: an array of records. `keyed`: an object with a record under each key. `columns`: an object with an array or an
   * object for each column. `split`: an object with names in `columns` and arrays in `data`. `values`: one value after another.
   */
  shape: 'items' | 'keyed' | 'columns' | 'split' | 'values';
  count: number;
  /** The keys beside it, which are not read. */
  siblings: readonly string[];
}>;

/** A value in outline. `keys` are those of an object, or of the first object in an array. */
type Outline = Readonly<{
  kind: 'scalar' | 'object' | 'scalars' | 'objects' | 'arrays';
  count: number;
  keys: readonly string[];
  /** For an object of scalars, or a scalar: whether they are text, other values or both. */
  holds?: 'text' | 'other' | 'both';
}>;

type Chunks = () => Generator<string, void>;

export const pathText = ({ path }: Pick<RecordPlace, 'path'>): string => path.join('.') || '.';

/** The places that could hold the records, the likeliest or the chosen one first. `lines` promises a value a line. */
export function findRecords(
  chunks: Chunks,
  lines: boolean,
  chosen: string | undefined,
): [RecordPlace, ...RecordPlace[]] {
  const top = (shape: RecordPlace['shape']): RecordPlace => ({ path: [], shape, count: 0, siblings: [] });
  using parser = new JsonParser(chunks());
  const first = parser.peek();
  if (lines && chosen === undefined) {
    // A line may be an array too, but then hardly one of objects.
    return [top(parser.skip('[') && parser.peek() === '{' ? 'items' : 'values')];
  }
  const wanted = chosen
    ?.replace(/^\$?\.?|\[\*?\]$/g, '')
    .replace(/\[(\d+)\]/g, '.$1')
    .replace(/^\./, '');
  if (wanted === '') return [top(first === '[' ? 'items' : 'values')];
  const survey = new Survey(parser, wanted);
  const isWhole = survey.run();
  const isOneValue = !isWhole || parser.peek() === '';
  const rank = ({ path, shape }: RecordPlace): number =>
    shape === 'split' || shape === 'columns'
      ? 2
      : Number(RESULTS.test(path.at(-1) ?? '')) - Number(ABOUT.test(path.at(-1) ?? ''));
  const places = survey.places.toSorted((a, b) => rank(b) - rank(a) || b.count - a.count);
  const best =
    wanted === undefined
      ? isWhole
        ? places[0]
        : survey.places.at(-1)
      : places.find((place) => pathText(place) === wanted);
  if (wanted !== undefined && best === undefined) {
    const hint = places.length > 0 ? `Try ${listed(places.map((place) => quoted(pathText(place))))}.` : undefined;
    throw new FileProblem(`it has no records at ${quoted(wanted)}`, hint);
  }
  if (best === undefined || (!isOneValue && wanted === undefined)) return [top(first === '[' ? 'items' : 'values')];
  return [best, ...places.filter((place) => place !== best)];
}

/** Walks the start of a document, to find its arrays and objects of records. */
class Survey {
  readonly places: RecordPlace[] = [];
  readonly #parser: JsonParser;
  readonly #wanted: string | undefined;
  /** Set once one place is so large that it must be the records. */
  #isSettled = false;

  constructor(parser: JsonParser, wanted: string | undefined) {
    this.#parser = parser;
    this.#wanted = wanted;
  }

  /** False if it stopped before the end of the first value. */
  run(): boolean {
    this.#value([], []);
    return !this.#isSettled;
  }

  #value(path: readonly string[], siblings: readonly string[]): Outline {
    const start = path.length > MAX_DEPTH && this.#wanted === undefined ? '' : this.#parser.peek();
    if (start === '[') return this.#array(path, siblings);
    if (start === '{' && path.length < MAX_NESTING) return this.#object(path, siblings);
    const value = this.#parser.peek() === '' ? null : this.#parser.record();
    return {
      kind: 'scalar',
      count: 0,
      keys: [],
      holds: value === null ? undefined : typeof value === 'string' ? 'text' : 'other',
    };
  }

  #isLarge(path: readonly string[], from: number): boolean {
    return this.#wanted === undefined ? this.#parser.offset - from > PREVIEW_LENGTH : path.join('.') === this.#wanted;
  }

  #array(path: readonly string[], siblings: readonly string[]): Outline {
    const parser = this.#parser;
    const [from, before] = [parser.offset, this.places.length];
    const starts = new Set<string>();
    let count = 0;
    for (const _ of parser.items()) {
      const start = parser.peek();
      const mayWrap =
        path.length === 0 && start === '[' && count < MAX_WRAPPER_ITEMS && starts.has('{') && !starts.has('[');
      const inner = [...path, String(count++)];
      if (start !== 'n') starts.add(start === '{' || start === '[' ? start : '');
      if (mayWrap || `${this.#wanted}.`.startsWith(`${inner.join('.')}.`)) this.#value(inner, []);
      else parser.record();
      if (this.#isSettled) break;
      const isPlainTop = path.length === 0 && count > MAX_WRAPPER_ITEMS && this.#wanted === undefined;
      if (
        isPlainTop ||
        (this.#isLarge(path, from) && (this.#wanted !== undefined || (starts.size === 1 && starts.has('{'))))
      ) {
        this.places.push({ path, shape: 'items', count: Infinity, siblings });
        this.#isSettled = true;
        break;
      }
    }
    const kind = starts.size !== 1 || starts.has('') ? 'scalars' : starts.has('{') ? 'objects' : 'arrays';
    const holdsRecords = kind === 'objects' || (kind === 'arrays' && RESULTS.test(path.at(-1) ?? ''));
    // An empty list of results is a file with no records, not one record of paging details.
    const isNoResults = count === 0 && (RESULTS.test(path.at(-1) ?? '') || path.join('.') === this.#wanted);
    if (!this.#isSettled && (holdsRecords || isNoResults) && this.places.length === before)
      this.places.push({ path, shape: 'items', count, siblings });
    return { kind, count, keys: [] };
  }

  #object(path: readonly string[], siblings: readonly string[]): Outline {
    const before = this.places.length;
    const keys: string[] = [];
    const members: Outline[] = [];
    for (const key of this.#parser.keys()) {
      keys.push(key);
      members.push(this.#value([...path, key], keys));
      if (this.#isSettled) return { kind: 'object', count: 0, keys };
      if (
        keys.length === MANY_KEYS &&
        shapeOf(keys, members) === 'keyed' &&
        (this.#wanted ?? path.join('.')) === path.join('.')
      ) {
        this.#isSettled = true;
        break;
      }
    }
    const shape = shapeOf(keys, members);
    if (shape) {
      // What lies within a record is a part of it.
      if (this.#wanted === undefined) this.places.length = before;
      this.places.push({
        path,
        shape,
        count: shape === 'keyed' ? keys.length : (members.at(-1)?.count ?? 0),
        siblings,
      });
    }
    const [only = 'other', second] = new Set(members.flatMap(({ holds }) => holds ?? []));
    const holds = members.every(({ kind }) => kind === 'scalar') ? (second ? 'both' : only) : undefined;
    return { kind: 'object', count: keys.length, keys, holds };
  }
}

function shapeOf(keys: readonly string[], members: readonly Outline[]): RecordPlace['shape'] | undefined {
  const kindAt = (key: string): Outline['kind'] | undefined => members[keys.indexOf(key)]?.kind;
  const hasNames = NAMES.some((key) => kindAt(key) === 'scalars' || kindAt(key) === 'objects');
  if (hasNames && ROWS.some((key) => kindAt(key) === 'arrays')) return 'split';
  const [first] = members;
  if (first === undefined || new Set(keys).size < keys.length) return undefined;
  const isEven = members.every(({ kind, count }) => kind === first.kind && count === first.count);
  if (first.kind === 'scalars') return isEven && members.length > 1 && first.count > 1 ? 'columns' : undefined;
  if (!members.every(({ kind, count }) => kind === 'object' && count > 0)) return undefined;
  // pandas numbers or dates its rows, and names its columns.
  const isIndex = (names: readonly string[]): boolean => names.every((name) => /^-?\d[\d:.TZ -]*$/.test(name));
  const held = new Set(members.map(({ holds }) => holds));
  if (isEven && !isIndex(keys) && !held.has(undefined)) {
    // Records are alike, where one column holds text and the next numbers.
    if (members.every((member) => isIndex(member.keys)) || (held.size === 2 && !held.has('both') && first.count > 1))
      return 'columns';
  }
  const known = new Set(first.keys);
  const isAlike = (member: Outline): boolean =>
    member.keys.filter((key) => known.has(key)).length * 2 >= Math.min(member.count, known.size);
  return members.length > 1 && members.every(isAlike) ? 'keyed' : undefined;
}

export function* readJsonRecords(chunks: Generator<string, void>, place: RecordPlace): Generator<JsonRecord, void> {
  using parser = new JsonParser(chunks);
  while (parser.peek() !== '') {
    yield* recordsWithin(parser, place.path, place.shape);
    parser.skip(',');
  }
}

function* recordsWithin(
  parser: JsonParser,
  path: readonly string[],
  shape: RecordPlace['shape'],
): Generator<JsonRecord, void> {
  const next = (): JsonRecord => {
    parser.peek();
    return { line: parser.line, value: parser.record() };
  };
  const [step, ...rest] = path;
  const start = parser.peek();
  if (step !== undefined) {
    let index = 0;
    if (start !== '{' && start !== '[') parser.record();
    else
      for (const key of start === '{' ? parser.keys() : parser.items()) {
        if ((key ?? String(index++)) === step) yield* recordsWithin(parser, rest, shape);
        else parser.skipValue();
      }
  } else if (shape === 'items' && start === '[') {
    for (const _ of parser.items()) yield next();
  } else if (shape === 'keyed' && start === '{') {
    for (const key of parser.keys()) {
      const { line, value } = next();
      const { keys, values, sources } = isObject(value)
        ? value
        : { keys: ['value'], values: [value], sources: undefined };
      yield {
        line,
        value: { keys: ['key', ...keys], values: [key, ...values], sources: sources && [undefined, ...sources] },
      };
    }
  } else if ((shape === 'columns' || shape === 'split') && start === '{') {
    const { line, value } = next();
    for (const record of (shape === 'split' ? fromSplit : fromColumns)(value as JsonObject))
      yield { line, value: record };
  } else yield next();
}

function fromColumns({ keys, values }: JsonObject): JsonObject[] {
  const byIndex = values.map((column) =>
    isObject(column)
      ? new Map(column.keys.map((key, row) => [key, column.values[row]]))
      : new Map([column].flat().map((value, row) => [String(row), value])),
  );
  const index = [...new Set(byIndex.flatMap((column) => [...column.keys()]))];
  return withIndex(
    keys,
    index.map((key) => byIndex.map((column) => column.get(key) ?? null)),
    index,
  );
}

function fromSplit({ keys, values }: JsonObject): JsonObject[] {
  const listAt = (names: readonly string[]): JsonValue[] =>
    values.find((value, index): value is JsonValue[] => names.includes(keys[index] ?? '') && Array.isArray(value)) ??
    [];
  const nameOf = (column: JsonValue): string =>
    labelOf(
      isObject(column)
        ? (column.values[column.keys.findIndex((key) => /^(?:name|id|label)$/.test(key))] ?? '')
        : column,
    );
  const rows = listAt(ROWS).map((row) => (Array.isArray(row) ? row : [row]));
  return withIndex(listAt(NAMES).map(nameOf), rows, listAt(['index']));
}

/** An index that only counts the rows from 0 says nothing. */
function withIndex(names: string[], rows: JsonValue[][], index: readonly JsonValue[]): JsonObject[] {
  const isCount = index.every((label, row) => labelOf(label) === String(row));
  return rows.map((values, row) => {
    const keys = values.map((_, column) => names[column] ?? '');
    return isCount ? { keys, values } : { keys: ['index', ...keys], values: [index[row] ?? null, ...values] };
  });
}

function labelOf(value: JsonValue): string {
  if (Array.isArray(value)) return value.map(labelOf).join(' ');
  return typeof value === 'object' ? (value && 'digits' in value ? value.digits : '') : String(value);
}
