import { resolve } from 'node:path';
import { checkFormat, MAX_SHEETS, type ExportDefinition, type ExportTable } from '#shared/features/export.ts';
import { decimalMark } from '#shared/features/import.ts';
import { parseClearance } from '#shared/features/privacy.ts';
import { outputRoles, type OutputRole, type ProjectKind } from '#shared/features/project-kinds.ts';
import type { User } from '#shared/features/users.ts';
import { filterOperator } from '#shared/view.ts';
import { datasetName, exportAt, findExport, requireWholeExport } from '#main/features/export/export-store.ts';
import { storedExports, storeExport, type StoredExport } from '#main/features/export/export-store.ts';
import type { YamlValue } from '#main/features/yaml-value.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
import type { Project } from '#main/store/catalog/projects.ts';
import { unlessEmpty } from './settings-entry.ts';

// The `exports` of a definition file: the saved exports that read an output of the project. They name it by its role,
// so that the file can be applied under any project's name.

type TableEntry = Omit<ExportTable, 'source'> & Readonly<{ from: { role: OutputRole } | { dataset: string } }>;
export type ExportEntry = Omit<ExportDefinition, 'tables'> & Readonly<{ tables: readonly TableEntry[] }>;

export function readExports(list: YamlValue | undefined, kind: ProjectKind): ExportEntry[] {
  const names = new Set<string>();
  return (list?.items() ?? []).map((item) => {
    const own = item.fields(
      ...(['name', 'file', 'dated', 'max_privacy', 'withhold', 'tables'] as const),
      ...(['sources_sheet', 'manifest', 'verbatim', 'bom', 'delimiter', 'decimal_mark'] as const),
    );
    const { name = item.missing('name'), file = item.missing('file'), tables = item.missing('tables') } = own;
    if (names.has(normalName(name.text()))) throw name.error(`"${name.text()}" is listed twice.`);
    names.add(normalName(name.text()));
    if (/\p{C}/u.test(file.text())) throw file.error('A path cannot hold control characters.');
    const level = own.max_privacy && parseClearance(own.max_privacy.text());
    if (own.max_privacy && !level) throw own.max_privacy.error('A privacy limit is P1, P2, P3 or P4.');
    if (own.withhold && !level) item.missing('max_privacy');
    const entries = tables.items(MAX_SHEETS).map((table) => readTable(table, kind));
    if (!entries.some(({ from }) => 'role' in from))
      throw tables.error("An export in a project's file needs a table with an output of that project.");
    return {
      name: name.text(),
      path: file.text(),
      tables: entries,
      limit: level && { level, withhold: own.withhold?.choice('columns', 'rows') ?? 'columns' },
      dated: own.dated?.flag(),
      verbatim: own.verbatim?.flag(),
      bom: own.bom?.flag(),
      delimiter: own.delimiter?.text(),
      decimalMark: own.decimal_mark?.choice(...decimalMark.options),
      sourcesSheet: own.sources_sheet?.flag(),
      manifest: own.manifest?.flag(),
    };
  });
}

function readTable(table: YamlValue, kind: ProjectKind): TableEntry {
  const own = table.fields(
    'output',
    'dataset',
    'sheet',
    'columns',
    'without',
    'with_system',
    'filters',
    'search',
    'sort',
  );
  if (own.output && own.dataset) throw own.dataset.error('A table has an output or a dataset, and not both.');
  if (own.columns?.items().length === 0) throw own.columns.error('A table needs at least one column.');
  return {
    from: own.dataset
      ? { dataset: own.dataset.text() }
      : { role: own.output?.choice(...outputRoles(kind)) ?? table.missing('output') },
    sheet: own.sheet?.text(),
    columns: own.columns?.texts(),
    without: own.without?.texts(),
    withSystem: own.with_system?.flag(),
    search: own.search?.text(),
    filters: own.filters?.items().map((filter) => {
      const { column, operator, value } = filter.fields('column', 'operator', 'value');
      return {
        column: column?.text() ?? filter.missing('column'),
        operator: operator?.choice(...filterOperator.options) ?? filter.missing('operator'),
        value: value?.text(),
      };
    }),
    sort: own.sort?.items().map((key) => {
      const { column, descending } = key.fields('column', 'descending');
      return { column: column?.text() ?? key.missing('column'), descending: descending?.flag() ?? false };
    }),
  };
}

function exportsOf(catalog: Catalog, { id }: Project): StoredExport[] {
  return storedExports(catalog).filter(({ settings }) =>
    settings.tables.some(({ dataset }) => 'project' in dataset && dataset.project === id),
  );
}

export function writeExports(catalog: Catalog, project: Project, user: User): object | undefined {
  const entries = exportsOf(catalog, project).map((saved) => {
    const { name, path, tables, limit, ...options } = exportAt(catalog, saved, user.clearance);
    return {
      name,
      file: path,
      dated: options.dated || undefined,
      max_privacy: limit?.level,
      withhold: limit?.withhold === 'rows' ? 'rows' : undefined,
      sources_sheet: options.sourcesSheet || undefined,
      manifest: options.manifest || undefined,
      verbatim: options.verbatim || undefined,
      bom: options.bom || undefined,
      delimiter: options.delimiter,
      decimal_mark: options.decimalMark,
      tables: saved.settings.tables.map(({ dataset }, index) => {
        const { sheet, columns, without, withSystem, filters, search, sort } = tables[index] ?? {};
        const from =
          'project' in dataset && dataset.project === project.id
            ? { output: dataset.role }
            : { dataset: datasetName(catalog, dataset) };
        const keys = sort?.map(({ column, descending }) => ({ column, descending: descending || undefined }));
        return { ...from, sheet, columns, without, with_system: withSystem, filters, search, sort: keys };
      }),
    };
  });
  return unlessEmpty(entries);
}

/** A file never agrees to anything on the user's behalf: what they agreed to before stays, and nothing is added to it. */
export function applyExport(
  catalog: Catalog,
  project: Project,
  entry: ExportEntry,
  folder: string,
  user: User,
): string[] {
  const path = resolve(folder, entry.path);
  const previous = findExport(catalog, entry.name);
  if (previous && !exportsOf(catalog, project).some(({ id }) => id === previous.id))
    return [
      `There is already a saved export named "${previous.name}" that is not this project's, and it stays as it is.`,
    ];
  if (previous) requireWholeExport(catalog, previous, user);
  const tables = entry.tables.map(({ from, ...table }): ExportTable => {
    const dataset = 'role' in from ? datasetName(catalog, { project: project.id, role: from.role }) : from.dataset;
    return { source: { kind: 'dataset', dataset }, ...table };
  });
  const definition = { ...entry, path, tables };
  checkFormat(definition);
  const agreed = previous?.agreed ?? null;
  storeExport(catalog, definition, previous, agreed);
  return agreed?.path === path && agreed.dated === (entry.dated ?? false)
    ? []
    : [`The saved export "${entry.name}" would write to ${path}. It does not run until it has been confirmed.`];
}

export function unlistedExports(catalog: Catalog, project: Project, entries: readonly ExportEntry[]): string[] {
  return exportsOf(catalog, project)
    .filter(({ name }) => !entries.some((entry) => normalName(entry.name) === name))
    .map(({ name }) => `The saved export "${name}" is not in the file, and stays.`);
}
