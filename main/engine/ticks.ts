import type * as DuckDB from '@duckdb/node-api';
import { sql, type Sql } from '#shared/sql.ts';

/** Counts the rows that reach a place in a query. A sequence would too, but doubles the processor time of an export. */
export class Ticks {
  readonly #counts = new Map<number, number>();
  #lastId = 0;

  /** The function behind `counter`. It is volatile, so DuckDB calls it for every row. */
  sqlFunction({ DuckDBScalarFunction, BOOLEAN, INTEGER }: typeof DuckDB): DuckDB.DuckDBScalarFunction {
    return DuckDBScalarFunction.create({
      name: 'tick',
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

  /** `tick` is a condition that always holds. `take` says for how many rows it was evaluated since the last `take`. */
  counter(): Readonly<{ tick: Sql; take: () => number }> {
    const id = (this.#lastId += 1);
    const take = (): number => {
      const count = this.#counts.get(id) ?? 0;
      this.#counts.delete(id);
      return count;
    };
    return { tick: sql`tick(${id})`, take };
  }
}
