import { UserError } from '#shared/errors.ts';
import { isStricter } from '#shared/features/privacy.ts';
import { failingTable } from '#shared/language/check/check-rule.ts';
import type { Sources } from '#shared/language/plan.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { countOf, fileNameOf } from '#shared/names.ts';
import { sql, sqlList, sqlName } from '#shared/sql.ts';
import { rehearse, type Change, type Transaction } from '#main/commit/transaction.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import { cellName, idsOf } from '#main/engine/part.ts';
import { orderedQueries } from '#main/engine/row-order.ts';
import { requireCleared } from '#main/privacy/actor.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { emitRelation } from '#main/query/emit/emit-relation.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, requireDataset } from '#main/store/catalog/datasets.ts';
import {
  clearRefusal,
  currentResult,
  keepRefusedRows,
  refusedField,
  saveResult,
} from '#main/store/catalog/rule-results.ts';
import type { RefusedRows } from '#main/store/catalog/rule-results.ts';
import { rulesOn, type AppliedRule } from '#main/store/catalog/rules.ts';
import { parquetScan } from '#main/store/tables/segment-part.ts';
import { evaluate, planChecks, type CheckPlan, type Evaluated } from './evaluate.ts';
import { looksDownstream, noteOf } from './status.ts';

type Written = Readonly<{ dataset: string; notes: readonly string[] }>;
type Refusal = Evaluated & Readonly<{ rows: RefusedRows | null; places: string }>;

/** No attribute has this ID, so it counts as unclassified. */
const UNCLASSIFIED = 0;
/** How many files a refusal names, and how many records of each. */
const MAX_NAMED = 5;

/**
 * Checks a dataset's rules on its rows as a change would leave them. If they hold, it gives the change with their
 * results added. If not, it stores the refusal and the failing rows, and throws.
 */
export function checkBeforeWrite<Result extends Written>(
  change: Change<Result>,
  transaction: Transaction & Reader,
): Promise<Change<Result>> {
  return rehearse(change, transaction, async (future, { dataset: name }): Promise<Change<Result>> => {
    const dataset = requireDataset(future, name);
    const rules = rulesBeforeWrite(future, dataset.id);
    for (const { test, other } of rules) {
      if (test.kind !== 'found-in' || other === undefined || other.id === dataset.id) continue;
      const lookedIn = other.attributes.filter((attribute) => attribute.name === test.as);
      requireCleared(future, transaction.actor, other, lookedIn);
    }
    const plan = planChecks(future, dataset, rules, transaction);
    const evaluated = await evaluate(plan);
    const failures = evaluated.filter(({ outcome }) => !outcome.passes);
    const blocking = failures.filter(({ applied }) => !applied.rule.stored.warn);
    if (blocking.length > 0) throw await refuse(blocking, plan, future, transaction);
    return (commit) => {
      const { catalog } = commit;
      const result = change(commit);
      const { id } = requireDataset(catalog, result.dataset);
      clearRefusal(catalog, id);
      for (const applied of rulesOn(catalog, id)) {
        const found = evaluated.find((one) => one.applied.rule.name === applied.rule.name);
        if (found) saveResult(catalog, applied, found.basis, found.outcome);
      }
      return { ...result, notes: [...result.notes, ...failures.map((one) => noteOf(one))] };
    };
  });
}

function rulesBeforeWrite(catalog: Catalog, dataset: number): AppliedRule[] {
  return rulesOn(catalog, dataset).filter((applied) => !looksDownstream(catalog, applied));
}

/** Whether each of the dataset's rules is known to hold. */
export function allHold(catalog: Catalog, dataset: number): boolean {
  return rulesBeforeWrite(catalog, dataset).every((applied) => currentResult(catalog, applied)?.passes);
}

async function refuse(
  failures: readonly Evaluated[],
  plan: CheckPlan,
  future: Catalog,
  transaction: Transaction,
): Promise<UserError> {
  const { workspace, signal } = transaction;
  const refusals: Refusal[] = [];
  for (const failure of failures) refusals.push({ ...failure, ...(await writeRows(failure, plan, transaction)) });
  // A test that is new or changed in the refused YAML is not saved, so it has no result either.
  const savedRule = (catalog: Catalog, { applied: { rule, dataset } }: Refusal): AppliedRule[] => {
    if (findDataset(catalog, dataset.id)?.name !== dataset.name) return [];
    const { property, test } = rule.stored;
    if (property) return catalog.first('SELECT 1 FROM rules WHERE id = ?', rule.id) ? [{ rule, dataset, test }] : [];
    const text = JSON.stringify(rulesOn(future, dataset.id).find((one) => one.rule.id === rule.id)?.test);
    return rulesOn(catalog, dataset.id).filter((one) => one.rule.id === rule.id && JSON.stringify(one.test) === text);
  };
  const isKept = await workspace.read((catalog) => refusals.some((one) => savedRule(catalog, one).length > 0));
  if (isKept) {
    await workspace.write((catalog, adopt) => {
      clearRefusal(catalog, refusals[0]?.applied.dataset.id ?? 0);
      for (const refusal of refusals) {
        const { rows, outcome } = refusal;
        for (const applied of savedRule(catalog, refusal)) {
          saveResult(catalog, applied, null, outcome);
          if (rows)
            keepRefusedRows(catalog, applied, { ...withKnownSources(rows, catalog, future), file: adopt(rows.file) });
        }
      }
    }, signal);
  }
  const lines = refusals.map((one) => noteOf(one, one.places));
  const remedy = 'Correct the files, or have the rule only warn ("severity: warn" in a test).';
  return new UserError(
    'refused',
    `Nothing was written, because ${countOf(lines.length, 'rule')} failed:\n${lines.join('\n')}`,
    {
      hint: isKept
        ? `The failing rows are under Rules on the dataset (rule failures NAME). ${remedy}`
        : `${remedy} The rows are then read, and Rules shows those that fail.`,
    },
  );
}

/** The rows' `file` is the path of a scratch file. */
async function writeRows(
  { checked, outcome }: Evaluated,
  { table: all, emitting }: CheckPlan,
  transaction: Transaction,
): Promise<Pick<Refusal, 'rows' | 'places'>> {
  const { engine, signal, newPath } = transaction;
  if (checked instanceof ScriptError || !checked.failing || !outcome.counts) return { rows: null, places: '' };
  const { columns, relation } = failingTable(all, checked.failing, checked.sources);
  const ids = idsOf(columns.values());
  const fields = sqlList(ids.map((id, place) => sql`${cellName(id)} AS ${sqlName(refusedField(place))}`));
  const queries = orderedQueries(await emitRelation(relation, ids, 'ordered', emitting), ids, relation.order);
  const file = newPath();
  const pieces = queries.map((query) => sql`SELECT ${fields} FROM (${query})`);
  const rowCount = await writeParquet(engine, pieces, file, { signal, columns: ids.length });
  const described = Array.from(columns, ([name, { type, sources }]) => ({ name, type, sources: [...sources] }));
  return {
    rows: { file, rowCount, columns: described, decidedBy: [...checked.sources] },
    places: await placesIn(file, transaction),
  };
}

/** Says where the failing rows in the file came from. They cannot be opened if their rule is not saved yet. */
async function placesIn(file: string, { engine, signal }: Transaction): Promise<string> {
  const [uri, record] = [sqlName(refusedField(0)), sqlName(refusedField(1))];
  const query = sql`SELECT ${uri}, min(${record}, ${MAX_NAMED}), count(*), count(*) OVER () FROM ${parquetScan(file)}
    WHERE ${uri} IS NOT NULL AND ${record} IS NOT NULL GROUP BY 1 ORDER BY 1 LIMIT ${MAX_NAMED}`;
  const files = (await engine.rows(query, { signal })) as [string, string[], string, string][];
  const places = files.map(([source, first, count]) => {
    const more = Number(count) > first.length ? ` and ${(Number(count) - first.length).toLocaleString('en')} more` : '';
    return `${first.length > 1 ? 'records' : 'record'} ${first.join(', ')}${more} of ${fileNameOf(source)}`;
  });
  const others = Number(files[0]?.[3] ?? 0) - files.length;
  if (others > 0) places.push(`and ${countOf(others, 'more file')}`);
  return places.length > 0 ? ` See ${places.join('; ')}.` : '';
}

/** The refused write may have added attributes or raised their levels, of which the saved catalog knows nothing. */
function withKnownSources(rows: RefusedRows, catalog: Catalog, future: Catalog): RefusedRows {
  const [now, then] = [levelsOf(catalog), levelsOf(future)];
  const known = (sources: Sources | readonly number[]): number[] =>
    Array.from(sources, (id) =>
      now.datasetOf(id) !== then.datasetOf(id) || isStricter(then.of(id).level, now.of(id).level) ? UNCLASSIFIED : id,
    );
  const columns = rows.columns.map((column) => ({ ...column, sources: known(column.sources) }));
  return { ...rows, columns, decidedBy: known(rows.decidedBy) };
}
