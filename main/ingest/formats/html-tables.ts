import { Parser } from 'htmlparser2';
import type { CellReader } from '#main/ingest/grid/cell-table.ts';
import { COPY_AGAIN, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { MAX_COLUMNS, MAX_RECORD_LENGTH, recordTooLong } from '#main/ingest/problems/limits.ts';
import { openText, type TextFile } from '#main/ingest/source/text-file.ts';
import { readOneSheet } from './sheets/choose-sheet.ts';
import { readSheet, type SheetGrid } from './sheets/sheet-grid.ts';

const LINE_BREAKS = new Set(['br', 'p', 'div', 'li']);
const UNSHOWN = new Set(['script', 'style', 'template']);
const MAX_DEPTH = 1000;

/** The tables of a web page are its sheets, named by their number. No script is run and nothing is fetched. */
export const readHtml: CellReader = async (request, newCells, onProgress) => {
  const text = await openText(request);
  const rowCounts = countRows(text, request.preview);
  if (rowCounts.length === 0) throw new FileProblem('it is a web page with no table', 'A download may have failed.');
  // Pages use small tables for their menus and headings.
  const most = Math.max(...rowCounts.slice(0, 10_000));
  const tables = rowCounts.map((rows, index) => ({
    name: `Table ${index + 1}`,
    index,
    hidden: rows * 4 < most || rows < 2,
  }));
  const table = await readOneSheet(tables, request.options.table ?? request.options.sheet, 'table', ({ index }) =>
    readSheet(request, newCells, { format: 'html' }, (grid) => scanTable(text.chunks(onProgress), index, grid)),
  );
  const settings = { ...table.settings, encoding: text.encoding };
  return { ...table, settings, encodings: text.encodings(), notes: [...table.notes, ...text.notes()] };
};

function countRows(text: TextFile, isPreview: boolean): number[] {
  const counts: number[] = [];
  const open: number[] = [];
  let depth = 0;
  const parser = new Parser({
    onopentagname(name) {
      if (++depth > MAX_DEPTH) throw new FileProblem(`its tags are nested more than ${MAX_DEPTH} deep`);
      if (name === 'table') open.push(counts.push(0) - 1);
      const table = open.at(-1);
      if (name === 'tr' && table !== undefined) counts[table] = (counts[table] ?? 0) + 1;
    },
    onclosetag(name) {
      depth--;
      if (name === 'table') open.pop();
    },
  });
  for (const chunk of text.chunks()) {
    parser.write(chunk);
    if (isPreview && parser.endIndex > MAX_RECORD_LENGTH) return counts;
  }
  if (open.length > 0) throw new FileProblem('it is cut short: a table is never closed', COPY_AGAIN);
  return counts;
}

function scanTable(chunks: Iterable<string>, wanted: number, grid: SheetGrid): void {
  const open: number[] = [];
  /** By column: the last row that a cell from above spans. */
  const coveredTo: number[] = [];
  let cell: { column: number; text: string } | undefined;
  let [tables, line, column, unshown] = [0, 0, 0, 0];
  const spanOf = (given: string | undefined): number => Math.min(Math.max(1, parseInt(given ?? '') || 1), 65_534);
  const parser = new Parser({
    onopentag(name, attributes) {
      if (name === 'table') open.push(tables++);
      if (UNSHOWN.has(name)) unshown++;
      if (cell && LINE_BREAKS.has(name)) cell.text += '\n';
      if (open.at(-1) !== wanted) return;
      if (name === 'tr') {
        grid.startRow(++line);
        column = 0;
      } else if (name === 'td' || name === 'th') {
        while ((coveredTo[column] ?? 0) >= line && line > 0) column++;
        const range = { top: line, bottom: line + spanOf(attributes.rowspan) - 1, left: column, right: column };
        grid.merge(range);
        cell = { column, text: '' };
        for (let left = spanOf(attributes.colspan); left > 0 && column <= MAX_COLUMNS; left--)
          coveredTo[column++] = range.bottom;
      }
    },
    ontext(text) {
      if (!cell || unshown > 0) return;
      cell.text += text.replace(/[ \t\r\n]+/g, ' ');
      if (cell.text.length > MAX_RECORD_LENGTH) throw recordTooLong(`row ${line}`);
    },
    onclosetag(name) {
      if (UNSHOWN.has(name)) unshown--;
      if (name === 'table') open.pop();
      if (open.at(-1) !== wanted) return;
      if (name === 'tr') grid.endRow();
      if (!cell || (name !== 'td' && name !== 'th')) return;
      grid.text(
        cell.column,
        cell.text
          .replace(/ {2,}/g, ' ')
          .replace(/ ?\n ?/g, '\n')
          .trim(),
      );
      cell = undefined;
    },
  });
  for (const chunk of chunks) {
    parser.write(chunk);
    if (grid.hasEnough) return;
  }
  parser.end();
}
