import { UserError } from '#shared/errors.ts';
import type { StaleReason } from '#shared/features/projects.ts';
import { describeChanges } from '#shared/features/read-components.ts';
import { tryHash } from '#main/ingest/source/source-file.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataflow, requireDataflow } from '#main/store/catalog/dataflows.ts';
import { findDataset } from '#main/store/catalog/datasets.ts';
import { listRules } from '#main/store/catalog/rules.ts';
import { tableState } from '#main/store/tables/table-state.ts';
import { KIND, type StoredComponent } from './component-store.ts';
import { requireConnection } from './connections.ts';
import { parseDefinition, type Definition } from './definition/definition.ts';
import { explained } from './definition/yaml-terms.ts';
import { findChanges, withoutEmpty } from './files/file-changes.ts';
import { listFiles, type ListedFile } from './files/list-files.ts';
import { recipeOf } from './shape-columns.ts';

// What a refresh would find, without reading any file's records. So it needs no clearance.

export async function componentFiles(name: string, reader: Reader): Promise<ListedFile[]> {
  const { workspace } = reader;
  const { yaml, connection } = await workspace.read(
    (catalog) => requireDataflow<StoredComponent>(catalog, KIND, name).definition,
  );
  const folder = await workspace.read((catalog) =>
    requireConnection(catalog, connection, (message, hint) => new UserError('not-found', message, { hint })),
  );
  return explained(yaml, () => listFiles(folder, parseDefinition(yaml), reader));
}

export async function componentChanges(name: string, reader: Reader): Promise<StaleReason[]> {
  const files = await componentFiles(name, reader);
  const { saved, state } = await reader.workspace.read((catalog) => {
    const dataflow = requireDataflow<StoredComponent>(catalog, KIND, name);
    const dataset = findDataset(catalog, dataflow.dataset ?? 0);
    return { saved: dataflow.definition, state: dataset && tableState(reader, catalog, dataset) };
  });
  if (state === undefined) return [{ kind: 'data', message: 'Its dataset was deleted.' }];
  const hashOfFile = ({ path, stamp }: ListedFile): Promise<string | undefined> =>
    reader.results.memoize(`hash ${path} ${stamp}`, () => tryHash(path, reader.signal));
  const all = await findChanges(files, recipeOf(parseDefinition(saved.yaml)), state, reader, hashOfFile);
  const { added, changed, removed, outgoing } = withoutEmpty(
    all,
    files.filter(({ uri, stamp }) => saved.emptyFiles?.[uri] === stamp),
  );
  if (added.length + changed.length + outgoing.length === 0) {
    const tests = await reader.workspace.read((catalog) => testsWithoutRules(catalog, name));
    return tests.length > 0 ? [{ kind: 'data', message: 'Its tests have not been checked as rules yet.' }] : [];
  }
  return [{ kind: 'data', message: `Its folder has changed: ${describeChanges({ added, changed, removed })}.` }];
}

/** The saved tests of a component that has no rules, as in a workspace of release 0.1.0. */
export function testsWithoutRules(catalog: Catalog, name: string): Definition['tests'] {
  const saved = findDataflow<StoredComponent>(catalog, KIND, name);
  const isSettled =
    !saved ||
    !findDataset(catalog, saved.dataset ?? 0) ||
    listRules(catalog).some((rule) => rule.dataflow === saved.id);
  return isSettled ? [] : parseDefinition(saved.definition.yaml).tests;
}
