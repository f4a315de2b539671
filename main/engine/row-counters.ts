import type * as DuckDB from '@duckdb/node-api';
import { sql, type Sql } from '#shared/sql.ts';

/** Counts the rows for which a query evaluates a branch. A DuckDB sequence could too, but limits the query to one thread. */
export class RowCounters {
  readonly #counts = new Map<number, number>();
  #lastId = 0;

  /** The function that counters call. It is volatile, so DuckDB calls it for every row. */
  sqlFunction({ DuckDBScalarFunction, BOOLEAN, INTEGER }: typeof DuckDB): DuckDB.DuckDBScalarFunction {
    return DuckDBScalarFunction.create({
      name: 'count_row',
      parameterTypes: [INTEGER],
      returnType: BOOLEAN,
      volatile: true,
      mainFunction: (_, input, output) => {
        const { rowCount } = input;
        const id = Number(input.getColumnVector(0).getItem(0));
        this.#counts.set(id, (this.#counts.get(id) ?? 0) + rowCount);
        for (let row = 0; row < rowCount; row += 1) output.setItem(row, true);
        output.flush();
      },
    });
  }

  /** `counter` is a condition that always holds. `take` says for how many rows it was evaluated since the last `take`. */
  create(): Readonly<{ counter: Sql; take: () => number }> {
    const id = (this.#lastId += 1);
    const take = (): number => {
      const count = this.#counts.get(id) ?? 0;
      this.#counts.delete(id);
      return count;
    };
    return { counter: sql`count_row(${id})`, take };
  }
}
