import { UserError } from '#shared/errors.ts';
import type { MasteredRecord } from '#shared/features/mastering.ts';
import { joinedIn, sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { textOf } from '#shared/text-of.ts';
import { requireKind } from '#shared/features/project-kinds.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openView } from '#main/query/checked-view.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
import { findProjectFile } from '#main/store/catalog/project-files.ts';
import { requireProject, type Project } from '#main/store/catalog/projects.ts';
import { findOutput } from '#main/store/catalog/project-outputs.ts';
import { gatedRows, type GatedRows, type RowAttribute } from '#main/features/stages/gated-rows.ts';
import { stageSummary } from '#main/features/stages/stage-basis.ts';
import { runFiles, type MasteringSummary } from './run-files.ts';
import type { ScoredPairs } from './model/review.ts';

const MAX_VALUE_LENGTH = 2_000;
const LABEL_VALUES = 3;
const MAX_LABEL_LENGTH = 200;

/** What the last run left, as one reader may see it. */
export type LastRun = Readonly<{
  project: Project;
  summary: MasteringSummary;
  /** NAME_clusters. */
  rows: GatedRows;
  /** Its attributes but for the system's and the computed, under their unified names. */
  shown: readonly RowAttribute[];
  golden: Dataset | undefined;
  members: Sql;
  clusters: Sql;
  decisions: Sql | null;
  scored: ScoredPairs;
}>;

/**
 * Every mastering command starts here, and is refused unless the reader may see the clusters. Scores reveal each
 * attribute that the model compared, so they need clearance for all of those, even if the clusters' level has been
 * lowered.
 */
export async function openLastRun(name: string, reader: Reader, needs: 'clusters' | 'scores'): Promise<LastRun> {
  const { workspace } = reader;
  const { dataset, ...last } = await workspace.read((catalog) => {
    const project = requireProject(catalog, name);
    requireKind(project, 'mastering');
    const output = findOutput(catalog, project.id, 'clusters');
    const summary = stageSummary<MasteringSummary>(catalog, project.id);
    if (output === undefined || summary === null)
      throw new UserError('refused', `"${project.name}" has no clusters yet.`, { hint: 'Run it first.' });
    const pathOf = (kept: string): string | undefined => {
      const found = findProjectFile(catalog, project.id, kept);
      return found && workspace.segmentPath(found.file);
    };
    const log = pathOf(runFiles.decisions);
    return {
      project,
      summary,
      dataset: output,
      golden: findOutput(catalog, project.id, 'golden_records'),
      members: parquetScan(pathOf(runFiles.members)!),
      clusters: parquetScan(pathOf(runFiles.clusters)!),
      decisions: log === undefined ? null : parquetScan(log),
      scored: { model: summary.model, pairsFile: pathOf(runFiles.pairs)! },
    };
  });
  const used = last.summary.attributes.filter(({ isUsed }) => isUsed).map(({ inClusters }) => inClusters);
  const rows = await openOutput(dataset, reader, [
    'tamr_id',
    'cluster_id',
    'match_confidence',
    ...(needs === 'scores' ? used : []),
  ]);
  const shown = last.summary.attributes.flatMap(({ name: unified, inClusters }) =>
    rows.attributes.filter((one) => one.name === inClusters).map((one) => ({ ...one, name: unified })),
  );
  return { ...last, rows, shown };
}

export function noSuchCluster(id: number): UserError {
  return new UserError('not-found', `There is no cluster ${id}.`, { hint: 'A run may have merged it into another.' });
}

/** Refused if one of the `needed` columns is above the reader's clearance. */
export async function openOutput(dataset: Dataset, reader: Reader, needed: readonly string[]): Promise<GatedRows> {
  const source = { kind: 'dataset', dataset: dataset.name, writeIndex: dataset.writeIndex } as const;
  // The gate refuses a view that is sorted by a withheld column. These rows are read in no order.
  const sort = needed.map((column) => ({ column, descending: false }));
  return gatedRows(await openView({ source, sort }, reader), dataset);
}

export function valueTexts(attributes: readonly RowAttribute[]): Sql {
  const texts = attributes.map(({ column, type }) => {
    const text = textOf(sqlName(column), type);
    return sql`CASE WHEN length(${text}) > ${MAX_VALUE_LENGTH} THEN left(${text}, ${MAX_VALUE_LENGTH}) || '…' ELSE ${text} END`;
  });
  return sql`CAST([${sqlList(texts)}] AS VARCHAR[])`;
}

export type RecordAt = MasteredRecord & Readonly<{ confidence: number }>;
type RecordRow = [string, string, string, number, string | null, string | null, string | null, (string | null)[]];

/** By row number. */
export async function readRecords(
  { rows, shown }: Pick<LastRun, 'rows' | 'shown'>,
  wanted: readonly number[],
  { engine, workspace, signal }: Reader,
): Promise<Map<number, RecordAt>> {
  if (wanted.length === 0) return new Map();
  const showsSource = rows.attributes.some(({ name }) => name === 'origin_source_name');
  const found = (await engine.rows(
    sql`SELECT row, ${sqlList(['tamr_id', 'cluster_id', 'match_confidence'].map(rows.columnOf))},
        ${showsSource ? rows.columnOf('origin_source_name') : null}, source_file, source_row, ${valueTexts(shown)}
      FROM (${rows.query}) WHERE ${joinedIn(sql`row`, wanted)}`,
    { signal },
  )) as RecordRow[];
  return workspace.read(
    (catalog) =>
      new Map(
        found.map(([row, id, cluster, confidence, source, file, record, values]) => {
          const uri = catalog.first<{ uri: string }>('SELECT uri FROM source_files WHERE id = ?', Number(file))?.uri;
          const origin = uri === undefined || record === null ? null : { uri, record: Number(record) };
          return [Number(row), { id, cluster: Number(cluster), confidence, source, origin, values }];
        }),
      ),
  );
}

/** By row number, with only the first few compared values, as a line that tells the record from others. */
export async function readLabels(
  { rows, shown, summary }: LastRun,
  wanted: readonly number[],
  reader: Reader,
): Promise<Map<number, Pick<MasteredRecord, 'id' | 'cluster'> & { label: string }>> {
  const compared = new Set(summary.model.comparisons.map(({ attribute }) => attribute));
  const labelling = shown.filter(({ name }) => compared.has(name)).slice(0, LABEL_VALUES);
  const records = await readRecords({ rows, shown: labelling }, wanted, reader);
  return new Map(
    Array.from(records, ([row, { id, cluster, values }]) => [
      row,
      { id, cluster, label: values.filter(Boolean).join(' · ').slice(0, MAX_LABEL_LENGTH) },
    ]),
  );
}
