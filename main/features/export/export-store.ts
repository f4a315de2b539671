import { UserError } from '#shared/errors.ts';
import { exportOptions, type ExportDefinition, type ExportOptions, type ExportTable } from '#shared/features/export.ts';
import { isCleared, type Clearance, type ExportPlan } from '#shared/features/privacy.ts';
import { outputRoles, type OutputRole } from '#shared/features/project-kinds.ts';
import type { User } from '#shared/features/users.ts';
import { WITHHELD } from '#shared/language/withheld.ts';
import type { RowFilter } from '#shared/view.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { holdsPrivateValues } from '#main/privacy/private-scripts.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
import { findDataflow, listDataflows, requireDataflow, saveDataflow } from '#main/store/catalog/dataflows.ts';
import type { Dataflow } from '#main/store/catalog/dataflows.ts';
import { findDataset, findDeletedDataset, requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { findOutput, outputName } from '#main/store/catalog/project-outputs.ts';
import { listProjects, unifiedAttributes } from '#main/store/catalog/projects.ts';
import type { Place } from '#main/store/workspace/place.ts';

// A saved export refers to datasets and columns by ID, so that it follows renames. These types are saved in the catalog.

const KIND = 'saved export';

/** A project's output need not exist yet, as when both have just come from a definition file. */
type DatasetRef = Readonly<{ id: number } | { project: number; role: OutputRole }>;

/** A renamed unified attribute becomes a new attribute of the output. `name` serves for any other column. */
type ColumnRef = Readonly<{ name: string; attribute?: number; unified?: number }>;

type Table<Column> = Readonly<{
  columns?: Column[];
  without?: Column[];
  filters?: (Omit<RowFilter, 'column'> & { column: Column })[];
  sort?: { column: Column; descending: boolean }[];
}>;

type StoredTable = Table<ColumnRef> &
  Pick<ExportTable, 'sheet' | 'search' | 'withSystem'> &
  Readonly<{ dataset: DatasetRef }>;

export type ExportSettings = Readonly<{ path: string; tables: readonly StoredTable[]; options: ExportOptions }>;

export type Levels = Pick<ExportPlan, 'level' | 'highestTagged'>;

/** What a user has seen and agreed to, and in which copy of the workspace. */
export type Agreement = Levels & Readonly<{ path: string; dated: boolean; place: Place }>;

/** Digests of what a file was made from. */
export type Basis = Readonly<{
  settings: string;
  tables: readonly Readonly<{ writeIndex: number; levels: string; properties: string }>[];
}>;

export type LastRun = Readonly<{ at: string; path: string; rowCount: number; basis: Basis }>;

type Stored = Readonly<{ settings: ExportSettings; agreed: Agreement | null; lastRun: LastRun | null }>;
export type StoredExport = Stored & Readonly<{ id: number; name: string }>;

const fromRow = ({ id, name, definition }: Dataflow<Stored>): StoredExport => ({ id, name, ...definition });

export function storedExports(catalog: Catalog): StoredExport[] {
  return catalog.memo('saved exports', () => listDataflows<Stored>(catalog, KIND).map(fromRow));
}

export function findExport(catalog: Catalog, name: string): StoredExport | undefined {
  const row = findDataflow<Stored>(catalog, KIND, name);
  return row && fromRow(row);
}

export function requireExport(catalog: Catalog, nameOrId: string | number): StoredExport {
  if (typeof nameOrId === 'string') return fromRow(requireDataflow(catalog, KIND, nameOrId));
  const found = storedExports(catalog).find(({ id }) => id === nameOrId);
  if (found === undefined) throw new UserError('not-found', 'The saved export has been deleted.');
  return found;
}

/** Creates an export, or changes `previous`. Returns the ID. */
export function storeExport(
  catalog: Catalog,
  { name, path, tables, ...options }: ExportDefinition,
  previous: StoredExport | undefined,
  agreed: Agreement | null,
): number {
  const rival = storedExports(catalog).find(({ id, settings: other }) => other.path === path && id !== previous?.id);
  if (rival) throw new UserError('conflict', `The saved export "${rival.name}" already writes to ${path}.`);
  const stored = tables.map(({ source, sheet, search, withSystem, ...table }): StoredTable => {
    if (source.kind !== 'dataset' || source.writeIndex !== undefined) {
      throw new UserError('refused', 'Only the current rows of a dataset can be saved as an export.', {
        hint: 'To export a query regularly, make a pipeline of it and export its dataset.',
      });
    }
    const dataset = datasetRef(catalog, source.dataset);
    // Formulas in other workbooks name the sheet, so it keeps its name when the dataset is renamed.
    const kept = sheet ?? (tables.length > 1 ? source.dataset : undefined);
    return {
      dataset,
      sheet: kept,
      search,
      withSystem: withSystem || undefined,
      ...mapColumns(table, columnRefs(catalog, dataset)),
    };
  });
  const chosen = Object.entries(exportOptions.parse(options)).filter(([, value]) => value);
  const given = { path, tables: stored, options: Object.fromEntries(chosen) };
  // Saving it again as it is must not put its file out of date.
  const spelt = (settings: ExportSettings): string => JSON.stringify(definitionOfExport(catalog, { name, settings }));
  const settings = previous && spelt(previous.settings) === spelt(given) ? previous.settings : given;
  const definition: Stored = { settings, agreed, lastRun: previous?.lastRun ?? null };
  return saveDataflow(catalog, KIND, { id: previous?.id, name, dataset: null, definition });
}

/** Leaves the rest alone, as it may have been edited during the run. */
export function recordRun(catalog: Catalog, id: number, run: LastRun): void {
  const change = "UPDATE dataflows SET definition = json_set(definition, '$.lastRun', json(?)) WHERE id = ?";
  catalog.run(change, JSON.stringify(run), id);
}

/** For an output, where a column under a new name is a new attribute. `successors` has its ID by that of the old one. */
export function followInExports(catalog: Catalog, successors: ReadonlyMap<number, number>): void {
  const follow = (key: string, value: unknown): unknown =>
    key === 'attribute' && typeof value === 'number' ? (successors.get(value) ?? value) : value;
  const change = "UPDATE dataflows SET definition = json_set(definition, '$.settings', json(?)) WHERE id = ?";
  for (const { id, settings } of storedExports(catalog)) catalog.run(change, JSON.stringify(settings, follow), id);
}

/** With today's names. */
export function definitionOfExport(
  catalog: Catalog,
  { name, settings }: Pick<StoredExport, 'name' | 'settings'>,
): ExportDefinition {
  const tables = settings.tables.map(({ dataset, sheet, search, withSystem, ...table }): ExportTable => ({
    source: { kind: 'dataset', dataset: datasetName(catalog, dataset) },
    sheet,
    search,
    withSystem,
    ...mapColumns(table, columnNames(catalog, dataset)),
  }));
  return { name, path: settings.path, tables, ...settings.options };
}

/** With today's names, and without the values of filters on what is stricter than the level. A search reads every column. */
export function exportAt(catalog: Catalog, saved: StoredExport, clearance: Clearance): ExportDefinition {
  const definition = definitionOfExport(catalog, saved);
  if (clearance === 'P4') return definition;
  const tables = definition.tables.map((table, index) => {
    const stored = saved.settings.tables[index];
    const dataset = stored && datasetOf(catalog, stored.dataset);
    const shown = (value: string | undefined, sources: readonly (number | undefined)[]): string | undefined =>
      !value || sources.every((id) => id !== undefined && isCleared(clearance, levelsOf(catalog).of(id).level))
        ? value
        : WITHHELD;
    const filters = table.filters?.map((filter, place) => {
      const now = dataset && (dataset.attributes.find(({ name }) => name === filter.column)?.id ?? -dataset.id);
      return { ...filter, value: shown(filter.value, [now, stored?.filters?.[place]?.column.attribute ?? now]) };
    });
    return { ...table, filters, search: shown(table.search, dataset?.attributes.map(({ id }) => id) ?? [undefined]) };
  });
  return { ...definition, tables };
}

export function requireWholeExport(catalog: Catalog, saved: StoredExport, user: User, verb?: 'run'): void {
  if (JSON.stringify(exportAt(catalog, saved, user.clearance)) !== JSON.stringify(definitionOfExport(catalog, saved)))
    throw holdsPrivateValues(saved.name, user, verb);
}

/** A dataset that was deleted and made again under its name takes its place. */
export function datasetOf(catalog: Catalog, ref: DatasetRef): Dataset | undefined {
  if ('project' in ref) return findOutput(catalog, ref.project, ref.role);
  return findDataset(catalog, ref.id) ?? findDataset(catalog, findDeletedDataset(catalog, ref.id)?.name ?? '');
}

export function datasetName(catalog: Catalog, ref: DatasetRef): string {
  const found = datasetOf(catalog, ref);
  if (found) return found.name;
  if ('id' in ref) return findDeletedDataset(catalog, ref.id)?.name ?? '';
  const project = catalog.first<{ name: string }>('SELECT name FROM projects WHERE id = ?', ref.project);
  return outputName(project?.name ?? '', ref.role);
}

function datasetRef(catalog: Catalog, name: string): DatasetRef {
  const found = findDataset(catalog, name);
  const output = listProjects(catalog)
    .flatMap(({ id: project, kind }) => outputRoles(kind).map((role) => ({ project, role })))
    .find((ref) => (found ? datasetOf(catalog, ref)?.id === found.id : datasetName(catalog, ref) === normalName(name)));
  return output ?? { id: requireDataset(catalog, name).id };
}

function columnRefs(catalog: Catalog, ref: DatasetRef): (name: string) => ColumnRef {
  const idsOf = (all: readonly { id: number; name: string }[]): Map<string, number> =>
    new Map(all.map(({ id, name }) => [name, id]));
  const attributes = idsOf(datasetOf(catalog, ref)?.attributes ?? []);
  const unified = idsOf('project' in ref ? unifiedAttributes(catalog, ref.project) : []);
  return (name) => ({ name, attribute: attributes.get(name), unified: unified.get(name) });
}

function columnNames(catalog: Catalog, ref: DatasetRef): (column: ColumnRef) => string {
  const dataset = datasetOf(catalog, ref);
  const attributes = new Map(dataset?.attributes.map(({ id, name }) => [id, name]));
  const present = new Set(attributes.values());
  // Until the project runs again, its output has the earlier name.
  const unified = new Map(
    ('project' in ref ? unifiedAttributes(catalog, ref.project) : [])
      .filter(({ name }) => dataset === undefined || present.has(name))
      .map(({ id, name }) => [id, name]),
  );
  return (column) => unified.get(column.unified ?? 0) ?? attributes.get(column.attribute ?? 0) ?? column.name;
}

function mapColumns<From, To>({ columns, without, filters, sort }: Table<From>, map: (column: From) => To): Table<To> {
  return {
    columns: columns?.map(map),
    without: without?.length ? without.map(map) : undefined,
    filters: filters?.length
      ? filters.map(({ column, operator, value }) => ({ column: map(column), operator, value }))
      : undefined,
    sort: sort?.length ? sort.map(({ column, descending }) => ({ column: map(column), descending })) : undefined,
  };
}
