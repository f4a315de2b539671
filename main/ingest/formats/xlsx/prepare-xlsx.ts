import { join } from 'node:path';
import { EmptyFile, FileProblem } from '#main/ingest/problems/file-problem.ts';
import { checkColumnCount } from '#main/ingest/problems/limits.ts';
import { listed, quoted, Tally } from '#main/ingest/problems/wording.ts';
import type { PrepareTask, ReadRequest } from '#main/ingest/reader.ts';
import { CellFile, type NewCells } from '#main/ingest/grid/cell-file.ts';
import type { Cell } from '#main/ingest/grid/row.ts';
import { TableBuilder, type TextTable } from '#main/ingest/layout/table-builder.ts';
import { Archive } from './archive.ts';
import { numberText } from './cell-text.ts';
import { visitRows, type OnRow, type StoredCell } from './sheet-rows.ts';
import { readWorkbook, type Sheet, type Workbook } from './workbook.ts';

const FRONT_MATTER = /^(?:read ?me|notes|about|cover|contents|instructions)$/i;

/** `ownFractions` are the columns in which a numeric cell has a decimal point. In the others, any mark was typed as text. */
type SheetTable = TextTable & Readonly<{ ownFractions: ReadonlySet<number> }>;

export type PreparedSheet = Readonly<{ table: SheetTable; sheet: string; sheets: readonly string[] }>;

export async function prepareXlsx(task: PrepareTask, onProgress: (fraction: number) => void): Promise<PreparedSheet> {
  using archive = await Archive.open(task);
  return await copySheet(() => new CellFile(join(task.folder, 'cells.csv')), archive, task, onProgress);
}

/** Writes out the cells of the chosen sheet, or else of the first visible one that holds any. */
export async function copySheet(
  newCells: NewCells,
  archive: Archive,
  task: ReadRequest,
  onProgress?: (fraction: number) => void,
): Promise<PreparedSheet> {
  const workbook = await readWorkbook(archive);
  const sheets = workbook.sheets.map(({ name }) => name);
  const chosen = task.options.sheet;
  for (const sheet of candidates(workbook.sheets, chosen)) {
    using cells = newCells();
    const table = await readSheet(archive, workbook, sheet, new TableBuilder(cells, task, 'row'), onProgress);
    if (table === undefined) continue;
    const others = chosen === undefined ? sheets.filter((name) => name !== sheet.name).map(quoted) : [];
    const notes = others.length > 0 ? [`Read the sheet ${quoted(sheet.name)}, and not ${listed(others)}.`] : [];
    return { table: { ...table, notes: [...notes, ...table.notes] }, sheet: sheet.name, sheets };
  }
  throw new EmptyFile(chosen === undefined ? 'all its sheets are empty' : `its sheet ${quoted(chosen)} is empty`);
}

function candidates(sheets: readonly Sheet[], chosen: string | undefined): Sheet[] {
  const rank = ({ name, hidden }: Sheet): number => (hidden ? 2 : Number(FRONT_MATTER.test(name)));
  if (chosen === undefined) return sheets.toSorted((a, b) => rank(a) - rank(b));
  const key = (name: string): string => name.trim().normalize().toLowerCase();
  const sheet =
    sheets.find(({ name }) => name === chosen) ??
    sheets.find(({ name }) => key(name) === key(chosen)) ??
    sheets[Number(chosen) - 1];
  if (sheet) return [sheet];
  const names = sheets.map(({ name }) => quoted(name));
  throw new FileProblem(`it has no sheet named ${quoted(chosen)}`, `Its sheets are ${names.join(', ')}.`);
}

async function readSheet(
  archive: Archive,
  workbook: Workbook,
  sheet: Sheet,
  builder: TableBuilder,
  onProgress?: (fraction: number) => void,
): Promise<SheetTable | undefined> {
  const uncalculated = new Tally();
  const ownFractions = new Set<number>();
  let line = 0;
  const addRow: OnRow = (number, stored) => {
    const previous = line;
    line = Number(number ?? line + 1);
    // A sheet leaves out its blank rows, but a gap is what sets a title or a remark apart.
    if (line > previous + 1) builder.add({ line: line - 1, cells: [] });
    const cells: Cell[] = [];
    let [column, lacksResult] = [0, false];
    for (const cell of stored) {
      column = cell.reference === undefined ? column + 1 : columnNumber(cell.reference);
      const value = valueOf(cell, workbook);
      lacksResult ||= cell.hasFormula && value === null && cell.type !== 'str';
      if (value === null) continue;
      checkColumnCount(column);
      if ((cell.type ?? 'n') === 'n' && value.includes('.')) ownFractions.add(column - 1);
      while (cells.length < column) cells.push(null);
      cells[column - 1] = value;
    }
    if (lacksResult) uncalculated.add(line);
    builder.add({ line, cells });
  };
  await visitRows(archive, sheet.part, addRow, (fraction) => {
    onProgress?.(fraction);
    return builder.hasEnough;
  });
  if (builder.isEmpty) return undefined;
  const table = builder.finish();
  const notes = uncalculated.notes(
    'row',
    'Formulas with no saved result are null until a spreadsheet program saves the file',
  );
  return { ...table, ownFractions, notes: [...table.notes, ...notes] };
}

function valueOf({ text, type = 'n', style }: StoredCell, { strings, styles, from1904 }: Workbook): Cell {
  if (text === '') return null;
  if (type === 'n') return numberText(text, styles[Number(style ?? 0)] ?? 'number', from1904);
  if (type === 'b') return String(text === '1' || text === 'true');
  if (type !== 's') return text;
  const shared = strings[Number(text)];
  if (shared === undefined) throw new Error(`No shared string ${text}.`);
  return shared || null;
}

/** 28 for AB7. */
function columnNumber(reference: string): number {
  let number = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) number = number * 26 + (reference.charCodeAt(at) & 31);
  return number;
}
