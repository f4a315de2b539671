import { UserError } from '#shared/errors.ts';
import { MAX_DECIDED_RECORDS, type Decided, type DecisionInfo, type NewDecision } from '#shared/features/mastering.ts';
import { countOf } from '#shared/names.ts';
import { joinedIn, sql, sqlList } from '#shared/sql.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { changeProjectFile } from '#main/features/stages/project-files.ts';
import {
  lacksRecords,
  placesOf,
  readLog,
  notUndone,
  withDecisions,
  withUndone,
  type Decision,
} from './decision-log.ts';
import { runFiles, recordKey } from '../run-files.ts';
import { noSuchCluster, readLabels, type LastRun } from '../last-run.ts';
import { Resolution, type DecisionFacts } from './resolve-decisions.ts';

const LISTED_RECORDS = 2;

type Member = Readonly<{ key: string; cluster: number }>;

async function findRecords(last: LastRun, ids: readonly string[], { engine, signal }: Reader): Promise<Member[]> {
  const rows = await engine.rows(
    sql`SELECT id, key, cluster_id FROM (SELECT unnest([${sqlList(ids)}]) AS id)
      JOIN ${last.members} ON key = ${recordKey(last.project.salt, sql`id`)} WHERE row IS NOT NULL`,
    { signal },
  );
  const found = new Map(rows.map(([id, key, cluster]) => [id, { key: key as string, cluster: Number(cluster) }]));
  return ids.map((id) => {
    const member = found.get(id);
    if (member !== undefined) return member;
    throw new UserError('not-found', `No record in "${last.rows.dataset.name}" has the tamr_id "${id}".`);
  });
}

async function keysIn(last: LastRun, clusters: readonly number[], { engine, signal }: Reader): Promise<string[]> {
  const rows = await engine.rows(
    sql`SELECT key, cluster_id FROM ${last.members} WHERE row IS NOT NULL AND ${joinedIn(sql`cluster_id`, clusters)}
      ORDER BY row LIMIT ${MAX_DECIDED_RECORDS + 1}`,
    { signal },
  );
  if (rows.length > MAX_DECIDED_RECORDS)
    throw new UserError('refused', `A decision can be about ${countOf(MAX_DECIDED_RECORDS, 'record')} at most.`);
  const found = new Set(rows.map(([, cluster]) => Number(cluster)));
  for (const cluster of clusters) if (!found.has(cluster)) throw noSuchCluster(cluster);
  return rows.map(([key]) => key as string);
}

async function factsOf(last: LastRun, decision: NewDecision, reader: Reader): Promise<Omit<DecisionFacts, 'id'>> {
  const { kind } = decision;
  if (kind === 'lock') return { kind, records: await keysIn(last, [decision.cluster], reader), others: [] };
  if (kind === 'merge') {
    if (new Set(decision.clusters).size < 2) throw new UserError('refused', 'A merge needs two different clusters.');
    return { kind, records: await keysIn(last, decision.clusters, reader), others: [] };
  }
  const members = await findRecords(last, decision.records, reader);
  const keys = new Set(members.map(({ key }) => key));
  const records = [...keys];
  if (kind !== 'split') {
    if (keys.size < 2) throw new UserError('refused', 'A pair needs two different records.');
    return kind === 'match'
      ? { kind, records, others: [] }
      : { kind, records: records.slice(0, 1), others: records.slice(1) };
  }
  const clusters = [...new Set(members.map(({ cluster }) => cluster))];
  if (clusters.length > 1) throw new UserError('refused', 'The records to split off must be in one cluster.');
  const others = (await keysIn(last, clusters, reader)).filter((key) => !keys.has(key));
  if (others.length > 0) return { kind, records, others };
  throw new UserError('refused', `Those are all the records of cluster ${clusters[0]}, so none would be left.`);
}

export async function decide(last: LastRun, decision: NewDecision, reader: Reader): Promise<Decided> {
  const facts = await factsOf(last, decision, reader);
  let decided: Decided = { id: 0, overruled: [] };
  await changeProjectFile(reader, last.project.id, runFiles.decisions, async (file) => {
    const log = await readLog(file, reader);
    const made = { ...facts, id: (log.at(-1)?.id ?? 0) + 1, user: reader.actor.name, at: new Date().toISOString() };
    decided = { id: made.id, overruled: overruledBy(made, notUndone(log)) };
    return withDecisions(file, [made]);
  });
  return decided;
}

/** Refuses what would not hold. */
function overruledBy(made: DecisionFacts, earlier: readonly Decision[]): number[] {
  const own = new Set(made.records);
  if (
    made.kind === 'lock' &&
    earlier.some(({ kind, records }) => kind === 'lock' && records.some((key) => own.has(key)))
  )
    throw new UserError('refused', 'This cluster is locked already.');
  const [before, after] = [new Resolution(earlier).overruled, new Resolution([...earlier, made]).overruled];
  if (after.has(made.id))
    throw new UserError('refused', 'This would change a locked cluster.', { hint: 'Unlock it first.' });
  const overruled = [...after].filter((id) => !before.has(id)).sort((a, b) => a - b);
  if (made.kind !== 'lock' || overruled.length === 0) return overruled;
  throw new UserError('refused', `Decision ${overruled[0]} changes this cluster, so it cannot be locked as it is.`, {
    hint: 'Run the project to apply that decision, or undo it.',
  });
}

/** Undoes the latest decision that fits what is given. Gives its ID. */
export async function undoDecision(
  last: LastRun,
  { id: wanted, pair }: Readonly<{ id?: number; pair?: readonly string[] }>,
  reader: Reader,
): Promise<number> {
  const keys = pair && (await findRecords(last, pair, reader)).map(({ key }) => key);
  const fits = ({ id, kind, records, others }: Decision): boolean =>
    id === (wanted ?? id) &&
    (!keys ||
      ((kind === 'match' || kind === 'not-match') && [...records, ...others].every((key) => keys.includes(key))));
  let undone = 0;
  await changeProjectFile(reader, last.project.id, runFiles.decisions, async (file) => {
    const decision = notUndone(await readLog(file, reader)).findLast(fits);
    if (file === null || decision === undefined)
      throw new UserError('not-found', `There is no decision ${wanted === undefined ? '' : `${wanted} `}to undo.`);
    undone = decision.id;
    return withUndone(file, undone);
  });
  return undone;
}

/** The latest first. */
export async function listDecisions(
  last: LastRun,
  { offset = 0, limit }: Readonly<{ offset?: number; limit: number }>,
  reader: Reader,
): Promise<{ total: number; decisions: DecisionInfo[] }> {
  const all = notUndone(await readLog(last.decisions, reader));
  const { overruled } = new Resolution(all);
  const page = all.toReversed().slice(offset, offset + limit);
  const places = await placesOf(page, last.members, reader);
  const listed = page.map(({ records, others }) =>
    [...new Set([records[0], others[0], records.at(-1), ...records])]
      .flatMap((key) => places.get(key ?? '')?.row ?? [])
      .slice(0, LISTED_RECORDS),
  );
  const labels = await readLabels(last, listed.flat(), reader);
  const statusOf = (decision: Decision): DecisionInfo['status'] => {
    if (overruled.has(decision.id)) return 'overruled';
    if (lacksRecords(decision, places)) return 'records-gone';
    return decision.id > last.summary.lastDecision ? 'waiting' : 'applied';
  };
  const decisions = page.map((decision, index) => {
    const { id, kind, user, at, records, others } = decision;
    const shown = (listed[index] ?? []).flatMap((row) => labels.get(row) ?? []);
    return {
      id,
      kind,
      user,
      at,
      status: statusOf(decision),
      recordCount: records.length + others.length,
      records: shown,
    };
  });
  return { total: all.length, decisions };
}
