import { UserError, type Problem } from '#shared/errors.ts';
import { type CheckedScript } from '#shared/language/check/check-script.ts';
import type { RowSource } from '#shared/view.ts';
import type { Engine } from '#main/engine/engine.ts';
import { checkAgainst } from '#main/store/catalog/check-source.ts';
import { patternProblems } from './patterns.ts';
import type { Actor } from '#main/privacy/actor.ts';
import { Gate } from '#main/privacy/gate.ts';
import { tableState, type TableReader, type TableState } from '#main/store/tables/table-state.ts';
import { requireDataset, requireDatasetAt } from '#main/store/catalog/datasets.ts';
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

export async function checkSource(source: RowSource, reader: Reader): Promise<CheckedSource> {
  const { workspace, engine, actor, signal } = reader;
  const checked = await workspace.read((catalog) => {
    const script = checkAgainst(catalog, source);
    const datasets =
      source.kind === 'dataset'
        ? [requireDatasetAt(catalog, source.dataset, source.writeIndex)]
        : Array.from(script.context.datasets.keys(), (id) => requireDataset(catalog, id));
    const asOf = Math.max(0, ...datasets.map(({ writeIndex }) => writeIndex));
    const gate = new Gate(catalog, script, actor, asOf);
    return {
      ...script,
      gate,
      problems: [...script.problems, ...gate.problems()],
      states: new Map(datasets.map((dataset) => [dataset.id, tableState(reader, catalog, dataset)])),
    };
  });
  const problems = [...checked.problems, ...(await patternProblems(checked.context.patterns, engine, signal))];
  return { ...checked, problems: problems.sort((a, b) => a.span.from - b.span.from) };
}

export function refuseProblems(source: string, problems: readonly Problem[]): void {
  const error = problems.find((problem) => problem.severity === 'error');
  if (error !== undefined)
    throw new UserError('bad-script', error.message, { hint: error.hint, script: { source, problems } });
}
