import { unescapeText } from '#main/ingest/formats/sheets/cell-text.ts';
import { columnIndex, rangeOf } from '#main/ingest/formats/sheets/references.ts';
import type { SheetGrid } from '#main/ingest/formats/sheets/sheet-grid.ts';
import { decodeXml, type Attributes } from '#main/ingest/formats/xml/xml-parser.ts';
import type { Archive } from './archive.ts';
import { isTrue, TextGatherer, type Sheet, type Workbook } from './workbook.ts';

const EXCEL_COLUMNS = 16_384;
const ATTRIBUTES = '(?: (?!r=|hidden="[1t])[\\w:]+="[^"<>]*")*';
const ROW_START = new RegExp(`^\\s*<row r="(\\d+)"${ATTRIBUTES}>`);
const FORMULA = `<f${ATTRIBUTES}(?: ?/>|>([^<]*)</f>)`;
const VALUE = '<v>([^<]*)</v>|<is><t(?: xml:space="preserve")?>([^<]*)</t></is>|<v ?/>';
const CELL = new RegExp(
  `<c r="([A-Z]+)\\d+"(?: s="(\\d+)")?(?: t="(\\w+)")?(?: s="(\\d+)")?(?: ?/>|>(${FORMULA})?(?:${VALUE})?</c>)`,
  'y',
);
const ROW_END = '</row>';

/** Gives the cells of a sheet to the grid, until that has enough. */
export function scanSheet(
  archive: Archive,
  { strings, styles }: Workbook,
  { part }: Sheet,
  grid: SheetGrid,
  onProgress?: (fraction: number) => void,
): Promise<void> {
  const addCell = (
    column: number,
    type: string | undefined,
    style: string | undefined,
    text: string,
    formula?: string,
  ): void => {
    if (type === undefined || type === 'n')
      return grid.number(column, text, styles[Number(style ?? 0)] ?? 'number', formula);
    if (text === '') return;
    if (formula !== undefined) grid.sawResult();
    const value = type === 's' ? strings[Number(text)] : type === 'b' ? String(isTrue(text)) : text;
    if (value === undefined) throw new Error(`No shared string ${text}.`);
    grid.text(column, value);
  };

  /** Reads a row that is written as spreadsheet programs write nearly all, or else nothing. */
  const readPlainRow = (xml: string): boolean => {
    const start = ROW_START.exec(xml);
    if (start === null) return false;
    const cells: RegExpExecArray[] = [];
    for (CELL.lastIndex = start[0].length; CELL.lastIndex < xml.length - ROW_END.length;) {
      const found = CELL.exec(xml);
      if (found === null) return false;
      cells.push(found);
    }
    grid.startRow(Number(start[1]));
    const isEscaped = xml.includes('&') || xml.includes('_x') || xml.includes('\r');
    for (const found of cells) {
      const text = found[7] ?? found[8] ?? '';
      const formula = found[5] && (found[6] ?? '');
      addCell(
        columnIndex(found[1] ?? ''),
        found[3],
        found[2] ?? found[4],
        isEscaped ? unescapeText(decodeXml(text)) : text,
        formula,
      );
    }
    grid.endRow();
    return true;
  };

  const gatherer = new TextGatherer();
  let cell: Attributes = {};
  let formula: string | undefined;
  let [column, inFormula] = [-1, false];
  return archive.visit(part, {
    open(name, attributes) {
      gatherer.open(name);
      inFormula = name === 'f';
      if (inFormula) formula = '';
      else if (name === 'c') [cell, formula] = [attributes(), undefined];
      else if (name === 'mergeCell') grid.merge(rangeOf(attributes().ref ?? ''));
      else if (name === 'col' && isTrue(attributes().hidden) && Number(attributes().max) < EXCEL_COLUMNS)
        grid.hideColumns(Number(attributes().min) - 1, Number(attributes().max) - 1);
      else if (name === 'row') {
        const { r: number, hidden } = attributes();
        grid.startRow(number === undefined ? undefined : Number(number), isTrue(hidden));
        column = -1;
      }
    },
    text: (text) => (inFormula ? void (formula = text) : gatherer.add(text)),
    close(name) {
      gatherer.close(name);
      inFormula = false;
      if (name === 'row') grid.endRow();
      if (name !== 'c') return;
      column = cell.r === undefined ? column + 1 : columnIndex(cell.r);
      if (column >= EXCEL_COLUMNS) throw new Error('A row has more cells than a sheet has columns.');
      addCell(column, cell.t, cell.s, gatherer.take(), formula);
    },
    shortcut: { end: ROW_END, read: readPlainRow },
    advance(fraction) {
      onProgress?.(fraction);
      return grid.hasEnough;
    },
  });
}
