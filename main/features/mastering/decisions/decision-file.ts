import type { Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { decisionLabels, MAX_DECIDED_RECORDS, type DecisionKind } from '#shared/features/mastering.ts';
import { describeImported, type ReviewImported } from '#shared/features/review-files.ts';
import { groupBy } from '#shared/group-by.ts';
import { countOf, looseName } from '#shared/names.ts';
import { sql, type Sql } from '#shared/sql.ts';
import type { Exported } from '#shared/view.ts';
import type { Call } from '#main/features/services.ts';
import { changeProjectFile } from '#main/features/stages/project-files.ts';
import { NOT_FOUND, readReviewFile, reviewPrivacy, writeReviewFile } from '#main/features/stages/review-file.ts';
import type { ListedRecord, ReviewTable } from '#main/features/stages/review-file.ts';
import type { NewEvent } from '#main/privacy/audit-log.ts';
import { openLastRun, type LastRun } from '../last-run.ts';
import { recordKey, recordKeyOf, runFiles } from '../run-files.ts';
import { notUndone, readLog, withDecisions } from './decision-log.ts';
import { Resolution, type DecisionFacts } from './resolve-decisions.ts';

// The file has a row for each record of a decision. Records on side 1 are kept apart from those on side 2.

function tableOf({ project, rows, shown }: LastRun): ReviewTable {
  const own = ['decision', 'kind', 'side', 'decided_by', 'decided_at'];
  return { subject: `the decisions of "${project.name}"`, own, rows, attributes: shown };
}

export async function exportDecisions({ project, path }: Input<'mastering.export'>, call: Call): Promise<Exported> {
  const last = await openLastRun(project, call, 'scores');
  const table = tableOf(last);
  const log = last.decisions ?? sql`(${withDecisions(null, [])})`;
  return writeReviewFile(table, await reviewPrivacy(table, call), path, call, (records) => {
    const side = (number: string, keys: Sql): Sql =>
      sql`SELECT id AS number, kind, author, made_at, ${number} AS side, unnest(${keys}) AS key FROM ${log} WHERE NOT undone`;
    // A decision that has too few of its records left says nothing.
    return sql`SELECT r.*, CAST(number AS VARCHAR) AS decision, kind, side, author AS decided_by, made_at AS decided_at
      FROM (${side('1', sql`records`)} UNION ALL ${side('2', sql`others`)}) d
      JOIN ${records} r ON d.key = ${recordKey(last.project.salt, sql`r.id`)}
      QUALIFY kind = 'lock' OR count(*) OVER (PARTITION BY number) > 1
      ORDER BY number, side, r.row`;
  });
}

type Listed = Omit<DecisionFacts, 'id'> & Readonly<{ first: ListedRecord }>;

const kinds = new Map(
  (Object.entries(decisionLabels) as [DecisionKind, string][]).flatMap(([kind, label]) =>
    [kind, label].map((name) => [looseName(name), kind] as const),
  ),
);

/** The decision that these rows of the file spell, or what is wrong with them. */
function decisionOf(rows: readonly ListedRecord[], salt: string): Listed | string {
  const [kind, ...rest] = rows.map(({ cells }) => kinds.get(looseName(cells[1]!)));
  if (kind === undefined || rest.some((other) => other !== kind))
    return 'A decision has one kind, which is match, not-match, merge, split or lock. See';
  if (rows[0]!.cells[0] === '') return 'The number of the decision is missing on';
  if (rows.length > MAX_DECIDED_RECORDS)
    return `A decision can be about ${countOf(MAX_DECIDED_RECORDS, 'record')} at most. See`;
  if (kind.endsWith('match') ? rows.length !== 2 : kind !== 'lock' && rows.length < 2)
    return 'A match or not-match needs two rows, and a merge or split at least two. See';
  if (kind === 'split' && rows.some(({ cells }) => !/^[12]$/.test(cells[2]!)))
    return 'Each row of a split needs side 1 or 2. See';
  const isOther = ({ cells }: ListedRecord, at: number): boolean =>
    kind === 'not-match' ? at === 1 : kind === 'split' && cells[2] === '2';
  const keysOf = (some: readonly ListedRecord[]): string[] => some.map(({ id }) => recordKeyOf(salt, id ?? ''));
  const records = keysOf(rows.filter((row, at) => !isOther(row, at)));
  return { kind, records, others: keysOf(rows.filter(isOther)), first: rows[0]! };
}

const spelling = ({ kind, records, others }: Omit<DecisionFacts, 'id'>): string =>
  JSON.stringify([kind, [records.toSorted().join(), others.toSorted().join()].sort()]);

const numbered = <One>(all: readonly One[], after = 0): (One & { id: number })[] =>
  all.map((one, at) => ({ ...one, id: after + at + 1 }));

/** The file's decisions come after those of the log, so they win over all but its locks. */
function sortOut(listed: readonly Listed[], log: readonly DecisionFacts[]): Record<'added' | 'barred', Listed[]> {
  const locks = log.filter(({ kind }) => kind === 'lock');
  const locked = new Set(locks.flatMap(({ records }) => records));
  const known = new Map(log.map((one) => [spelling(one), one.id]));
  const lastId = log.at(-1)?.id ?? 0;
  const inFile = new Resolution(numbered(listed, lastId)).overruled;
  const withLocks = new Resolution([...locks, ...numbered(listed, lastId)]).overruled;
  const isBarred = (one: Listed, at: number): boolean =>
    one.kind === 'lock'
      ? one.records.some((key) => locked.has(key))
      : withLocks.has(lastId + at + 1) && !inFile.has(lastId + at + 1);
  const barred = new Set(listed.filter((one, at) => !known.has(spelling(one)) && isBarred(one, at)));
  const fresh = listed.filter((one) => !known.has(spelling(one)) && !barred.has(one));
  // One that is in the log, holds in the file and would be overruled here is made again.
  const { overruled } = new Resolution([...log, ...numbered(fresh, lastId)]);
  const renewed = listed.filter(
    (one, at) => overruled.has(known.get(spelling(one)) ?? 0) && !withLocks.has(lastId + at + 1),
  );
  return { added: [...fresh, ...renewed], barred: [...barred] };
}

export async function importDecisions(
  { project, file, dryRun }: Input<'mastering.import'>,
  call: Call,
): Promise<ReviewImported> {
  const last = await openLastRun(project, call, 'scores');
  const table = tableOf(last);
  await using folder = await call.workspace.scratch.newFolder();
  const { name, records, notes, about } = await readReviewFile(table, ['decision', 'kind'], file, call, folder.path);
  const groups = groupBy(records, ({ cells }) => cells[0]);
  const listed: Listed[] = [];
  const lost: ListedRecord[] = [];
  for (const rows of groups.values()) {
    const decision = decisionOf(rows, last.project.salt);
    if (typeof decision === 'string') throw new UserError('bad-file', (await about(decision, rows)).join());
    const seen = new Set<string | null>([null]);
    const missing = rows.filter(({ id }) => seen.size === seen.add(id).size);
    if (missing.length > 0) lost.push(...missing);
    else listed.push(decision);
  }

  let result: ReviewImported = { added: 0, replaced: 0, unchanged: 0, leftOut: 0, notes };
  const event = (): NewEvent => ({
    kind: 'import',
    summary: `Imported ${table.subject} from ${name}: ${describeImported(result, 'decision')}`,
  });
  await changeProjectFile(
    call,
    last.project.id,
    runFiles.decisions,
    async (kept) => {
      const log = await readLog(kept, call);
      const standing = notUndone(log);
      const { added, barred } = sortOut(listed, standing);
      const by = { user: call.actor.name, at: new Date().toISOString() };
      const made = numbered(added, log.at(-1)?.id).map((one) => ({ ...one, ...by }));
      const [before, after] = [new Resolution(standing).overruled, new Resolution([...standing, ...made]).overruled];
      const yielding = standing.filter(({ id }) => after.has(id) && !before.has(id)).length;
      result = {
        added: added.length,
        replaced: yielding,
        unchanged: listed.length - added.length - barred.length,
        leftOut: groups.size - listed.length + barred.length,
        notes: [
          ...notes,
          ...(await about(NOT_FOUND, lost)),
          ...(await about(
            'A locked cluster would be changed by the decision on',
            barred.map(({ first }) => first),
          )),
        ],
      };
      return dryRun || made.length === 0 ? null : withDecisions(kept, made);
    },
    event,
  );
  return result;
}
