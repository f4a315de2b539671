import type { CellReader } from '#main/ingest/grid/cell-table.ts';
import { COPY_AGAIN, EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkNesting, MAX_RECORD_LENGTH, recordTooLong } from '#main/ingest/problems/limits.ts';
import { listed, quoted } from '#main/ingest/problems/wording.ts';
import { openText, type TextFile } from '#main/ingest/source/text-file.ts';
import { fromObjects } from './json/json-cells.ts';
import type { JsonValue } from './json/json-parser.ts';
import type { JsonRecord } from './json/json-records.ts';
import { decodeXml, parserFor, type XmlVisitor } from './xml/xml-parser.ts';

const MAX_PATHS = 20_000;

/** The elements at one path, such as `orders.order`. */
type PathFacts = { count: number; depth: number; hasFields: boolean; repeats: boolean };
type Element = { path: string; fields: Map<string, JsonValue[]>; text: string };

/** Attributes and child elements become columns. Entities that the document defines stay as written, and nothing is fetched. */
export const readXml: CellReader = async (request, newCells, onProgress) => {
  const text = await openText(request);
  const paths = surveyPaths(text, request.preview);
  const places = [...paths].filter(([, facts]) => facts.hasFields || facts.repeats);
  const repeated = places
    .filter(([, { repeats }]) => repeats)
    .sort(([, a], [, b]) => Number(b.hasFields) - Number(a.hasFields) || a.depth - b.depth || b.count - a.count);
  const chosen = request.options.records;
  const path =
    chosen === undefined
      ? (repeated[0]?.[0] ?? onlyRecord(paths))
      : [...paths.keys()].find((one) => one === chosen || one.endsWith(`.${chosen}`));
  const recordPaths = [...new Set([...(path === undefined ? [] : [path]), ...repeated.map(([one]) => one)])].slice(
    0,
    50,
  );
  if (path === undefined && chosen === undefined) throw new EmptyFile('it holds no records');
  if (path === undefined)
    throw new FileProblem(`it has no element ${quoted(chosen ?? '')}`, `Try ${listed(recordPaths.map(quoted))}.`);

  const table = fromObjects(() => recordsAt(text.chunks(onProgress), path, paths), newCells, request);
  const others = chosen === undefined ? recordPaths.filter((one) => !`${one}.`.startsWith(`${path}.`)).map(quoted) : [];
  const note = `Read each ${quoted(path)} as a record${others.length > 0 ? `, and not ${listed(others)}` : ''} (--records).`;
  return {
    ...table,
    source: { ...table.source, lines: undefined },
    // XML has no numbers of its own, so its text is typed as a text file's is.
    columns: table.columns?.map(({ nestedType }) => ({ nestedType, typedMarks: true })),
    settings: { format: 'xml', encoding: text.encoding, records: path, recordPaths },
    encodings: text.encodings(),
    notes: [...(chosen === undefined ? [note] : []), ...text.notes()],
  };
};

/** Where nothing repeats, the record lies beneath any elements that only wrap it. */
function onlyRecord(paths: ReadonlyMap<string, PathFacts>): string | undefined {
  const all = [...paths];
  const isAlone = (depth: number): boolean => all.filter(([, facts]) => facts.depth === depth).length === 1;
  return all.findLast(
    ([, { depth, hasFields }]) => hasFields && all.every(([, facts]) => facts.depth > depth || isAlone(facts.depth)),
  )?.[0];
}

/** Parses the text, and pauses after each chunk. */
function* parse(chunks: Iterable<string>, visitor: XmlVisitor): Generator<void, void> {
  const parser = parserFor(visitor);
  let sinceTag = 0;
  try {
    for (const chunk of chunks) {
      sinceTag = chunk.includes('<') ? 0 : sinceTag + chunk.length;
      if (sinceTag > MAX_RECORD_LENGTH) throw recordTooLong('one of its elements');
      parser.write(chunk);
      yield;
    }
    parser.end();
  } catch (error) {
    throw error instanceof FileProblem
      ? error
      : new FileProblem('it is cut short, or is not well-formed XML', COPY_AGAIN);
  }
  yield;
}

function ownAttributes(attributes: Readonly<Record<string, string | undefined>>): [string, string][] {
  return Object.entries(attributes).flatMap(([name, value = '']) =>
    /^(?:xmlns|xsi)(?::|$)/.test(name)
      ? []
      : [[name.slice(name.indexOf(':') + 1), decodeXml(value)] as [string, string]],
  );
}

function surveyPaths(text: TextFile, isPreview: boolean): Map<string, PathFacts> {
  const paths = new Map<string, PathFacts>();
  const open: { path: string; facts: PathFacts; children: Set<string> }[] = [];
  const visitor: XmlVisitor = {
    open(name, attributes) {
      checkNesting(open.length);
      const parent = open.at(-1);
      const path = parent ? `${parent.path}.${name}` : name;
      const facts = paths.get(path) ?? { count: 0, depth: open.length, hasFields: false, repeats: false };
      if (paths.set(path, facts).size > MAX_PATHS)
        throw new FileProblem('it has too many kinds of element to be a table');
      facts.count++;
      facts.hasFields ||= ownAttributes(attributes()).length > 0;
      facts.repeats ||= parent?.children.has(name) ?? false;
      if (parent) parent.facts.hasFields = true;
      parent?.children.add(name);
      open.push({ path, facts, children: new Set() });
    },
    close: () => void open.pop(),
  };
  let chunks = 0;
  for (const _ of parse(text.chunks(), visitor)) if (isPreview && ++chunks > 16) return paths;
  if (open.length > 0) throw new FileProblem('it is cut short: an element is never closed', COPY_AGAIN);
  return paths;
}

function* recordsAt(
  chunks: Iterable<string>,
  wanted: string,
  paths: ReadonlyMap<string, PathFacts>,
): Generator<JsonRecord, void> {
  const open: Element[] = [];
  const found: JsonRecord[] = [];
  let [recordDepth, line, length] = [Infinity, 0, 0];
  const valueOf = ({ path, fields, text }: Element): JsonValue => {
    if (!paths.get(path)?.hasFields) return text.trim() === '' ? null : text;
    if (text.trim() !== '') fields.set(fields.has('value') ? 'text' : 'value', [text.trim()]);
    const values = Array.from(fields, ([name, all]) =>
      all.length > 1 || paths.get(`${path}.${name}`)?.repeats ? all : (all[0] ?? null),
    );
    return { keys: [...fields.keys()], values };
  };
  const grow = (more: number): void => {
    if ((length += more) > MAX_RECORD_LENGTH) throw recordTooLong(`record ${line + 1}`);
  };
  const visitor: XmlVisitor = {
    open(name, attributes) {
      const path = open.length > 0 ? `${open.at(-1)?.path}.${name}` : name;
      if (path === wanted) [recordDepth, length] = [open.length, 0];
      const own = open.length >= recordDepth ? ownAttributes(attributes()) : [];
      if (open.length >= recordDepth) grow(own.reduce((sum, [, value]) => sum + value.length, name.length));
      open.push({ path, fields: new Map(own.map(([key, value]) => [key, [value]])), text: '' });
    },
    text(text) {
      const element = open.at(-1);
      if (element === undefined || open.length <= recordDepth) return;
      element.text += text;
      grow(text.length);
    },
    close(name) {
      const element = open.pop();
      if (element === undefined || open.length < recordDepth) return;
      if (open.length === recordDepth) {
        found.push({ line: ++line, value: valueOf(element) });
        recordDepth = Infinity;
        return;
      }
      const fields = open.at(-1)?.fields;
      if (!fields?.get(name)?.push(valueOf(element))) fields?.set(name, [valueOf(element)]);
    },
  };
  for (const _ of parse(chunks, visitor)) yield* found.splice(0);
}
