import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkNesting, MAX_RECORD_LENGTH, recordTooLong } from '#main/ingest/problems/limits.ts';
import { quoted } from '#main/ingest/problems/wording.ts';

// JSON.parse will not do: it rounds numbers, moves keys such as "2024" to the front and drops a repeated key.

type JsonNumber = Readonly<{ digits: string }>;
export type JsonObject = Readonly<{
  keys: string[];
  values: JsonValue[];
  /** In a record: how the file spells each of its arrays and objects, if that is standard JSON. */
  sources?: (string | undefined)[];
}>;
export type JsonValue = null | boolean | string | JsonNumber | JsonObject | JsonValue[];

export function isObject(value: JsonValue): value is JsonObject {
  return typeof value === 'object' && value !== null && 'values' in value && !Array.isArray(value);
}

export function jsonText(value: JsonValue): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(jsonText).join(',')}]`;
  if ('digits' in value) return value.digits;
  return `{${value.keys.map((key, index) => `${JSON.stringify(key)}:${jsonText(value.values[index] ?? null)}`).join(',')}}`;
}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?(?![\w.+-])/y;
/** Python writes NaN and Infinity into JSON. */
const WORD = /(?:true|false|null|NaN|-?Infinity)(?![\w.+-])/y;
/** Text is fetched this far ahead of a token, which no real number is longer than. */
const LOOKAHEAD = 2048;
const [TAB, LINE_FEED, RETURN, SPACE, QUOTE, COMMA, SLASH, COLON, BACKSLASH] = [9, 10, 13, 32, 34, 44, 47, 58, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT, END] = [91, 93, 123, 125, -1];

/** Reads JSON from a stream of text, a value at a time. It lets `//` comments and trailing commas pass. */
export class JsonParser implements Disposable {
  line = 1;
  readonly #chunks: Generator<string, void>;
  #text = '';
  #at = 0;
  #dropped = 0;
  #record: Readonly<{ offset: number; line: number }> | undefined;
  /** Cleared by anything that a stricter parser would refuse, or read otherwise. */
  #isStandard = true;

  constructor(chunks: Generator<string, void>) {
    this.#chunks = chunks;
  }

  /** How many characters have been read. */
  get offset(): number {
    return this.#dropped + this.#at;
  }

  /** The next character that matters; empty at the end. */
  peek(): string {
    return this.#next() === END ? '' : this.#text.charAt(this.#at);
  }

  /** Reads one whole value, within the limit on a record's length. */
  record(): JsonValue {
    this.#next();
    this.#record = { offset: this.offset, line: this.line };
    const value = this.#value(0);
    this.#checkLength();
    this.#record = undefined;
    return value;
  }

  /** Steps through the array that comes next. The caller reads an item at each step. */
  *items(): Generator<void, void> {
    for (let more = this.#enter(CLOSE_ARRAY); more; more = this.#continues(CLOSE_ARRAY)) yield;
  }

  /** Gives the keys of the object that comes next. The caller reads the value after each. */
  *keys(): Generator<string, void> {
    for (let more = this.#enter(CLOSE_OBJECT); more; more = this.#continues(CLOSE_OBJECT)) yield this.#key();
  }

  /** Passes over the value that comes next, however long it is. */
  skipValue(depth = 0): void {
    checkNesting(depth);
    const start = this.peek();
    if (start !== '[' && start !== '{') return void this.record();
    for (const _ of start === '[' ? this.items() : this.keys()) this.skipValue(depth + 1);
  }

  skip(character: string): boolean {
    return this.#accept(character.charCodeAt(0));
  }

  [Symbol.dispose](): void {
    this.#chunks.return();
  }

  /** The code of the next character that matters. */
  #next(): number {
    const code = this.#at + LOOKAHEAD < this.#text.length ? this.#text.charCodeAt(this.#at) : END;
    return code > SPACE && code !== SLASH ? code : this.#skipBlanks();
  }

  #skipBlanks(): number {
    for (let inComment = false; ; this.#at++) {
      while (this.#text.length - this.#at < LOOKAHEAD && this.#fetch());
      if (this.#at >= this.#text.length) return END;
      const code = this.#text.charCodeAt(this.#at);
      if (code === LINE_FEED || code === RETURN) {
        if (code === LINE_FEED || !this.#text.startsWith('\n', this.#at + 1)) this.line++;
        inComment = false;
      } else if (code === SLASH && this.#text.startsWith('//', this.#at)) [inComment, this.#isStandard] = [true, false];
      else if (code > SPACE && !inComment) return code;
      else if (code !== SPACE && code !== TAB) this.#isStandard = false;
    }
  }

  #accept(code: number): boolean {
    if (this.#next() !== code) return false;
    this.#at++;
    return true;
  }

  #value(depth: number): JsonValue {
    const first = this.#next();
    if (first === QUOTE) return this.#string();
    if (first !== OPEN_ARRAY && first !== OPEN_OBJECT) return this.#literal();
    checkNesting(depth);
    const values: JsonValue[] = [];
    if (first === OPEN_ARRAY) {
      for (let more = this.#enter(CLOSE_ARRAY); more; more = this.#continues(CLOSE_ARRAY))
        values.push(this.#value(depth + 1));
      return values;
    }
    const keys: string[] = [];
    let sources: JsonObject['sources'];
    for (let more = this.#enter(CLOSE_OBJECT); more; more = this.#continues(CLOSE_OBJECT)) {
      keys.push(this.#key());
      const start = this.#next();
      if (depth > 0 || (start !== OPEN_ARRAY && start !== OPEN_OBJECT)) values.push(this.#value(depth + 1));
      else (sources ??= [])[values.length] = this.#spelling(() => values.push(this.#value(1)));
    }
    return { keys, values, sources };
  }

  /** The text that `read` takes within a record, if it is standard. */
  #spelling(read: () => unknown): string | undefined {
    const from = this.offset;
    this.#isStandard = true;
    read();
    return this.#isStandard ? this.#text.slice(from - this.#dropped, this.#at) : undefined;
  }

  #enter(closer: number): boolean {
    this.#at++;
    return !this.#accept(closer);
  }

  #continues(closer: number): boolean {
    const comma = this.#accept(COMMA);
    if (this.#accept(closer)) {
      if (comma) this.#isStandard = false;
      return false;
    }
    if (!comma) throw this.#unexpected(`a comma or ${String.fromCharCode(closer)}`);
    return true;
  }

  #key(): string {
    if (this.#next() !== QUOTE) throw this.#unexpected('a key in double quotes');
    const key = this.#string();
    if (!this.#accept(COLON)) throw this.#unexpected('a colon');
    return key;
  }

  #literal(): JsonValue {
    const number = this.#match(NUMBER);
    if (number === '-0') this.#isStandard = false;
    if (number !== undefined) return { digits: number };
    const word = this.#match(WORD);
    if (word === undefined) throw this.#unexpected('a value');
    if (word === 'null') return null;
    if (word === 'true' || word === 'false') return word === 'true';
    this.#isStandard = false;
    return { digits: word };
  }

  #match(pattern: RegExp): string | undefined {
    const start = (pattern.lastIndex = this.#at);
    if (!pattern.test(this.#text) || pattern.lastIndex - start >= LOOKAHEAD) return undefined;
    return this.#text.slice(start, (this.#at = pattern.lastIndex));
  }

  #string(): string {
    const [text, start] = [this.#text, this.#at + 1];
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === BACKSLASH || code < SPACE) break;
      if (code !== QUOTE) continue;
      this.#at = at + 1;
      return text.slice(start, at);
    }
    return this.#unusualString();
  }

  /** One with escapes or control characters, or that runs on into the next chunk. */
  #unusualString(): string {
    let escaped = false;
    let length = 1;
    for (; ; length++) {
      while (this.#at + length >= this.#text.length) if (!this.#fetch()) throw this.#cutShort();
      const code = this.#text.charCodeAt(this.#at + length);
      if (code === QUOTE) break;
      if (code === LINE_FEED) throw this.#invalid('a string is not closed');
      if (code < SPACE) this.#isStandard = false;
      if (code === BACKSLASH) [escaped, length] = [true, length + 1];
    }
    const start = this.#at;
    this.#at += length + 1;
    if (!escaped) return this.#text.slice(start + 1, start + length);
    try {
      const string = JSON.parse(this.#text.slice(start, this.#at)) as string;
      if (/\p{Cs}/u.test(string)) this.#isStandard = false;
      return string;
    } catch {
      throw this.#invalid(`the string ${quoted(this.#text.slice(start + 1, start + length))} has a bad escape`);
    }
  }

  #fetch(): boolean {
    const { done, value } = this.#chunks.next();
    if (done) return false;
    this.#checkLength(this.#text.length - this.#at);
    const finished = (this.#record ?? this).offset - this.#dropped;
    this.#dropped += finished;
    // Joined with +, it would stay a rope, whose characters are slower to reach.
    this.#text = [this.#text.slice(finished), value].join('');
    this.#at -= finished;
    return true;
  }

  #checkLength(pending = 0): void {
    const { offset, line } = this.#record ?? this;
    if (this.offset + pending - offset > MAX_RECORD_LENGTH) throw recordTooLong(`line ${line}`);
  }

  #unexpected(expected: string): FileProblem {
    if (this.peek() === '') return this.#cutShort();
    const [found = ''] = this.#text.slice(this.#at, this.#at + 20).split(/[\r\n]/);
    return this.#invalid(`expected ${expected}, but found ${quoted(found)}`);
  }

  #invalid(cause: string): FileProblem {
    return new FileProblem(`line ${this.line} is not valid JSON: ${cause}${this.#recordStart()}`);
  }

  #cutShort(): FileProblem {
    return new FileProblem(
      `it is cut short: the JSON is unfinished at line ${this.line}${this.#recordStart()}`,
      COPY_AGAIN,
    );
  }

  /** A record that is not closed runs on, so that the fault shows only on a later line. */
  #recordStart(): string {
    const { line } = this.#record ?? this;
    return line === this.line ? '' : `, in the record that starts at line ${line}`;
  }
}
