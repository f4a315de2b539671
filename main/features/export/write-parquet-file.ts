import { sql, sqlList, sqlName, sqlType } from '#shared/sql.ts';
import { joinParquet, withOneSchema } from '#main/engine/files/join-files.ts';
import { rowGroupOptions } from '#main/engine/files/write-parquet.ts';
import { copyStatement, refuseCaseTwins, writeOutput, type Output, type Written } from './output.ts';

export async function writeParquetFile(output: Output): Promise<Written> {
  const { columns } = output;
  refuseCaseTwins(columns.map(({ name }) => name));
  const selected = columns.map(
    ({ name, type, value }) => sql`CAST(${value} AS ${sqlType(type, 'zoned')}) AS ${sqlName(name)}`,
  );
  const properties = await output.properties();
  const schema = properties.length === 0 ? null : (await import('./arrow-schema.ts')).arrowSchema(columns, properties);
  const metadata = schema === null ? sql`` : sql`, KV_METADATA {'ARROW:schema': ${schema}}`;
  const options = sql`FORMAT parquet, ${rowGroupOptions(columns.length)}${metadata}`;
  const queries = withOneSchema(output.pieces.map((rows) => sql`SELECT ${sqlList(selected)} FROM ${rows}`));
  const rowCount = await writeOutput(output, queries, joinParquet, (piece) =>
    output.engine.count(copyStatement(piece.rows, piece.path, options), piece),
  );
  return { rowCount, guardedCells: 0 };
}
