import { UserError, type Problem } from '#shared/errors.ts';
import { checkScript, type CheckedScript } from '#shared/language/check/check-script.ts';
import { Context } from '#shared/language/check/context.ts';
import { datasetTable } from '#shared/language/check/dataset-table.ts';
import type { Schemas } from '#shared/language/schema.ts';
import type { RowSource } from '#shared/view.ts';
import type { Engine } from '#main/engine/engine.ts';
import { patternProblems } from '#main/engine/patterns.ts';
import { scanOf, type Scan } from '#main/tables/scan.ts';
import type { Catalog } from '#main/workspace/catalog.ts';
import { datasetNames, findDataset, requireDataset } from '#main/workspace/datasets.ts';
import { projectSchema, requireProject } from '#main/workspace/projects.ts';
import { listProperties } from '#main/workspace/properties.ts';
import type { Workspace } from '#main/workspace/workspace.ts';

export type Reader = Readonly<{ workspace: Workspace; engine: Engine; signal: AbortSignal }>;

/** A source checked against one state of the catalog, with the rows that its datasets had then. */
export type CheckedSource = CheckedScript & Readonly<{ scans: ReadonlyMap<number, Scan> }>;

export async function checkSource(source: RowSource, { workspace, engine, signal }: Reader): Promise<CheckedSource> {
  const checked = await workspace.read((catalog) => {
    const script = checkAgainst(catalog, source);
    const scans = [...script.context.datasets.keys()].map(
      (id) => [id, scanOf(workspace, catalog, requireDataset(catalog, id))] as const,
    );
    return { ...script, scans: new Map(scans) };
  });
  const problems = [...checked.problems, ...(await patternProblems(checked.context.patterns, engine, signal))];
  return { ...checked, problems: problems.sort((a, b) => a.span.from - b.span.from) };
}

export function refuseProblems(source: string, problems: readonly Problem[]): void {
  const error = problems.find((problem) => problem.severity === 'error');
  if (error !== undefined)
    throw new UserError('bad-script', error.message, { hint: error.hint, script: { source, problems } });
}

function checkAgainst(catalog: Catalog, source: RowSource): CheckedScript {
  const schemas: Schemas = {
    datasetNames: () => datasetNames(catalog),
    dataset: (name) => findDataset(catalog, name),
    properties: () => listProperties(catalog),
  };
  if (source.kind === 'script') {
    const project =
      source.project === undefined ? null : projectSchema(catalog, requireProject(catalog, source.project));
    return checkScript(source.script, schemas, project, source.statements, source.inputScript);
  }
  const context = new Context(schemas, null, '');
  const table = datasetTable(context, requireDataset(catalog, source.dataset));
  return { context, problems: [], statements: [], start: table, result: table };
}
