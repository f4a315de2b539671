import { join } from 'node:path';
import { FileProblem } from '#main/ingest/file-problem.ts';
import { checkColumnCount } from '#main/ingest/limits.ts';
import type { PrepareTask } from '#main/ingest/reader.ts';
import { CellFile } from '#main/ingest/table/cell-file.ts';
import type { Cell } from '#main/ingest/table/row.ts';
import { TableBuilder, type TextTable } from '#main/ingest/table/table-builder.ts';
import { listed, quoted, Tally } from '#main/ingest/wording.ts';
import { Archive, type Attributes } from './archive.ts';
import { numberText } from './cell-text.ts';
import { readWorkbook, TextGatherer, type Sheet, type Workbook } from './workbook.ts';

const FRONT_MATTER = /^(?:read ?me|notes|about|cover|contents|instructions)$/i;

/** `ownFractions` are the columns in which a numeric cell has a decimal point. In the others, any mark was typed as text. */
type SheetTable = TextTable & Readonly<{ ownFractions: ReadonlySet<number> }>;

export type PreparedSheet = Readonly<{ table: SheetTable; sheet: string; sheets: readonly string[] }>;

/** Writes out the cells of the chosen sheet, or else of the first visible one that holds any. */
export async function prepareXlsx(task: PrepareTask, onProgress: (fraction: number) => void): Promise<PreparedSheet> {
  using archive = await Archive.open(task.path);
  const workbook = await readWorkbook(archive);
  const sheets = workbook.sheets.map(({ name }) => name);
  const chosen = task.options.sheet;
  for (const sheet of candidates(workbook.sheets, chosen)) {
    const table = await readSheet(archive, workbook, sheet, task, onProgress);
    if (table === undefined) continue;
    const others = chosen === undefined ? sheets.filter((name) => name !== sheet.name).map(quoted) : [];
    const notes = others.length > 0 ? [`Read the sheet ${quoted(sheet.name)}, and not ${listed(others)}.`] : [];
    return { table: { ...table, notes: [...notes, ...table.notes] }, sheet: sheet.name, sheets };
  }
  throw new FileProblem(chosen === undefined ? 'all its sheets are empty' : `its sheet ${quoted(chosen)} is empty`);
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
  task: PrepareTask,
  onProgress: (fraction: number) => void,
): Promise<SheetTable | undefined> {
  using file = new CellFile(join(task.folder, 'cells.csv'));
  const builder = new TableBuilder(file, task, 'row');
  const gatherer = new TextGatherer();
  const uncalculated = new Tally();
  const ownFractions = new Set<number>();
  let cells: Cell[] = [];
  let cell: Attributes = {};
  let [line, column, hasFormula, lacksResult] = [0, 0, false, false];

  const startRow = (next: number): void => {
    // A sheet leaves out its blank rows, but a gap is what sets a title or a remark apart.
    if (next > line + 1) builder.add({ line: next - 1, cells: [] });
    [line, column, cells, lacksResult] = [next, 0, [], false];
  };
  const endCell = (): void => {
    const value = valueOf(gatherer.take(), cell, workbook);
    lacksResult ||= hasFormula && value === null && cell.t !== 'str';
    if (value === null) return;
    checkColumnCount(column);
    if ((cell.t ?? 'n') === 'n' && value.includes('.')) ownFractions.add(column - 1);
    while (cells.length < column) cells.push(null);
    cells[column - 1] = value;
  };
  await archive.visit(sheet.part, {
    open(name, attributes) {
      gatherer.open(name);
      if (name === 'c') {
        cell = attributes();
        column = cell.r === undefined ? column + 1 : columnNumber(cell.r);
        hasFormula = false;
      } else if (name === 'row') startRow(Number(attributes().r ?? line + 1));
      else if (name === 'f') hasFormula = true;
    },
    text: (text) => gatherer.add(text),
    close(name) {
      gatherer.close(name);
      if (name === 'c') endCell();
      if (name !== 'row') return;
      if (lacksResult) uncalculated.add(line);
      builder.add({ line, cells });
    },
    advance(fraction) {
      onProgress(fraction);
      return builder.hasEnough;
    },
  });
  if (builder.isEmpty) return undefined;
  const table = builder.finish();
  const notes = uncalculated.notes(
    'row',
    'Formulas with no saved result are null until a spreadsheet program saves the file',
  );
  return { ...table, ownFractions, notes: [...table.notes, ...notes] };
}

function valueOf(text: string, { t: type = 'n', s: style }: Attributes, { strings, styles, from1904 }: Workbook): Cell {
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
