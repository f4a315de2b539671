import type { CellReader } from '#main/ingest/grid/cell-table.ts';
import { FileProblem } from '#main/ingest/problems/file-problem.ts';
import { MAX_COLUMNS, MAX_RECORD_LENGTH, MAX_REPEATED_CELLS, recordTooLong } from '#main/ingest/problems/limits.ts';
import { number } from '#main/ingest/problems/wording.ts';
import type { NumberStyle } from './sheets/cell-text.ts';
import { readOneSheet } from './sheets/choose-sheet.ts';
import { readSheet, type SheetGrid } from './sheets/sheet-grid.ts';
import { Archive } from './xlsx/archive.ts';
import { decodeXml, type Attributes, type XmlVisitor } from './xml/xml-parser.ts';

const [CONTENT, STYLES] = ['content.xml', 'styles.xml'];
/** Comments and drawings, which may hold text and tables of their own. */
const ASIDES = new Set(['annotation', 'frame', 'shapes', 'custom-shape', 'tracked-changes', 'dde-links']);
const DURATION = /^(-?)P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?$/;

type OdsCell = { column: number; repeats: number; attributes: Attributes; text: string };
/** By name, for those that show a number as a date or a duration. */
type Styles = Map<string | undefined, NumberStyle | undefined>;

/** Read as a stream. SheetJS holds the whole file, and passes over a cell that has a value but no text. */
export const readOds: CellReader = async (request, newCells, onProgress) => {
  using archive = await Archive.open(request);
  const hiddenStyles = new Set<string | undefined>();
  const sheets: Readonly<{ name: string; index: number; hidden: boolean }>[] = [];
  const formats: Styles = new Map();
  const cellStyles: Styles = new Map();
  let style: string | undefined;
  const survey = withoutAsides({
    open(name, attributes) {
      if (name === 'date-style') formats.set(attributes()['style:name'] ?? '', 'date');
      if (name === 'time-style' && attributes()['number:truncate-on-overflow'] === 'false')
        formats.set(attributes()['style:name'] ?? '', 'duration');
      if (name === 'style') style = attributes()['style:name'];
      if (name === 'style') cellStyles.set(style ?? '', formats.get(attributes()['style:data-style-name']));
      if (name === 'table-properties' && attributes()['table:display'] === 'false') hiddenStyles.add(style);
      if (name !== 'table') return;
      const { 'table:name': title = '', 'table:style-name': own = '' } = attributes();
      sheets.push({ name: decodeXml(title), index: sheets.length, hidden: hiddenStyles.has(own) });
    },
  });
  if (archive.has(STYLES)) await archive.visit(STYLES, survey);
  await archive.visit(CONTENT, survey);
  return await readOneSheet(sheets, request.options.table ?? request.options.sheet, 'sheet', ({ index }) =>
    readSheet(request, newCells, { format: 'ods' }, (grid) =>
      archive.visit(CONTENT, withoutAsides(sheetVisitor(index, cellStyles, grid, onProgress))),
    ),
  );
};

function withoutAsides({ open, close, text, advance }: XmlVisitor): XmlVisitor {
  let depth = 0;
  return {
    open(name, attributes) {
      if (depth > 0 || ASIDES.has(name)) depth++;
      else open(name, attributes);
    },
    close(name) {
      if (depth > 0) depth--;
      else close?.(name);
    },
    text: (some) => (depth > 0 ? undefined : text?.(some)),
    advance,
  };
}

function countIn(attributes: Attributes, name: string): number {
  return Math.max(1, Math.floor(Number(attributes[name] ?? 1)) || 1);
}

function sheetVisitor(
  wanted: number,
  styles: Styles,
  grid: SheetGrid,
  onProgress?: (fraction: number) => void,
): XmlVisitor {
  let [sheet, line, column, repeated, paragraphs] = [-1, 1, 0, 0, 0];
  let row: Attributes = {};
  let cells: OdsCell[] = [];
  let cell: OdsCell | undefined;
  let inParagraph = false;
  const columnStyles: (string | undefined)[] = [];
  const append = (text: string): void => {
    if (cell && (cell.text += text).length > MAX_RECORD_LENGTH) throw recordTooLong(`row ${line}`);
  };
  const endRow = (): void => {
    const repeats = countIn(row, 'table:number-rows-repeated');
    repeated += repeats * cells.reduce((sum, one) => sum + one.repeats, 0) - cells.length;
    if (repeated > MAX_REPEATED_CELLS)
      throw new FileProblem(`it repeats cells more than ${number(MAX_REPEATED_CELLS)} times, which is the limit`);
    for (let copy = 0; copy < repeats && cells.length > 0; copy++) {
      grid.startRow(line + copy, (row['table:visibility'] ?? 'visible') !== 'visible');
      for (const one of cells)
        for (let at = 0; at < one.repeats; at++)
          addCell(
            grid,
            one.column + at,
            one,
            styles.get(one.attributes['table:style-name'] ?? columnStyles[one.column + at]),
          );
      grid.endRow();
    }
    line += repeats;
  };
  return {
    open(name, attributes) {
      if (name === 'table') sheet++;
      if (sheet !== wanted) return;
      if (name === 'table-row') [row, cells, column] = [attributes(), [], 0];
      else if (name === 'table-cell' || name === 'covered-table-cell' || name === 'table-column') {
        const own = attributes();
        const [repeats, rows] = [
          countIn(own, 'table:number-columns-repeated'),
          countIn(own, 'table:number-rows-spanned'),
        ];
        if (name === 'table-cell') [cell, paragraphs] = [{ column, repeats, attributes: own, text: '' }, 0];
        for (let at = column; name === 'table-column' && at < Math.min(column + repeats, MAX_COLUMNS); at++)
          columnStyles[at] = own['table:default-cell-style-name'];
        if (own['table:visibility'] === 'collapse') grid.hideColumns(column, column + repeats - 1);
        if (rows > 1) grid.merge({ top: line, bottom: line + rows - 1, left: column, right: column });
        column += repeats;
      } else if (name === 'p') {
        if (paragraphs++ > 0) append('\n');
        inParagraph = true;
      } else if (name === 's') append(' '.repeat(Math.min(countIn(attributes(), 'text:c'), MAX_RECORD_LENGTH + 1)));
      else if (name === 'tab' || name === 'line-break') append(name === 'tab' ? '\t' : '\n');
    },
    text: (text) => (inParagraph ? append(text) : undefined),
    close(name) {
      if (sheet !== wanted) return;
      if (name === 'p') inParagraph = false;
      if (name === 'table-row') endRow();
      if (name !== 'table-cell' || cell === undefined) return;
      if (cell.text !== '' || cell.attributes['office:value-type'] !== undefined) cells.push(cell);
      cell = undefined;
    },
    advance(fraction) {
      onProgress?.(fraction);
      return grid.hasEnough;
    },
  };
}

function addCell(grid: SheetGrid, column: number, { attributes, text }: OdsCell, style?: NumberStyle): void {
  const type = attributes['calcext:value-type'] === 'error' ? 'string' : attributes['office:value-type'];
  const value = attributes['office:value'];
  // References are written as [.B2:.B9].
  const formula = attributes['table:formula']?.replace(/\[\.|\]|(?<=:)\./g, '');
  const [, sign, ...parts] = (type === 'time' && DURATION.exec(attributes['office:time-value'] ?? '')) || [];
  if (sign !== undefined) {
    const [days = 0, hours = 0, minutes = 0, seconds = 0] = parts.map((part) => Number(part ?? 0));
    const serial = days + (hours + (minutes + seconds / 60) / 60) / 24;
    grid.number(column, `${sign}${serial}`, sign === '' && style !== 'duration' ? 'time' : 'duration', formula);
  } else if (type === 'date') grid.text(column, (attributes['office:date-value'] ?? text).replace('T', ' '));
  else if (type === 'boolean') grid.text(column, attributes['office:boolean-value'] ?? text);
  else if (type === 'string' || value === undefined)
    grid.text(column, text || decodeXml(attributes['office:string-value'] ?? ''));
  // A format of zeros and dashes shows in the text.
  else if (/^0\d|\d-\d/.test(text) && text.replace(/[-() ]/g, '').replace(/^0+/, '') === value) grid.text(column, text);
  else grid.number(column, value, style ?? 'number', formula);
}
