import { decodeXml, type Archive, type Attributes, type XmlVisitor } from './archive.ts';
import { unescapeText } from './cell-text.ts';
import { TextGatherer } from './workbook.ts';

/** A cell as the sheet has it: its attributes, and its value or inline text. */
export type StoredCell = Readonly<{
  reference: string | undefined;
  style: string | undefined;
  type: string | undefined;
  hasFormula: boolean;
  text: string;
}>;

export type OnRow = (number: string | undefined, cells: readonly StoredCell[]) => void;

const EXCEL_COLUMNS = 16_384;
const ATTRIBUTES = '(?: (?!r=)[\\w:]+="[^"<>]*")*';
const ROW_START = new RegExp(`^\\s*<row r="(\\d+)"${ATTRIBUTES}>`);
const FORMULA = `<f${ATTRIBUTES}(?: ?/>|>[^<]*</f>)`;
const VALUE = '<v>([^<]*)</v>|<is><t(?: xml:space="preserve")?>([^<]*)</t></is>|<v ?/>';
const CELL = new RegExp(
  `<c r="([A-Z]+)\\d+"(?: s="(\\d+)")?(?: t="(\\w+)")?(?: s="(\\d+)")?(?: ?/>|>(${FORMULA})?(?:${VALUE})?</c>)`,
  'y',
);
const ROW_END = '</row>';

export function visitRows(archive: Archive, part: string, onRow: OnRow, advance: XmlVisitor['advance']): Promise<void> {
  const gatherer = new TextGatherer();
  let [row, cell]: [Attributes, Attributes] = [{}, {}];
  let cells: StoredCell[] = [];
  let hasFormula = false;
  return archive.visit(part, {
    open(name, attributes) {
      gatherer.open(name);
      if (name === 'c') [cell, hasFormula] = [attributes(), false];
      else if (name === 'row') [row, cells] = [attributes(), []];
      else if (name === 'f') hasFormula = true;
    },
    text: (text) => gatherer.add(text),
    close(name) {
      gatherer.close(name);
      if (name === 'row') onRow(row.r, cells);
      if (name !== 'c') return;
      if (cells.length === EXCEL_COLUMNS) throw new Error('A row has more cells than a sheet has columns.');
      cells.push({ reference: cell.r, style: cell.s, type: cell.t, hasFormula, text: gatherer.take() });
    },
    shortcut: { end: ROW_END, read: (xml) => readPlainRow(xml, onRow) },
    advance,
  });
}

/** Reads a row that is written as spreadsheet programs write nearly all, or else nothing. */
function readPlainRow(xml: string, onRow: OnRow): boolean {
  const start = ROW_START.exec(xml);
  if (start === null) return false;
  const cells: StoredCell[] = [];
  for (CELL.lastIndex = start[0].length; CELL.lastIndex < xml.length - ROW_END.length;) {
    const found = CELL.exec(xml);
    if (found === null) return false;
    cells.push({
      reference: found[1],
      style: found[2] ?? found[4],
      type: found[3],
      hasFormula: found[5] !== undefined,
      text: unescapeText(decodeXml(found[6] ?? found[7] ?? '')),
    });
  }
  onRow(start[1], cells);
  return true;
}
