import { UserError } from '#shared/errors.ts';
import { listNames } from '#shared/names.ts';
import type { HandlersOf } from '#main/features/services.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import { freeDatasetName, requireDataset, requireDatasetAt } from '#main/store/catalog/datasets.ts';
import { markDeleted, restoreDeleted } from '#main/store/catalog/deleted.ts';
import { renameRestoredUploaders } from '#main/store/catalog/dataflows.ts';
import { projectsReading } from '#main/store/catalog/projects.ts';
import { listKeys, listProperties, setRule, unsetProperty } from '#main/store/catalog/properties.ts';
import { checkWorkspace } from './check-workspace.ts';
import { describeDataset, summarizeDataset } from './describe.ts';
import { eachDataset } from './each-dataset.ts';
import { renameDataset } from './rename-dataset.ts';
import { deleteQuery, queriesAt, saveQuery } from './saved-queries.ts';

export const datasetHandlers: Omit<
  Omit<
    HandlersOf<'workspace' | 'dataset' | 'property' | 'query'>,
    'dataset.alter' | 'dataset.misfits' | 'workspace.info' | `property.${'set' | 'setMany' | 'import'}`
  >,
  'dataset.dependents'
> = {
  'workspace.check': (_, call) => checkWorkspace(call),

  'dataset.list': (_, { workspace }) => eachDataset(workspace, summarizeDataset),

  'dataset.describe': ({ dataset, writeIndex }, { workspace }) =>
    workspace.read((catalog) => describeDataset(catalog, requireDatasetAt(catalog, dataset, writeIndex))),

  'dataset.rename': ({ dataset, name }, { workspace }) =>
    workspace.write((catalog) => renameDataset(catalog, requireDataset(catalog, dataset), name)),

  'dataset.setTags': ({ dataset, tags }, { workspace }) =>
    workspace.write((catalog) => {
      const clean = [...new Set(tags.map((tag) => cleanName(tag, 'A tag')))];
      catalog.run(
        'UPDATE datasets SET tags = ? WHERE id = ?',
        JSON.stringify(clean),
        requireDataset(catalog, dataset).id,
      );
    }),

  'dataset.delete': ({ datasets }, { workspace }) =>
    workspace.write((catalog) => {
      const doomed = [
        ...new Map(datasets.map((name) => requireDataset(catalog, name)).map((one) => [one.id, one])).values(),
      ];
      for (const { id, name } of doomed) {
        const readers = projectsReading(catalog, id).map((project) => project.name);
        if (readers.length > 0) {
          throw new UserError('conflict', `"${name}" is an input of ${listNames(readers)}.`, {
            hint: 'Remove it from there first.',
          });
        }
        markDeleted(catalog, { kind: 'dataset', id }, name);
      }
      return { ids: doomed.map(({ id }) => id) };
    }),

  'dataset.undelete': ({ ids, name }, { workspace }) =>
    workspace.write((catalog) => {
      if (name !== undefined && ids.length > 1)
        throw new UserError('refused', 'A new name is for one dataset at a time.');
      for (const id of new Set(ids)) {
        restoreDeleted(catalog, { kind: 'dataset', id }, (old) => freeDatasetName(catalog, name ?? old));
        renameRestoredUploaders(catalog, id);
      }
    }),

  'query.list': (_, { workspace, actor }) => workspace.read((catalog) => queriesAt(catalog, actor)),
  'query.save': ({ query, previousName }, { workspace, actor }) =>
    workspace.write((catalog) => saveQuery(catalog, query, actor, previousName)),
  'query.delete': ({ query }, { workspace, actor }) => workspace.write((catalog) => deleteQuery(catalog, query, actor)),

  'property.list': ({ dataset }, { workspace }) =>
    workspace.read((catalog) =>
      listProperties(catalog, dataset === undefined ? null : requireDataset(catalog, dataset).id),
    ),

  'property.keys': (_, { workspace }) => workspace.read(listKeys),
  'property.setRule': ({ key, rule, expected }, { workspace }) =>
    workspace.write((catalog) => setRule(catalog, key, rule, expected)),

  'property.unset': (address, { workspace }) => workspace.write((catalog) => unsetProperty(catalog, address)),
};
