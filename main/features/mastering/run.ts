import { join } from 'node:path';
import { types } from '#shared/data-type.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import { countOf } from '#shared/names.ts';
import { sql, sqlList, sqlName, type Sql } from '#shared/sql.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { move } from '#main/system/files.ts';
import { scanProjectFile } from '#main/features/stages/project-files.ts';
import { stageSummary } from '#main/features/stages/stage-basis.ts';
import type { StageResult, StageRun } from '#main/features/stages/stage.ts';
import { unifiedPlus, type OutputColumn } from '#main/features/stages/write-output.ts';
import { numberedMembers } from './cluster-ids.ts';
import { constraintsOf } from './decisions/constraints.ts';
import { lacksRecords, placesOf, readLog, notUndone } from './decisions/decision-log.ts';
import { choiceOf, writeGoldenRecords } from './golden-records.ts';
import { runFiles, recordKey, type MasteringSummary } from './run-files.ts';
import { matchRecords } from './model/match-records.ts';

export async function runMastering(run: StageRun): Promise<StageResult> {
  const { workspace, engine, signal, project, settings, unified, usable, folder } = run;
  const step = (stage: string, from: number, to: number): ((fraction: number) => void) => {
    run.report({ stage, fraction: from });
    return (fraction) => run.report({ stage, fraction: from + fraction * (to - from) });
  };
  const onProgress = step('Matching records', 0, 0.75);
  const sources = await sourceNames(run);
  const records = recordsOf(run, sources);
  const attributes = unified.attributes.filter(({ name }) => !isSystemAttribute(name));
  const choices = await Promise.all(attributes.map((attribute) => choiceOf(run, attribute, sources)));

  const keyed = sql`(SELECT ${recordKey(project.salt, unified.columnOf('tamr_id'))} AS key, row, 0 AS cluster_id
    FROM (${unified.query}))`;
  const log = await readLog(await scanProjectFile(workspace, project.id, runFiles.decisions), run);
  const decisions = notUndone(log);
  const places = await placesOf(decisions, keyed, run);
  await using working = await workspace.scratch.newFolder();
  const matched = await matchRecords({
    engine,
    signal,
    onProgress,
    records,
    settings,
    ...constraintsOf(decisions, places),
    attributes: usable,
    folder: working.path,
  });
  const pairsFile = join(folder, 'pairs.parquet');
  await move(matched.pairsFile, pairsFile);
  const found = parquetScan(matched.clustersFile);

  const last = await workspace.read((catalog) => stageSummary<MasteringSummary>(catalog, project.id));
  const numbering = {
    found: sql`SELECT key, row, cluster FROM ${keyed} JOIN ${found} USING (row)`,
    before: await scanProjectFile(workspace, project.id, runFiles.members),
    run: (last?.run ?? 0) + 1,
    nextId: last?.nextClusterId ?? 1,
    recordCount: unified.dataset.rowCount,
  };
  const membersFile = join(folder, 'members.parquet');
  const memberCount = await writeParquet(engine, numberedMembers(numbering), membersFile, {
    signal,
    onProgress: step('Numbering clusters', 0.75, 0.8),
  });
  const members = parquetScan(membersFile);

  const placed = sql`SELECT row, cluster_id, match_confidence FROM ${members} m JOIN ${found} f USING (row)`;
  const compared = [...usable, ...unified.attributes.filter(({ name }) => name === 'origin_source_name')];
  const columns = [
    { name: 'cluster_id', type: types.long },
    { name: 'match_confidence', type: types.double },
  ];
  const clusters = await unifiedPlus(
    run,
    'clusters',
    { query: placed, columns, from: compared },
    step('Writing clusters', 0.8, 0.85),
  );
  const golden = await writeGoldenRecords(run, placed, choices, compared, step('Choosing golden values', 0.85, 1));

  const highestId = await engine.count(sql`SELECT max(cluster_id) FROM ${members}`, { signal });
  const nameIn = (outputs: readonly OutputColumn[], column: string): string =>
    outputs.find((output) => output.column === column)?.name ?? '';
  const summary: MasteringSummary = {
    model: matched.model,
    run: numbering.run,
    nextClusterId: Math.max(numbering.nextId, highestId + 1),
    clusterCount: golden.output.rowCount,
    duplicateCount: golden.duplicateCount,
    lastDecision: log.at(-1)?.id ?? 0,
    attributes: choices.map(({ attribute, rule }) => ({
      name: attribute.name,
      inClusters: nameIn(clusters.columns, attribute.column),
      inGolden: nameIn(golden.output.columns, attribute.column),
      isUsed: usable.includes(attribute),
      rule,
    })),
  };
  const pairCount = await engine.count(sql`SELECT count(*) FROM ${parquetScan(pairsFile)}`, { signal });
  const orphaned = decisions.filter((decision) => lacksRecords(decision, places)).length;
  const orphanWarning = `The records of ${countOf(orphaned, 'decision')} are no longer in the unified dataset. A row keeps its identity from one import to the next only if its dataset has a key.`;
  return {
    outputs: [clusters, golden.output],
    files: {
      [runFiles.members]: { path: membersFile, rowCount: memberCount },
      [runFiles.clusters]: { path: golden.clustersFile, rowCount: golden.output.rowCount },
      [runFiles.pairs]: { path: pairsFile, rowCount: pairCount },
    },
    summary,
    warnings: orphaned > 0 ? [orphanWarning] : [],
  };
}

const sourceOf = ({ unified }: StageRun): Sql => sql`coalesce(${unified.columnOf('origin_source_name')}, '')`;

/** In the order of their first rows. */
async function sourceNames(run: StageRun): Promise<string[]> {
  const query = sql`SELECT ${sourceOf(run)} FROM (${run.unified.query}) GROUP BY ALL ORDER BY min(row)`;
  return (await run.engine.rows(query, { signal: run.signal })).flat() as string[];
}

/** The rows as the model takes them. */
function recordsOf(run: StageRun, sources: readonly string[]): Sql {
  return sql`SELECT row, list_position([${sqlList(sources)}], ${sourceOf(run)}) - 1 AS source,
    ${sqlList(run.usable.map(({ column }) => sqlName(column)))} FROM (${run.unified.query})`;
}
