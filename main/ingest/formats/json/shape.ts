import { FAST_DECIMAL_DIGITS, MAX_DECIMAL_DIGITS, types, type DataType } from '#shared/data-type.ts';
import { DOUBLE_DIGITS } from '#shared/widen.ts';
import { uniqueNames } from '#main/ingest/column-names.ts';
import { isObject, jsonText, type JsonObject, type JsonValue } from './json-parser.ts';

/** A nested object with more keys than this is a lookup table, not a record, and stays JSON text. */
const MAX_NESTED_KEYS = 500;

type Kind = 'string' | 'number' | 'boolean' | 'array' | 'object';

/** The keys that objects at one place have had, in the order first seen. A key repeated in one object counts twice. */
export class Members {
  readonly keys: string[] = [];
  readonly shapes: Shape[] = [];
  readonly #positions = new Map<string, number[]>();

  /** An object's values by position, with room made for new keys. */
  arrange<Value>({ keys, values }: Readonly<{ keys: readonly string[]; values: Value[] }>): (Value | undefined)[] {
    if (keys.every((key, index) => key === this.keys[index])) return values;
    const arranged: (Value | undefined)[] = [];
    for (const [index, key] of keys.entries()) {
      const positions = this.#positions.get(key) ?? [];
      let position = positions.find((candidate) => arranged[candidate] === undefined);
      if (position === undefined) {
        position = this.keys.push(key) - 1;
        this.shapes.push(new Shape());
        this.#positions.set(key, [...positions, position]);
      }
      arranged[position] = values[index];
    }
    return arranged;
  }

  add(object: JsonObject): (JsonValue | undefined)[] {
    const values = this.arrange(object);
    values.forEach((value, position) => this.shapes[position]?.add(value ?? null));
    return values;
  }
}

/** What the values at one place in the records have been. */
export class Shape {
  readonly kinds = new Set<Kind>();
  #element: Shape | undefined;
  #members: Members | undefined;
  #labels: string[] | undefined;
  readonly #numbers = new NumberRange();

  add(value: JsonValue): void {
    if (value === null) return;
    if (typeof value !== 'object') this.kinds.add(typeof value === 'string' ? 'string' : 'boolean');
    else if (Array.isArray(value)) {
      this.kinds.add('array');
      this.#element ??= new Shape();
      for (const item of value) this.#element.add(item);
    } else if ('digits' in value) {
      this.kinds.add('number');
      this.#numbers.add(value.digits);
    } else {
      this.kinds.add('object');
      this.#members ??= new Members();
      if (this.#members.keys.length <= MAX_NESTED_KEYS) this.#members.add(value);
    }
  }

  /** Text where the values are of several kinds. */
  type(): DataType {
    const [kind] = this.kinds.size === 1 ? this.kinds : [];
    if (kind === 'boolean') return types.boolean;
    if (kind === 'number') return this.#numbers.type();
    if (kind === 'array') return { kind: 'array', element: this.#element?.type() ?? types.string };
    const { keys = [], shapes = [] } = this.#members ?? {};
    if (kind !== 'object' || keys.length === 0 || keys.length > MAX_NESTED_KEYS) return types.string;
    const fields = uniqueNames(keys).map((name, index) => ({ name, type: shapes[index]?.type() ?? types.string }));
    return { kind: 'record', fields };
  }

  /** Whether the engine's own reading of these values, as the file spells them, is that of `encode`. */
  get needsNoEncoding(): boolean {
    if (this.kinds.size > 1) return false;
    if (this.kinds.has('number')) return this.#numbers.survivesParsing;
    if (!this.#members) return this.#element?.needsNoEncoding ?? true;
    const { keys, shapes } = this.#members;
    const type = this.type();
    return (
      type.kind === 'record' &&
      type.fields.every(({ name }, index) => name === keys[index] && shapes[index]?.needsNoEncoding)
    );
  }

  /** A value as JSON with the names of its `type`, and each leaf a string, which the engine casts with no rounding. */
  encode(value: JsonValue | undefined, type: DataType): string {
    if (value === null || value === undefined) return 'null';
    let items = '';
    if (type.kind === 'array' && Array.isArray(value)) {
      for (const item of value) items += `${items && ','}${this.#element?.encode(item, type.element)}`;
      return `[${items}]`;
    }
    const members = this.#members;
    if (type.kind !== 'record' || !members || !isObject(value)) return jsonString(cellText(value));
    const values = members.arrange(value);
    const labels = (this.#labels ??= type.fields.map(
      ({ name }, index) => `${index === 0 ? '' : ','}${JSON.stringify(name)}:`,
    ));
    type.fields.forEach(
      (field, index) => (items += `${labels[index]}${members.shapes[index]?.encode(values[index], field.type)}`),
    );
    return `{${items}}`;
  }
}

/** The engine refuses JSON with half of a surrogate pair in it. */
function jsonString(text: string): string {
  return /["\\\p{Cc}\p{Cs}]/u.test(text) ? JSON.stringify(text.replace(/\p{Cs}/gu, '\uFFFD')) : `"${text}"`;
}

export function cellText(value: JsonValue): string {
  return typeof value === 'string' ? value : jsonText(value);
}

/** Types nested numbers by the rules that columns follow, which the engine cannot apply inside a cell. */
class NumberRange {
  #wholeDigits = 0;
  #fewestPlaces = Infinity;
  #mostPlaces = 0;
  #bits = 32;
  #positional = true;
  #fitsDouble = true;

  add(text: string): void {
    const point = text.indexOf('.');
    const places = point < 0 ? 0 : text.length - point - 1;
    const wholeDigits = (point < 0 ? text.length : point) - Number(text.startsWith('-'));
    const positional = !/[a-z]/i.test(text);
    this.#positional &&= positional;
    this.#wholeDigits = Math.max(this.#wholeDigits, wholeDigits);
    this.#fewestPlaces = Math.min(this.#fewestPlaces, places);
    this.#mostPlaces = Math.max(this.#mostPlaces, places);
    if (!positional || text.length > DOUBLE_DIGITS) {
      this.#fitsDouble &&= significantDigits(String(Number(text))) === significantDigits(text);
    }
    if (positional && point < 0 && wholeDigits > 9) {
      const value = BigInt(text);
      this.#bits = Math.max(this.#bits, [32, 64].find((bits) => BigInt.asIntN(bits, value) === value) ?? Infinity);
    }
  }

  /** A JSON parser keeps whole numbers of 64 bits, and takes any other for a double. */
  get survivesParsing(): boolean {
    const { kind } = this.type();
    return kind === 'integer' || kind === 'long' || (kind !== 'string' && this.#fitsDouble);
  }

  type(): DataType {
    const scale = this.#mostPlaces;
    if (this.#positional && scale === 0) return { 32: types.integer, 64: types.long }[this.#bits] ?? types.string;
    const decimal = (precision: number): DataType | undefined =>
      this.#positional && this.#wholeDigits + scale <= precision
        ? { kind: 'decimal', precision, scale, padded: this.#fewestPlaces === scale }
        : undefined;
    return (
      decimal(FAST_DECIMAL_DIGITS) ?? (this.#fitsDouble ? types.double : decimal(MAX_DECIMAL_DIGITS)) ?? types.string
    );
  }
}

function significantDigits(number: string): string {
  return number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
}
