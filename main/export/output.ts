import type { DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { Property } from '#shared/model.ts';
import { sql, type Sql } from '#shared/sql.ts';
import type { QueryOptions } from '#main/engine/engine.ts';
import type { Reader } from '#main/rows/checked-source.ts';

export type Written = Readonly<{ rowCount: number; guardedCells: number }>;

/** What a format's writer is given. */
export type Output = Reader &
  Pick<QueryOptions, 'onProgress'> &
  Readonly<{
    /** A FROM item with the rows in order, over which each column's `value` is an expression. */
    rows: Sql;
    columns: readonly Readonly<{ name: string; type: DataType; value: Sql }>[];
    countRows: () => Promise<number>;
    properties: () => Promise<Omit<Property, 'dataset'>[]>;
    path: string;
    verbatim: boolean;
    /** Someone reads the file as it grows, so it cannot be begun again. */
    isFollowed?: true;
  }>;

export type Writer = (output: Output) => Promise<Written>;

/** For a query of one text column, whose values become the file's lines. */
export const asLines = sql`FORMAT csv, HEADER false, QUOTE '', ESCAPE ''`;

export function copyTo(output: Output, query: Sql, options: Sql, path: string = output.path): Promise<number> {
  return output.engine.count(sql`COPY (${query}) TO ${path} (${options}, USE_TMP_FILE false)`, output);
}

/** The engine would rename one of them, and most programs that read the file could not tell them apart. */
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
