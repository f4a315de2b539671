import { UserError, type Problem } from '#shared/errors.ts';
import { type CheckedScript } from '#shared/language/check/check-script.ts';
import type { PivotValues, Schemas } from '#shared/language/schema.ts';
import { hasWithheldConstant } from '#shared/language/withheld.ts';
import type { TableSource } from '#shared/view.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { checkAgainst, schemasOf } from '#main/store/catalog/check-source.ts';
import { emitContext } from './emit/emit-context.ts';
import { patternProblems } from './patterns.ts';
import { newPivotValues } from './pivot-values.ts';
import type { Actor } from '#main/privacy/actor.ts';
import { requireKnownNames, withPrivateNamesWithheld } from '#main/privacy/private-names.ts';
import { lendKey } from '#main/privacy/pseudonym-key.ts';
import { projectScriptsAt } from '#main/privacy/private-scripts.ts';
import { inputIds, requireProject } from '#main/store/catalog/projects.ts';
import { Gate } from '#main/privacy/gate.ts';
import { tableState, type TableReader, type TableState } from '#main/store/tables/table-state.ts';
import { requireDataset, requireDatasetAt, type Dataset } from '#main/store/catalog/datasets.ts';
import type { ResultCache } from './result-cache.ts';

export type Reader = TableReader &
  Readonly<{
    engine: Engine;
    results: ResultCache;
    actor: Actor;
    signal: AbortSignal;
  }>;

/** A source checked against one state of the catalog, with the rows that its datasets had then. */
export type CheckedSource = CheckedScript & Readonly<{ states: ReadonlyMap<number, TableState>; gate: Gate }>;

/** Checks a script, and names the datasets that it reads. */
type Check = (catalog: Catalog, schemas: Schemas) => Readonly<{ script: CheckedScript; datasets: readonly Dataset[] }>;

export function checkSource(source: TableSource, reader: Reader): Promise<CheckedSource> {
  return checkWith(reader, (catalog, schemas) => {
    const script = checkAgainst(catalog, asSeenBy(reader.actor, catalog, source), schemas);
    const datasets =
      source.kind === 'dataset'
        ? [requireDatasetAt(catalog, source.dataset, source.writeIndex)]
        : Array.from(script.context.datasets.keys(), (id) => requireDataset(catalog, id));
    return { script, datasets };
  });
}

/** Messages and column names quote a project's input scripts, so they are checked as the reader sees them. */
function asSeenBy(actor: Actor, catalog: Catalog, source: TableSource): TableSource {
  const { clearance } = actor;
  if (clearance === 'P4' || source.kind !== 'script' || source.project === undefined) return source;
  const project = requireProject(catalog, source.project);
  requireKnownNames(catalog, actor, inputIds(catalog, project.id));
  const { inputScripts } = projectScriptsAt(catalog, project, clearance);
  const withGaps = inputScripts.filter(({ script }) => hasWithheldConstant(script));
  return { ...source, inputDrafts: [...(source.inputDrafts ?? []), ...withGaps] };
}

export async function checkWith(reader: Reader, check: Check): Promise<CheckedSource> {
  const checked = await checkWithPivots(check, reader);
  const problems = [
    ...checked.problems,
    ...(await patternProblems(checked.context.patterns, reader.engine, reader.signal)),
  ];
  return { ...checked, problems: problems.sort((a, b) => a.span.from - b.span.from) };
}

/** A PIVOT's columns come from the data, so the script is checked again until it has been checked with the right ones. */
async function checkWithPivots(check: Check, reader: Reader, values?: PivotValues): Promise<CheckedSource> {
  const checked = await checkOnce(check, reader, values);
  const { context, gate, states } = checked;
  if (context.keyUses.length > 0 && gate.problems().length === 0) await lendKey(reader.workspace, reader.engine);
  if (context.pivots.length === 0 || gate.problems().length > 0) return checked;
  if ((await patternProblems(context.patterns, reader.engine, reader.signal)).length > 0) return checked;
  const found = await newPivotValues(
    context,
    emitContext((dataset) => states.get(dataset), reader),
  );
  return found === null ? checked : checkWithPivots(check, reader, found);
}

function checkOnce(check: Check, reader: Reader, pivotValues?: PivotValues): Promise<CheckedSource> {
  const { workspace, actor } = reader;
  return workspace.read((catalog) => {
    const { script, datasets } = check(
      catalog,
      withPrivateNamesWithheld({ ...schemasOf(catalog), pivotValues }, catalog, actor),
    );
    const asOf = Math.max(0, ...datasets.map(({ writeIndex }) => writeIndex));
    const gate = new Gate(catalog, script, actor, asOf);
    return {
      ...script,
      gate,
      problems: [...script.problems, ...gate.problems()],
      states: new Map(datasets.map((dataset) => [dataset.id, tableState(reader, catalog, dataset)])),
    };
  });
}

export function refuseProblems(source: string, problems: readonly Problem[]): void {
  const error = problems.find((problem) => problem.severity === 'error');
  if (error !== undefined)
    throw new UserError('bad-script', error.message, { hint: error.hint, script: { source, problems } });
}
