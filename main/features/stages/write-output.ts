import { join } from 'node:path';
import type { DataType } from '#shared/data-type.ts';
import { freeName } from '#shared/names.ts';
import type { OutputRole } from '#shared/features/project-kinds.ts';
import { sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import { followRenames } from '#main/privacy/follow-renames.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { addSegment, type NumberSource } from '#main/store/tables/segments.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { forgetBefore, recordWrite, type Author } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { attributeId, findDataset } from '#main/store/catalog/datasets.ts';
import type { Project } from '#main/store/catalog/projects.ts';
import type { AdoptSegment } from '#main/store/workspace/workspace.ts';
import { mapNewAttributes } from '#main/store/catalog/mappings.ts';
import { claimOutput } from '#main/store/catalog/project-outputs.ts';
import type { GatedRows, RowAttribute } from './gated-rows.ts';

/** `column` is its name in the file. Its privacy level is that of the unified attributes that it is made `from`. */
export type OutputColumn = Readonly<{
  name: string;
  column: string;
  type: DataType;
  untyped?: boolean;
  from: readonly Pick<RowAttribute, 'id'>[];
}>;

/** A Parquet file, in order, that is to become one of a project's datasets. */
export type NewOutput = Readonly<{
  role: OutputRole;
  path: string;
  rowCount: number;
  columns: readonly OutputColumn[];
  /** The name of the column that identifies a row from run to run. */
  key: string;
  /** For a summary, the attributes that decided its rows. Otherwise the file has `source_file` and `source_row`. */
  groupedBy?: readonly RowAttribute[];
  warnings: readonly string[];
}>;

/** The unified attributes as columns of an output. One that has the name of an added column gets a number. */
export function carriedColumns(
  attributes: readonly RowAttribute[],
  added: readonly string[],
): Pick<NewOutput, 'columns' | 'warnings'> {
  const reserved = new Set(added.map((name) => name.toLowerCase()));
  const taken = new Set([...reserved, ...attributes.map(({ name }) => name.toLowerCase())]);
  const warnings: string[] = [];
  const columns = attributes.map((attribute) => {
    if (!reserved.has(attribute.name.toLowerCase())) return { ...attribute, from: [attribute] };
    const name = freeName(attribute.name, (candidate) => taken.has(candidate.toLowerCase()));
    taken.add(name.toLowerCase());
    warnings.push(`The attribute "${attribute.name}" is kept as "${name}", as the project adds a column of its name.`);
    return { ...attribute, name, from: [attribute] };
  });
  return { columns, warnings };
}

export type Computed = Readonly<{
  /** Gives `row`, as in the unified rows, and the columns under their names. A row that it lacks gets nulls. */
  query: Sql;
  columns: readonly Readonly<{ name: string; type: DataType }>[];
  /** Every attribute that was compared or learnt from. */
  from: readonly Pick<RowAttribute, 'id'>[];
}>;

/** The unified rows, in order and with their provenance, plus computed columns. */
export async function unifiedPlus(
  { unified, engine, folder, signal }: OutputWriter,
  role: OutputRole,
  computed: Computed,
  onProgress?: (fraction: number) => void,
): Promise<NewOutput> {
  const added = computed.columns.map((one, index) => ({ ...one, column: `added${index}`, from: computed.from }));
  const carried = carriedColumns(
    unified.attributes,
    added.map(({ name }) => name),
  );
  const values = added.map(
    ({ name, column, type }) => sql`CAST(c.${sqlName(name)} AS ${sqlType(type)}) AS ${sqlName(column)}`,
  );
  const path = join(folder, `output-${role}.parquet`);
  const rowCount = await writeParquet(
    engine,
    sql`SELECT u.* EXCLUDE (row), ${sqlList(values)}
      FROM (${unified.query}) u LEFT JOIN (${computed.query}) c ON c.row = u.row ORDER BY u.row`,
    path,
    { signal, onProgress },
  );
  if (rowCount !== unified.dataset.rowCount) throw new Error('A row was computed more than once.');
  return { role, path, rowCount, columns: [...carried.columns, ...added], key: 'tamr_id', warnings: carried.warnings };
}

type OutputWriter = Pick<Reader, 'engine' | 'signal'> & Readonly<{ unified: GatedRows; folder: string }>;

type Making = Readonly<{ project: Project; unified: number; definition: string; author: Author }>;

/** Returns the dataset's ID. */
export function commitOutput(catalog: Catalog, adopt: AdoptSegment, making: Making, output: NewOutput): number {
  const { project, unified, definition, author } = making;
  const { rowCount, groupedBy } = output;
  const dataset = claimOutput(catalog, project, output.role);
  const previous = findDataset(catalog, dataset);
  const columns = output.columns.map((column) => ({ ...column, id: attributeId(catalog, dataset, column.name) }));
  const idsOf = (attributes: readonly { id: number }[]): number[] => attributes.map(({ id }) => id);
  const { writeIndex } = recordWrite(catalog, {
    dataset,
    kind: 'run',
    summary: `Ran "${project.name}"`,
    author,
    counts: { inserted: rowCount, updated: 0, deleted: previous?.rowCount ?? 0 },
    replacesAll: true,
    after: {
      attributes: columns.map(({ id, name, type, untyped = false }) => ({ id, name, type, untyped })),
      key: idsOf(columns.filter(({ name }) => name === output.key)),
      rowCount,
      nextOrdinal: rowCount,
    },
    lineage: {
      columns: Object.fromEntries(columns.map(({ id, from }) => [id, idsOf(from)])),
      rows: idsOf(groupedBy ?? []),
      order: [],
      datasets: [unified],
      definition,
      ...(groupedBy && { isSummary: true }),
    },
  });
  // The output before this one is kept; older ones go.
  if (previous) forgetBefore(catalog, dataset, previous.writeIndex);
  if (rowCount > 0) {
    const stored = columns.map(
      ({ id, column, type }) => [id, { kind: 'stored', column: { field: column, storedType: type } }] as const,
    );
    const origin = (field: string): NumberSource => (groupedBy ? { value: null } : { field });
    addSegment(catalog, dataset, writeIndex, {
      file: adopt(output.path),
      role: 'rows',
      rowCount,
      firstOrdinal: 0,
      lastOrdinal: rowCount - 1,
      layout: { attributes: Object.fromEntries(stored), record: null },
      facts: { ordinal: { offset: 0 }, sourceFile: origin('source_file'), sourceRow: origin('source_row') },
    });
  }
  followRenames(catalog, dataset);
  mapNewAttributes(catalog, dataset);
  return dataset;
}
