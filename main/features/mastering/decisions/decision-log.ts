import { sql, type Sql } from '#shared/sql.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { DecisionFacts } from './resolve-decisions.ts';

/** One that is undone stays in the log, so that its ID is not used again. */
export type Decision = DecisionFacts & Readonly<{ user: string; at: string; undone: boolean }>;

type Runner = Pick<Reader, 'engine' | 'signal'>;

/** The oldest first. */
export async function readLog(log: Sql | null, { engine, signal }: Runner): Promise<Decision[]> {
  if (log === null) return [];
  const decisions: Decision[] = [];
  const query = sql`SELECT CAST(to_json({id: id, kind: kind, records: records, others: others, "user": author,
    "at": made_at, undone: undone}) AS VARCHAR) FROM ${log} ORDER BY id`;
  for await (const [lines = []] of engine.stream(query, { signal }))
    for (const line of lines) decisions.push(JSON.parse(line as string) as Decision);
  return decisions;
}

export function notUndone(decisions: readonly Decision[]): Decision[] {
  return decisions.filter(({ undone }) => !undone);
}

export function withDecisions(log: Sql | null, made: readonly Omit<Decision, 'undone'>[]): Sql {
  const json = JSON.stringify(made, ['id', 'kind', 'records', 'others', 'user', 'at']);
  const type = sql`STRUCT(id INTEGER, kind VARCHAR, records UUID[], others UUID[], "user" VARCHAR, "at" VARCHAR)[]`;
  const added = sql`SELECT d.id, d.kind, d.records, d.others, d."user" AS author, d."at" AS made_at, FALSE AS undone
    FROM (SELECT unnest(CAST(CAST(${json} AS JSON) AS ${type})) AS d)`;
  return log ? sql`FROM ${log} UNION ALL ${added}` : added;
}

export function withUndone(log: Sql, id: number): Sql {
  return sql`SELECT * REPLACE (undone OR id = ${id} AS undone) FROM ${log}`;
}

/** One literal, as the engine is slow to parse a list of thousands. */
function keyList(keys: readonly string[]): Sql {
  return sql`CAST(${`[${keys.join()}]`} AS UUID[])`;
}

export type Place = Readonly<{ row: number; cluster: number }>;

/** Where the decisions' records are among `members`, which gives `key`, `row` and `cluster_id`. Some may be gone. */
export async function placesOf(
  decisions: readonly DecisionFacts[],
  members: Sql,
  { engine, signal }: Runner,
): Promise<Map<string, Place>> {
  const keys = [...new Set(decisions.flatMap(({ records, others }) => [...records, ...others]))];
  if (keys.length === 0) return new Map();
  const rows = await engine.rows(
    sql`SELECT key, row, cluster_id FROM ${members} WHERE row IS NOT NULL AND key IN (SELECT unnest(${keyList(keys)}))`,
    { signal },
  );
  return new Map(rows.map(([key, row, cluster]) => [key as string, { row: Number(row), cluster: Number(cluster) }]));
}

/** Whether too few of its records are left for it to say anything. */
export function lacksRecords({ kind, records, others }: DecisionFacts, places: ReadonlyMap<string, Place>): boolean {
  return [...records, ...others].filter((key) => places.has(key)).length < (kind === 'lock' ? 1 : 2);
}
