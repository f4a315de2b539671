import { PRIVACY_KEY } from '#shared/features/privacy.ts';
import type { Property } from '#shared/model.ts';
import { resultColumns } from '#main/query/checked-view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { shownProperties } from '#main/store/tables/inherited-properties.ts';
import { sql, sqlList, sqlName, sqlType } from '#shared/sql.ts';
import { joinParquet, withOneSchema } from '#main/engine/files/join-parquet.ts';
import { rowGroupOptions } from '#main/engine/files/write-parquet.ts';
import { columnProperties } from './column-properties.ts';
import { copyStatement, refuseCaseTwins, writeOutput, type Output, type Written } from './output.ts';

export async function writeParquetFile(output: Output): Promise<Written> {
  const { columns } = output;
  refuseCaseTwins(columns.map(({ name }) => name));
  const selected = columns.map(
    ({ name, type, value }) => sql`CAST(${value} AS ${sqlType(type, 'zoned')}) AS ${sqlName(name)}`,
  );
  const properties = await output.workspace.read((catalog) => propertiesOf(catalog, output));
  const schema = properties.length === 0 ? null : (await import('./arrow-schema.ts')).arrowSchema(columns, properties);
  const metadata = schema === null ? sql`` : sql`, KV_METADATA {'ARROW:schema': ${schema}}`;
  const options = sql`FORMAT parquet, ${rowGroupOptions(columns.length)}${metadata}`;
  const queries = withOneSchema(output.pieces.map((rows) => sql`SELECT ${sqlList(selected)} FROM ${rows}`));
  const rowCount = await writeOutput(output, queries, joinParquet, (piece) =>
    output.engine.count(copyStatement(piece.rows, piece.path, options), piece),
  );
  return { rowCount, guardedCells: 0 };
}

/**
 * A dataset's own properties go with its rows, and an attribute's with a column that is that attribute
 * unchanged. Each column carries the privacy level that it has here, whether it was tagged or inherited.
 */
function propertiesOf(catalog: Catalog, { view: { source }, checked }: Output): Omit<Property, 'dataset'>[] {
  const all = [...checked.context.datasets.keys()].flatMap((id) => shownProperties(catalog, id));
  const columns = resultColumns(checked);
  const name = source.kind === 'dataset' ? findDataset(catalog, source.dataset)?.name : undefined;
  // A default level would classify, on import, a column that is not classified here.
  const hasUnclassified = columns.some(({ privacy }) => privacy === 'Unclassified');
  const own = all.filter(
    ({ dataset, attribute, key }) =>
      dataset === name && attribute === null && !(key === PRIVACY_KEY && hasUnclassified),
  );
  const fallback = own.find(({ key }) => key === PRIVACY_KEY)?.value ?? 'Unclassified';
  const ofColumns = columns.flatMap((column) => {
    const { name: attribute, privacy } = column;
    const kept = columnProperties(column, all);
    const needsLevel =
      privacy !== 'Unclassified' && (privacy !== fallback || kept.some(({ key }) => key === PRIVACY_KEY));
    const level = needsLevel ? [{ key: PRIVACY_KEY, value: privacy }] : [];
    return [...level, ...kept.filter(({ key }) => key !== PRIVACY_KEY)].map(({ key, value }) => ({
      attribute,
      key,
      value,
    }));
  });
  return [...own, ...ofColumns];
}
