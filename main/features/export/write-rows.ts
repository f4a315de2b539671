import type { ExportTable } from '#shared/features/export.ts';
import { strictest, type ExportPlan, type PrivacyLimit } from '#shared/features/privacy.ts';
import { linksToSource } from '#shared/language/hidden-columns.ts';
import { sql } from '#shared/sql.ts';
import type { Exported, ExportFormat } from '#shared/view.ts';
import { cellName, fuseScans, idsOf, inSlices } from '#main/engine/part.ts';
import { rowsOf } from '#main/engine/row-order.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openView, type CheckedView } from '#main/query/checked-view.ts';
import type { OpenTable, Output, OutputTable, Target, Written } from './output.ts';
import { writeParquetFile } from './write-parquet-file.ts';
import { writeDelimited, writeJsonLines } from './write-text.ts';

type Writer = (tables: readonly OutputTable[], target: Target, plan: ExportPlan) => Promise<Written>;

function ofOneTable(write: (output: Output) => Promise<Written>): Writer {
  return ([table, ...others], target) => {
    if (table === undefined || others.length > 0) throw new Error('This format holds one table.');
    return write({ ...target, ...table });
  };
}

const writers: Readonly<Record<ExportFormat, Writer>> = {
  csv: ofOneTable((output) => writeDelimited(output, ',')),
  tsv: ofOneTable((output) => writeDelimited(output, '\t')),
  xlsx: async (...given) => (await import('./xlsx/write-xlsx.ts')).writeXlsx(...given),
  jsonl: ofOneTable(writeJsonLines),
  parquet: ofOneTable(writeParquetFile),
};

/** A sheet's XML is many times the size of its rows, so it is written and zipped in small pieces. */
const SHEET_PIECES_PER_SLICE = 16;

export function openTables(views: readonly ExportTable[], reader: Reader, limit?: PrivacyLimit): Promise<OpenTable[]> {
  return Promise.all(
    views.map(async (view) => {
      const checked = await openView(view, reader, limit);
      const leftOut = view.withSystem ? [] : await reader.workspace.read(() => undoingLinks(checked));
      if (leftOut.length === 0) return { view, checked };
      const without = [...(view.without ?? []), ...leftOut];
      return { view, leftOut, checked: await openView({ ...view, without }, reader, limit) };
    }),
  );
}

/** Beside a lowered column, the name of a row's source and its number there would undo the hashing. */
export function undoingLinks({ table, gate, context }: CheckedView): string[] {
  const links = [...table.columns.keys()].filter(linksToSource);
  const others = [...table.columns].flatMap(([name, column]) => (links.includes(name) ? [] : column));
  if (links.length === 0 || gate.lowerings(others).length === 0) return [];
  // To name one in a query is to ask for it.
  return links.filter((link) => !context.references.some(({ name }) => name === link));
}

/** What one file of all the tables would hold and withhold. */
export function planOf(tables: readonly OpenTable[]): ExportPlan {
  const plans = tables.map(({ checked }) => checked.privacy());
  const leftOut = [...new Set(tables.flatMap((table) => table.leftOut ?? []))];
  return {
    ...(leftOut.length > 0 && { leftOut }),
    level: strictest(plans.map(({ level }) => level)),
    highestTagged: strictest(plans.map(({ highestTagged }) => highestTagged)),
    withheld: plans.flatMap(({ withheld }) => withheld),
    floor: plans.find(({ floor }) => floor !== null)?.floor ?? null,
    canWithholdRows: plans.every(({ canWithholdRows }) => canWithholdRows),
    withheldInputs: [...new Set(plans.flatMap(({ withheldInputs }) => withheldInputs))],
  };
}

/** Writes the tables' rows, in order, to a new file. */
export async function writeRows(tables: readonly OpenTable[], format: ExportFormat, target: Target): Promise<Exported> {
  const sliceRows =
    format === 'xlsx' ? Math.ceil(target.engine.settings.sliceRows / SHEET_PIECES_PER_SLICE) : target.sliceRows;
  const outputs: OutputTable[] = [];
  for (const table of tables) {
    const { columns, relation } = table.checked.table;
    const parts = await table.checked.emit(columns.values(), 'ordered');
    outputs.push({
      ...table,
      pieces: (sliceRows ? inSlices(parts, sliceRows) : fuseScans(parts)).map(
        (part) => sql`(${rowsOf(part, idsOf(columns.values()), relation.order)}) AS source`,
      ),
      columns: Array.from(columns, ([name, { id, type }]) => ({ name, type, value: sql`source.${cellName(id)}` })),
    });
  }
  const privacy = planOf(tables);
  return { ...(await writers[format](outputs, target, privacy)), privacy };
}
