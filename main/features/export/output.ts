import type { DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { ExportOptions, ExportTable } from '#shared/features/export.ts';
import { sql, type Sql } from '#shared/sql.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import { writePieces, type JoinFiles, type PieceWriter } from '#main/engine/files/pieces.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { CheckedView } from '#main/query/checked-view.ts';

export type Written = Readonly<{ rowCount: number; guardedCells: number }>;

/** A view that has passed the privacy gate. `leftOut` is as in an `ExportPlan`. */
export type OpenTable = Readonly<{ view: ExportTable; checked: CheckedView; leftOut?: readonly string[] }>;

export type Rows = Readonly<{
  /** FROM items whose rows, one after the other, are the table's. Each column's `value` is an expression over them. */
  pieces: readonly Sql[];
  columns: readonly Readonly<{ name: string; type: DataType; value: Sql }>[];
}>;

export type OutputTable = OpenTable & Rows;

/** Where and how to write. */
export type Target = Reader &
  Pick<QueryOptions, 'onProgress'> &
  Readonly<{
    path: string;
    options: ExportOptions;
    /** For text formats: appends the pieces to the first, or sends them to a reader. */
    joinLines: JoinFiles;
    /** Cuts large scans into pieces of this size, for a reader that takes one while the next is written. */
    sliceRows?: number;
  }>;

/** What the writer of a format that holds one table is given. */
export type Output = OutputTable & Target;

/** For a query of one text column, whose values become the file's lines. */
export const asLines = sql`FORMAT csv, HEADER false, QUOTE '', ESCAPE ''`;

export function copyStatement(query: Sql, path: string, format: Sql): Sql {
  return sql`COPY (${query}) TO ${path} (${format}, USE_TMP_FILE false)`;
}

/** Has `write` put each of the queries in a file, and joins those. */
export async function writeOutput(
  output: Target,
  queries: readonly Sql[],
  joinFiles: JoinFiles,
  write: PieceWriter['write'],
): Promise<number> {
  await using folder = queries.length > 1 ? await output.workspace.scratch.newFolder() : null;
  return await writePieces(queries, output.path, { write, joinFiles, folder: folder?.path }, output);
}

/** Of two columns whose names differ only by case, DuckDB would rename one, and most readers would confuse them. */
export function refuseCaseTwins(names: readonly string[]): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    const twin = seen.get(name.toLowerCase());
    if (twin !== undefined) {
      throw new UserError('refused', `The columns "${twin}" and "${name}" differ only by case.`, {
        hint: 'Rename or drop one of them.',
      });
    }
    seen.set(name.toLowerCase(), name);
  }
}
