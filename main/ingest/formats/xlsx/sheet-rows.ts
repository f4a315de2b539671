import { unescapeText } from '#main/ingest/formats/sheets/cell-text.ts';
import { columnIndex, rangeOf } from '#main/ingest/formats/sheets/references.ts';
import type { SheetGrid } from '#main/ingest/formats/sheets/sheet-grid.ts';
import { decodeXml, type Attributes } from '#main/ingest/formats/xml/xml-parser.ts';
import type { Archive } from './archive.ts';
import { isTrue, TextGatherer, type Sheet, type Workbook } from './workbook.ts';

const EXCEL_COLUMNS = 16_384;
const ATTRIBUTES = '(?: (?!r=|hidden="[1t])[\\w:]+="[^"<>]*")*';
const ROW_START = new RegExp(`\\s*<row r="(\\d+)"${ATTRIBUTES}>`, 'y');
const FORMULA = `<f${ATTRIBUTES}(?: ?/>|>[^<]*</f>)`;
const VALUE = '<v>[^<]*</v>|<is><t(?: xml:space="preserve")?>[^<]*</t></is>|<v ?/>';
const CELL = new RegExp(
  `<c r="[A-Z]+\\d+"(?: s="\\d+")?(?: t="\\w+")?(?: s="\\d+")?(?: ?/>|>(?:${FORMULA})?(?:${VALUE})?</c>)`,
  'y',
);
const ROW_END = '</row>';
const [QUOTE, SLASH, ZERO, EQUALS, CLOSE, UPPER_A, LOWER_F, LOWER_S] = [34, 47, 48, 61, 62, 65, 102, 115];

/** Gives the cells of a sheet to the grid, until that has enough. */
export function scanSheet(
  archive: Archive,
  { strings, styles }: Workbook,
  { part }: Sheet,
  grid: SheetGrid,
  onProgress?: (fraction: number) => void,
): Promise<void> {
  const addCell = (column: number, type: string | undefined, style: number, text: string, formula?: string): void => {
    if (type === undefined || type === 'n') return grid.number(column, text, styles[style] ?? 'number', formula);
    if (text === '') return;
    if (formula !== undefined) grid.sawResult();
    const value = type === 's' ? strings[Number(text)] : type === 'b' ? String(isTrue(text)) : text;
    if (value === undefined) throw new Error(`No shared string ${text}.`);
    grid.text(column, value);
  };

  /** For a cell that `CELL` matches. Taking it apart by hand spares an array and several strings for each. */
  const readPlainCell = (xml: string, start: number, end: number, isEscaped: boolean): void => {
    let at = start + '<c r="'.length;
    let column = 0;
    for (let code; (code = xml.charCodeAt(at)) >= UPPER_A; at++) column = column * 26 + code - UPPER_A + 1;
    let style = 0;
    let type: string | undefined;
    for (let code; (code = xml.charCodeAt(at)) !== CLOSE; at++) {
      if (code !== EQUALS) continue;
      const isStyle = xml.charCodeAt(at - 1) === LOWER_S;
      const from = (at += 2);
      for (; (code = xml.charCodeAt(at)) !== QUOTE; at++) if (isStyle) style = style * 10 + code - ZERO;
      if (!isStyle) type = at - from === 'inlineStr'.length ? 'inlineStr' : xml.slice(from, at);
    }
    if (++at === end) return;
    let formula: string | undefined;
    if (xml.charCodeAt(at + 1) === LOWER_F) {
      at = xml.indexOf('>', at) + 1;
      const isShared = xml.charCodeAt(at - 2) === SLASH;
      formula = isShared ? '' : xml.slice(at, xml.indexOf('<', at));
      if (!isShared) at += formula.length + '</f>'.length;
    }
    const isInline = xml.charCodeAt(end - 's></c>'.length) === LOWER_S;
    const to = end - (isInline ? '</t></is></c>' : '</v></c>').length;
    const from = isInline ? xml.indexOf('>', at + '<is>'.length) + 1 : at + '<v>'.length;
    const text = from < to ? xml.slice(from, to) : '';
    addCell(column - 1, type, style, isEscaped ? unescapeText(decodeXml(text)) : text, formula);
  };

  /** Reads a row that is written as spreadsheet programs write nearly all. Otherwise the parser starts it again. */
  const readPlainRow = (xml: string, from: number, isEscaped: boolean): number | undefined => {
    ROW_START.lastIndex = from;
    const number = ROW_START.exec(xml)?.[1];
    if (number === undefined) return undefined;
    grid.startRow(Number(number));
    let at = (CELL.lastIndex = ROW_START.lastIndex);
    while (CELL.test(xml)) readPlainCell(xml, at, (at = CELL.lastIndex), isEscaped);
    if (!xml.startsWith(ROW_END, at)) return undefined;
    grid.endRow();
    return at + ROW_END.length;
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
      addCell(column, cell.t, Number(cell.s ?? 0), gatherer.take(), formula);
    },
    shortcut: { end: ROW_END, read: readPlainRow },
    advance(fraction) {
      onProgress?.(fraction);
      return grid.hasEnough;
    },
  });
}
