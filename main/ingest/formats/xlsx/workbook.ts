import { posix } from 'node:path';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkSize, MAX_SHARED_STRINGS_BYTES } from '#main/ingest/problems/limits.ts';
import { rangeOf, type Range } from '#main/ingest/formats/sheets/references.ts';
import { decodeXml } from '#main/ingest/formats/xml/xml-parser.ts';
import type { Archive } from './archive.ts';
import { numberStyle, unescapeText, type NumberStyle } from '#main/ingest/formats/sheets/cell-text.ts';

const PLAIN_STRING = /\s*<si><t(?: xml:space="preserve")?>([^<]*)<\/t><\/si>/y;

export type Sheet = Readonly<{ name: string; part: string; hidden: boolean }>;

/** What all the sheets of a workbook share. */
export type Workbook = Readonly<{
  sheets: readonly Sheet[];
  from1904: boolean;
  isUncalculated: boolean;
  strings: readonly string[];
  styles: readonly NumberStyle[];
}>;

type Relation = Readonly<{ id: string; kind: string; part: string }>;

export async function readWorkbook(archive: Archive): Promise<Workbook> {
  const main =
    (await relationsOf(archive, '')).find(({ kind }) => kind === 'officeDocument')?.part ?? 'xl/workbook.xml';
  if (!archive.has(main) || !/workbook[^/]*\.xml$/i.test(main)) {
    throw new FileProblem(
      'it is a zip archive that holds no Excel workbook',
      'Give it the extension of what it is: .zip, .xlsb or .ods.',
    );
  }
  const relations = await relationsOf(archive, main);
  const sheets: Sheet[] = [];
  let [from1904, isUncalculated] = [false, false];
  await archive.visit(main, {
    open(name, attributes) {
      if (name === 'workbookPr') from1904 ||= isTrue(attributes().date1904);
      if (name === 'calcPr') isUncalculated = isTrue(attributes().fullCalcOnLoad);
      if (name !== 'sheet') return;
      const { name: title = '', state = 'visible', ...rest } = attributes();
      const id = Object.entries(rest).find(([key]) => key.endsWith(':id'))?.[1];
      const part = relations.find((relation) => relation.id === id && relation.kind === 'worksheet')?.part;
      if (part) sheets.push({ name: unescapeText(decodeXml(title)), part, hidden: state !== 'visible' });
    },
  });
  const partOf = (wanted: string): string | undefined =>
    relations.find(({ kind, part }) => kind === wanted && archive.has(part))?.part;
  const [stringsPart, stylesPart] = [partOf('sharedStrings'), partOf('styles')];
  return {
    sheets,
    from1904,
    isUncalculated,
    strings: stringsPart ? await readStrings(archive, stringsPart) : [],
    styles: stylesPart ? await readStyles(archive, stylesPart) : [],
  };
}

export function isTrue(attribute: string | undefined): boolean {
  return attribute === '1' || attribute === 'true';
}

type NamedTable = Readonly<{ name: string; sheet: string; range: Range; hasTotals: boolean }>;

/** The ranges of a sheet that are formatted as tables. */
export async function tablesOf(archive: Archive, sheet: Sheet): Promise<NamedTable[]> {
  const tables: NamedTable[] = [];
  for (const { kind, part } of await relationsOf(archive, sheet.part)) {
    if (kind !== 'table' || !archive.has(part)) continue;
    await archive.visit(part, {
      open(element, attributes) {
        if (element !== 'table') return;
        const { displayName = '', ref = '', totalsRowCount } = attributes();
        tables.push({
          name: decodeXml(displayName),
          sheet: sheet.name,
          range: rangeOf(ref),
          hasTotals: Number(totalsRowCount) > 0,
        });
      },
    });
  }
  return tables;
}

async function relationsOf(archive: Archive, owner: string): Promise<Relation[]> {
  const folder = posix.dirname(owner);
  const listing = posix.join(folder, '_rels', `${posix.basename(owner)}.rels`);
  const relations: Relation[] = [];
  if (!archive.has(listing)) return relations;
  await archive.visit(listing, {
    open(name, attributes) {
      if (name !== 'Relationship') return;
      const { Id: id = '', Type: type = '', Target: target = '' } = attributes();
      const part = target.startsWith('/') ? target.slice(1) : posix.join(folder, target);
      relations.push({ id, kind: posix.basename(type), part: decodeXml(part) });
    },
  });
  return relations;
}

/** Gathers the text of a cell or a shared string: its value or its runs, without formulas and phonetic guides. */
export class TextGatherer {
  #text = '';
  #inText = false;
  #inGuide = false;

  open(name: string): void {
    if (name === 'rPh') this.#inGuide = true;
    this.#inText = (name === 't' || name === 'v') && !this.#inGuide;
  }

  close(name: string): void {
    if (name === 'rPh') this.#inGuide = false;
    this.#inText = false;
  }

  add(text: string): void {
    if (this.#inText) this.#text += text;
  }

  take(): string {
    const text = unescapeText(this.#text);
    this.#text = '';
    return text;
  }
}

async function readStrings(archive: Archive, part: string): Promise<string[]> {
  checkSize(
    archive.unpackedBytes(part),
    MAX_SHARED_STRINGS_BYTES,
    'the unpacked text of a workbook',
    'Save its sheets as CSV.',
  );
  const strings: string[] = [];
  const gatherer = new TextGatherer();
  await archive.visit(part, {
    open: (name) => gatherer.open(name),
    text: (text) => gatherer.add(text),
    close: (name) => (name === 'si' ? void strings.push(gatherer.take()) : gatherer.close(name)),
    shortcut: {
      end: '</si>',
      read(xml, from) {
        PLAIN_STRING.lastIndex = from;
        const text = PLAIN_STRING.exec(xml)?.[1];
        if (text === undefined) return undefined;
        strings.push(unescapeText(decodeXml(text)));
        return PLAIN_STRING.lastIndex;
      },
    },
  });
  return strings;
}

async function readStyles(archive: Archive, part: string): Promise<NumberStyle[]> {
  const codes = new Map<number, string>();
  const formatIds: number[] = [];
  let section = '';
  await archive.visit(part, {
    open(name, attributes) {
      if (name === 'numFmts' || name === 'cellXfs') section = name;
      if (section === 'numFmts' && name === 'numFmt') {
        codes.set(Number(attributes().numFmtId), decodeXml(attributes().formatCode ?? ''));
      }
      if (section === 'cellXfs' && name === 'xf') formatIds.push(Number(attributes().numFmtId ?? 0));
    },
    close(name) {
      if (name === section) section = '';
    },
  });
  return formatIds.map((id) => numberStyle(id, codes.get(id)));
}
