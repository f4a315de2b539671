import { UserError, notFound } from '#shared/errors.ts';
import type { AttributeSchema } from '#shared/language/schema.ts';
import { didYouMean } from '#shared/names.ts';
import type { Catalog } from './catalog.ts';
import { cleanName, normalName } from './clean-name.ts';

export type Attribute = AttributeSchema &
  Readonly<{
    required?: true;
    /** A user chose the type, so no upload changes it. */
    typeChosen?: true;
    /** A user added it, and no upload has filled it since. It may have the ID of an earlier one of its name. */
    handMade?: true;
  }>;

export type TableSchema = Readonly<{ attributes: readonly Attribute[]; key: readonly number[] }>;

/** A dataset as one of its writes left it. */
export type Dataset = TableSchema &
  Readonly<{
    id: number;
    name: string;
    /** Written by a project. Its key is `tamr_id`, which identifies a row from run to run. */
    derived: boolean;
    isMatchedByKey: boolean;
    writeIndex: number;
    modifiedAt: string;
    rowCount: number;
    nextOrdinal: number;
  }>;

type DatasetRow = Omit<Dataset, keyof TableSchema | 'derived' | 'isMatchedByKey'> & {
  derived: number;
  upserted: number;
  schemaId: number;
};

const AT_ANY_WRITE = `
  SELECT d.id, d.name, d.derived, w.write_index AS writeIndex, w.written_at AS modifiedAt, w.row_count AS rowCount,
    w.next_ordinal AS nextOrdinal, w.schema_id AS schemaId,
    EXISTS (SELECT 1 FROM writes WHERE dataset_id = d.id AND updated > 0 AND kind IN ('upsert', 'replace')) AS upserted
  FROM datasets d JOIN writes w ON w.dataset_id = d.id`;
const AT_LAST_WRITE = `${AT_ANY_WRITE} WHERE w.write_index = (SELECT max(write_index) FROM writes WHERE dataset_id = d.id)`;
const LATEST = `${AT_LAST_WRITE} AND d.deleted_at IS NULL`;
const DATASET_TABLES = ['datasets', 'writes'];

function fromRow(catalog: Catalog, { schemaId, derived, upserted, ...row }: DatasetRow): Dataset {
  return {
    ...row,
    derived: derived === 1,
    isMatchedByKey: derived + upserted > 0,
    ...catalog.document<TableSchema>(schemaId),
  };
}

export function listDatasets(catalog: Catalog): Dataset[] {
  return catalog.all<DatasetRow>(`${LATEST} ORDER BY d.id`).map((row) => fromRow(catalog, row));
}

export function datasetNames(catalog: Catalog): string[] {
  return catalog
    .all<{ name: string }>('SELECT name FROM datasets WHERE deleted_at IS NULL ORDER BY id')
    .map(({ name }) => name);
}

export function findDataset(catalog: Catalog, nameOrId: string | number): Dataset | undefined {
  const find = (): Dataset | undefined => {
    const row =
      typeof nameOrId === 'number'
        ? catalog.first<DatasetRow>(`${LATEST} AND d.id = ?`, nameOrId)
        : catalog.first<DatasetRow>(`${LATEST} AND d.name = ?`, normalName(nameOrId));
    return row && fromRow(catalog, row);
  };
  // Cached, because bulk tagging and mapping look the dataset up once for each attribute.
  return catalog.memo(`${typeof nameOrId} ${nameOrId}`, find, DATASET_TABLES);
}

/** As it was when it was deleted. */
export function findDeletedDataset(catalog: Catalog, id: number): Dataset | undefined {
  const row = catalog.first<DatasetRow>(`${AT_LAST_WRITE} AND d.deleted_at IS NOT NULL AND d.id = ?`, id);
  return row && fromRow(catalog, row);
}

export function requireDataset(catalog: Catalog, nameOrId: string | number): Dataset {
  const dataset = findDataset(catalog, nameOrId);
  if (dataset !== undefined) return dataset;
  if (typeof nameOrId === 'number') throw new UserError('not-found', 'The dataset has been deleted.');
  throw notFound('dataset', nameOrId, datasetNames(catalog));
}

/** The dataset as that write left it. */
export function datasetAt(catalog: Catalog, { id, name }: Dataset, writeIndex: number): Dataset {
  const row = catalog.first<DatasetRow>(
    `${AT_ANY_WRITE} WHERE d.deleted_at IS NULL AND d.id = ? AND w.write_index = ?`,
    id,
    writeIndex,
  );
  if (row === undefined) throw new UserError('not-found', `Write ${writeIndex} is not one of the writes to "${name}".`);
  if (writeIndex >= readableFrom(catalog, id)) return fromRow(catalog, row);
  throw new UserError('not-found', `The rows that "${name}" had at write ${writeIndex} are no longer kept.`);
}

export function requireDatasetAt(catalog: Catalog, name: string, writeIndex?: number): Dataset {
  const dataset = requireDataset(catalog, name);
  return writeIndex === undefined ? dataset : datasetAt(catalog, dataset, writeIndex);
}

export function readableFrom(catalog: Catalog, dataset: number): number {
  return (
    catalog.first<{ first: number }>('SELECT readable_from AS first FROM datasets WHERE id = ?', dataset)?.first ?? 0
  );
}

export function keyAttributes({ attributes, key }: TableSchema): Attribute[] {
  return key.flatMap((id) => attributes.find((attribute) => attribute.id === id) ?? []);
}

export function requireAttribute(dataset: Pick<Dataset, 'name' | 'attributes'>, name: string): Attribute {
  const attribute =
    dataset.attributes.find((known) => known.name === name) ??
    dataset.attributes.find((known) => normalName(known.name) === normalName(name));
  if (attribute !== undefined) return attribute;
  const hint = didYouMean(
    name,
    dataset.attributes.map((known) => known.name),
  );
  throw new UserError('not-found', `"${dataset.name}" has no attribute named "${name}".`, { hint });
}

export function freeDatasetName(catalog: Catalog, name: string): string {
  const clean = cleanName(name, "A dataset's name");
  if (findDataset(catalog, clean) === undefined) return clean;
  throw new UserError('conflict', `There is already a dataset named "${clean}".`);
}

/** A dataset is listed only once it has a write, which must follow in the same transaction. */
export function createDataset(catalog: Catalog, name: string, derived: boolean): number {
  return catalog.insert('datasets', { name: freeDatasetName(catalog, name), derived: Number(derived) });
}

/** The ID for an attribute of that name: one that the dataset has or once had, so that its properties hold, or a new one. */
export function attributeId(catalog: Catalog, dataset: number, name: string): number {
  const query = 'SELECT id FROM attributes WHERE dataset_id = ? AND name = ? ORDER BY present DESC, id DESC';
  return (
    catalog.first<{ id: number }>(query, dataset, name)?.id ??
    catalog.insert('attributes', { dataset_id: dataset, name, present: 1 })
  );
}

/** Returns the ID of the stored schema. */
export function saveSchema(catalog: Catalog, dataset: number, { attributes, key }: TableSchema): number {
  const schema = catalog.saveDocument({ attributes, key });
  const latest = 'SELECT schema_id AS id FROM writes WHERE dataset_id = ? ORDER BY write_index DESC LIMIT 1';
  if (catalog.first<{ id: number }>(latest, dataset)?.id === schema) return schema;
  catalog.run('UPDATE attributes SET present = 0 WHERE dataset_id = ?', dataset);
  for (const { id, name } of attributes)
    catalog.run('UPDATE attributes SET present = 1, name = ? WHERE id = ?', name, id);
  return schema;
}

export function refuseDerived({ name, derived }: Dataset): void {
  if (derived)
    throw new UserError('refused', `"${name}" is written by a project, so it cannot be changed in any other way.`);
}
