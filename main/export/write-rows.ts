import { randomUUID } from 'node:crypto';
import type { DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { guardFormula, looksLikeFormula } from '#shared/formula-guard.ts';
import { sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import { jsonObject, jsonOf, textOf } from '#shared/text-of.ts';
import type { ExportFormat } from '#shared/view.ts';
import type { Engine, QueryOptions } from '#main/engine/engine.ts';
import { allRows, cellName, idsOf } from '#main/engine/part.ts';
import type { Pipeline } from '#main/rows/pipeline.ts';

export type Written = Readonly<{ rowCount: number; guardedCells: number }>;

type Output = Readonly<{ name: string; type: DataType; value: Sql }>;
type Target = QueryOptions & Readonly<{ engine: Engine; path: string; verbatim: boolean }>;
type Copy = (columns: readonly Sql[], options: Sql) => Promise<number>;
type Writer = (outputs: readonly Output[], copy: Copy, target: Target) => Promise<Written>;

const writers: Readonly<Record<ExportFormat, Writer>> = {
  csv: (outputs, copy, target) => writeDelimited(',', outputs, copy, target),
  tsv: (outputs, copy, target) => writeDelimited('\t', outputs, copy, target),

  async jsonl(outputs, copy) {
    const line = jsonObject(outputs.map(({ name, type, value }) => ({ name, json: jsonOf(value, type) })));
    return { rowCount: await copy([line], sql`FORMAT csv, HEADER false, QUOTE '', ESCAPE ''`), guardedCells: 0 };
  },

  async parquet(outputs, copy) {
    refuseCaseTwins(outputs.map(({ name }) => name));
    const columns = outputs.map(
      ({ name, type, value }) => sql`CAST(${value} AS ${sqlType(type, 'zoned')}) AS ${sqlName(name)}`,
    );
    return { rowCount: await copy(columns, sql`FORMAT parquet`), guardedCells: 0 };
  },
};

/** Writes the pipeline's rows, in order, to a new file. */
export async function writeRows(pipeline: Pipeline, format: ExportFormat, target: Target): Promise<Written> {
  const { columns, relation } = pipeline.table;
  const rows = allRows(await pipeline.emit(columns.values(), 'ordered'), idsOf(columns.values()), relation.order);
  const outputs = Array.from(columns, ([name, { id, type }]) => ({ name, type, value: sql`source.${cellName(id)}` }));
  const copy: Copy = (selected, options) =>
    target.engine.count(
      sql`COPY (SELECT ${sqlList(selected)} FROM (${rows}) AS source) TO ${target.path} (${options}, USE_TMP_FILE false)`,
      target,
    );
  return writers[format](outputs, copy, target);
}

async function writeDelimited(
  delimiter: string,
  outputs: readonly Output[],
  copy: Copy,
  { engine, verbatim }: Target,
): Promise<Written> {
  const names = outputs.map(({ name }) => (verbatim ? name : guardFormula(name)));
  refuseCaseTwins(names);
  // Drawing from a sequence counts the guarded cells in the same pass that writes them.
  const counter = `guarded_${randomUUID().replaceAll('-', '')}`;
  const guarded = (text: Sql): Sql =>
    sql`CASE WHEN ${looksLikeFormula(text)} THEN CASE WHEN nextval(${counter}) > 0 THEN '''' || ${text} END ELSE ${text} END`;
  const columns = outputs.map(({ name, type, value }, index) => {
    const text = textOf(value, type);
    return sql`${type.kind === 'string' && !verbatim ? guarded(text) : text} AS ${sqlName(names[index] ?? name)}`;
  });
  await engine.rows(sql`CREATE SEQUENCE ${sqlName(counter)}`);
  try {
    const rowCount = await copy(columns, sql`FORMAT csv, HEADER true, DELIMITER ${delimiter}, COMPRESSION none`);
    const guardedNames = outputs.filter(({ name }, index) => name !== names[index]).length;
    return { rowCount, guardedCells: guardedNames + (await engine.count(sql`SELECT nextval(${counter}) - 1`)) };
  } finally {
    await engine.rows(sql`DROP SEQUENCE ${sqlName(counter)}`);
  }
}

/** The engine would rename one of them, and most programs that read the file could not tell them apart. */
function refuseCaseTwins(names: readonly string[]): void {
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
