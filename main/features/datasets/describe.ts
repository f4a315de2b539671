import type { DatasetDetail, DatasetSummary } from '#shared/model.ts';
import { fileNameOf } from '#shared/names.ts';
import { strictest } from '#shared/features/privacy.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { inheritedProperties } from '#main/store/tables/inherited-properties.ts';
import { sourceFilesOf } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { keyAttributes, type Dataset } from '#main/store/catalog/datasets.ts';
import { projectsReading, projectWriting } from '#main/store/catalog/projects.ts';
import { listProperties } from '#main/store/catalog/properties.ts';

const MAX_LISTED_FILES = 200;

export function summarizeDataset(
  catalog: Catalog,
  { id, name, rowCount, attributes, modifiedAt, derived, writeIndex }: Dataset,
): DatasetSummary {
  const levels = levelsOf(catalog).ofEach(id, attributes, writeIndex);
  const [file] = sourceFilesOf(catalog, id, 1);
  const project = projectWriting(catalog, id);
  return {
    id,
    name,
    rowCount,
    attributeCount: attributes.length,
    project: project?.name ?? null,
    dataflow: lastLoader(catalog, id),
    sourceFile: file ? fileNameOf(file.uri) : null,
    properties: catalog.all(
      'SELECT key, value FROM properties WHERE dataset_id = ? AND attribute_id IS NULL ORDER BY id',
      id,
    ),
    tags: JSON.parse(
      catalog.first<{ tags: string }>('SELECT tags FROM datasets WHERE id = ?', id)?.tags ?? '[]',
    ) as string[],
    privacy: strictest(levels),
    unclassifiedCount: levels.filter((level) => level === 'Unclassified').length,
    derived,
    modifiedAt,
    writeIndex,
  };
}

function lastLoader(catalog: Catalog, dataset: number): DatasetSummary['dataflow'] {
  // The test for edits lets SQLite use the index that leaves them out.
  const loader = catalog.first<DatasetSummary['dataflow'] & object>(
    `SELECT kind, name FROM dataflows WHERE kind <> 'uploader' AND id = (
       SELECT dataflow_id FROM writes
       WHERE dataset_id = ? AND kind <> 'edit' AND (kind = 'import' OR kind = 'append' OR kind = 'upsert' OR kind = 'replace')
       ORDER BY write_index DESC LIMIT 1)`,
    dataset,
  );
  return loader ?? null;
}

export function describeDataset(catalog: Catalog, dataset: Dataset): DatasetDetail {
  const { id, attributes } = dataset;
  return {
    summary: summarizeDataset(catalog, dataset),
    attributes: attributes.map(({ id: own, name, type, required = false }) => ({
      id: own,
      name,
      type,
      required,
      privacy: levelsOf(catalog).of(own, dataset.writeIndex).level,
    })),
    key: keyAttributes(dataset).map(({ name }) => name),
    properties: listProperties(catalog, id),
    inherited: inheritedProperties(catalog, dataset),
    sourceFiles: sourceFilesOf(catalog, id, MAX_LISTED_FILES),
    usedBy: projectsReading(catalog, id).map((project) => project.name),
  };
}
