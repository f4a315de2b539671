import { PREVIEW_LENGTH } from '#main/ingest/problems/limits.ts';
import { JsonParser, type JsonValue } from './json-parser.ts';

export type JsonRecord = Readonly<{ line: number; value: JsonValue }>;

/** Where a file keeps its records. */
export type JsonLayout =
  | Readonly<{ kind: 'values' | 'array' }>
  /** One object, as an API returns it, with the records under one of its keys. */
  | Readonly<{ kind: 'envelope'; key: string; otherKeys: readonly string[] }>;

type Chunks = () => Generator<string, void>;

/** `lines` says that the file's name promises a value a line. */
export function findRecords(chunks: Chunks, lines: boolean, preview: boolean): JsonLayout {
  using parser = new JsonParser(chunks());
  const first = parser.peek();
  if (first === '[') {
    if (!lines) return { kind: 'array' };
    // A line may be an array too, but then hardly one of objects.
    parser.skip('[');
    return { kind: parser.peek() === '{' ? 'array' : 'values' };
  }
  if (first !== '{' || lines) return { kind: 'values' };

  const keys: string[] = [];
  const lists: string[] = [];
  const envelope = (key: string): JsonLayout => ({
    kind: 'envelope',
    key,
    otherKeys: keys.filter((other) => other !== key),
  });
  for (const key of parser.keys()) {
    keys.push(key);
    if (parser.peek() !== '[') {
      parser.record();
      continue;
    }
    let objects: boolean | undefined;
    for (const _ of parser.items()) {
      objects = (objects ?? true) && parser.peek() === '{';
      parser.record();
      if (preview && objects && parser.offset > PREVIEW_LENGTH) return envelope(key);
    }
    if (objects) lists.push(key);
  }
  const [key] = lists;
  const isEnvelope =
    key !== undefined && lists.length === 1 && new Set(keys).size === keys.length && parser.peek() === '';
  return isEnvelope ? envelope(key) : { kind: 'values' };
}

export function* readJsonRecords(chunks: Generator<string, void>, layout: JsonLayout): Generator<JsonRecord, void> {
  using parser = new JsonParser(chunks);
  const next = (): JsonRecord => {
    parser.peek();
    return { line: parser.line, value: parser.record() };
  };
  if (layout.kind === 'envelope') {
    parser.peek();
    for (const key of parser.keys()) {
      if (parser.peek() !== '[') parser.record();
      else if (key === layout.key) for (const _ of parser.items()) yield next();
      else for (const _ of parser.items()) parser.record();
    }
    return;
  }
  while (parser.peek() !== '') {
    if (layout.kind === 'array' && parser.peek() === '[') for (const _ of parser.items()) yield next();
    else yield next();
    parser.skip(',');
  }
}
