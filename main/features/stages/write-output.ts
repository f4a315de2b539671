import { join } from 'node:path';
import type { DataType } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import { freeName } from '#shared/names.ts';
import type { OutputRole } from '#shared/features/project-kinds.ts';
import { sql, sqlList, sqlName, sqlType, type Sql } from '#shared/sql.ts';
import type { Commit, StagedSegment } from '#main/commit/commit.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { attributeId, findDataset, requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { listProjects, type Project } from '#main/store/catalog/projects.ts';
import { claimOutput } from '#main/store/catalog/project-outputs.ts';
import type { Layout, SegmentFacts, ValueSource } from '#main/store/tables/segments.ts';
import type { Lineage } from '#main/store/tables/lineage.ts';
import type { RunInputs } from '#main/store/tables/run-inputs.ts';
import type { GatedRows, RowAttribute } from './gated-rows.ts';

/** `column` is its name in the file. Its privacy level is that of the unified attributes that it is made `from`. */
export type OutputColumn = Readonly<{
  name: string;
  column: string;
  type: DataType;
  untyped?: boolean;
  from: readonly Pick<RowAttribute, 'id'>[];
  /** The unified attribute whose values it has, unchanged. */
  copyOf?: number;
}>;

/** A Parquet file, in order, that is to become one of a project's datasets. */
export type NewOutput = Readonly<{
  role: OutputRole;
  path: string;
  rowCount: number;
  columns: readonly OutputColumn[];
  /** The name of the column that identifies a row from run to run. */
  key: string;
  /**
   * For a summary, the attributes that decided its rows, each of which stands for the rows with its key in the output
   * before this one. Otherwise the file has `source_file` and `source_row`.
   */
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
    if (!reserved.has(attribute.name.toLowerCase())) return { ...attribute, from: [attribute], copyOf: attribute.id };
    const name = freeName(attribute.name, (candidate) => taken.has(candidate.toLowerCase()));
    taken.add(name.toLowerCase());
    warnings.push(`The attribute "${attribute.name}" is kept as "${name}", as the project adds a column of its name.`);
    return { ...attribute, name, from: [attribute], copyOf: attribute.id };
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

/** Some of an output's rows, in one file. `values` is by column name. */
export type OutputPart = Readonly<{ path: string } | { file: string }> &
  Readonly<{
    rowCount: number;
    values: ReadonlyMap<string, ValueSource>;
    source: Pick<SegmentFacts, 'sourceFile' | 'sourceRow'>;
    layout?: Pick<Layout, 'input' | 'madeBy'>;
  }>;

/** One of a project's datasets, as a run has computed it. */
export type ProjectOutput<Column> = Readonly<{
  role: OutputRole;
  columns: readonly Column[];
  /** The name of the column that identifies a row from run to run. */
  key: string;
  parts: readonly OutputPart[];
  lineage: (columns: readonly (Column & Readonly<{ id: number }>)[]) => Lineage;
  inputs: RunInputs;
}>;

/** Makes the parts the output's rows, in place of those of the last run. */
export function commitOutput<Column extends Pick<OutputColumn, 'name' | 'type' | 'untyped'>>(
  commit: Commit,
  projectId: number,
  output: ProjectOutput<Column>,
): Dataset {
  const { catalog } = commit;
  const project = runningProject(catalog, projectId);
  const dataset = claimOutput(catalog, project, output.role);
  const columns = output.columns.map((column) => ({ ...column, id: attributeId(catalog, dataset, column.name) }));
  let rowCount = 0;
  const segments = output.parts.map(({ values, source, layout, ...part }): StagedSegment => {
    const offset = rowCount;
    rowCount += part.rowCount;
    const attributes = Object.fromEntries(columns.map(({ id, name }) => [id, values.get(name)!]));
    return {
      ...part,
      role: 'rows',
      firstOrdinal: offset,
      lastOrdinal: rowCount - 1,
      layout: { attributes, record: null, ...layout },
      facts: { ordinal: { offset }, ...source },
    };
  });
  commit.write(dataset, {
    kind: 'run',
    summary: `Ran "${project.name}"`,
    counts: { inserted: rowCount, updated: 0, deleted: findDataset(catalog, dataset)?.rowCount ?? 0 },
    after: {
      attributes: columns.map(({ id, name, type, untyped = false }) => ({ id, name, type, untyped })),
      key: columns.filter(({ name }) => name === output.key).map(({ id }) => id),
      nextOrdinal: rowCount,
    },
    segments,
    replaces: 'rows',
    lineage: output.lineage(columns),
    inputs: output.inputs,
  });
  return requireDataset(catalog, dataset);
}

export function runningProject(catalog: Catalog, id: number): Project {
  const project = listProjects(catalog).find((one) => one.id === id);
  if (project === undefined) throw new UserError('not-found', 'The project was deleted while it ran.');
  return project;
}
