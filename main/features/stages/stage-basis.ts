import { projectKinds } from '#shared/features/project-kinds.ts';
import { digestOf } from '#main/system/digest.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Project } from '#main/store/catalog/projects.ts';
import { findOutput, outputName } from '#main/store/catalog/project-outputs.ts';
import { settingsOf } from '#main/store/catalog/project-settings.ts';
import type { Stage } from './stage.ts';

/** All that a stage's outputs were made from. */
export type StageBasis = Readonly<{
  /** The write of the unified dataset that it read. */
  unified: number;
  /** Each is keyed by the message to show when it changes. */
  digests: Readonly<Record<string, string>>;
}>;

type LastStage = StageBasis & Readonly<{ summary: unknown }>;

export function basisNow(catalog: Catalog, project: Project, stage: Stage): StageBasis {
  const read = { 'The settings changed.': settingsOf(catalog, project.id), ...stage.dependsOn(catalog, project) };
  return {
    unified: findOutput(catalog, project.id, 'unified_dataset')?.writeIndex ?? 0,
    digests: Object.fromEntries(Object.entries(read).map(([sentence, value]) => [sentence, digestOf(value ?? null)])),
  };
}

export function saveStage(catalog: Catalog, project: number, last: LastStage): void {
  catalog.run('UPDATE projects SET last_stage = ? WHERE id = ?', JSON.stringify(last), project);
}

export function lastStage(catalog: Catalog, project: number): LastStage | null {
  const row = catalog.first<{ json: string | null }>('SELECT last_stage AS json FROM projects WHERE id = ?', project);
  return JSON.parse(row?.json ?? 'null') as LastStage | null;
}

/** The `summary` of the last stage that succeeded. */
export function stageSummary<Summary>(catalog: Catalog, project: number): Summary | null {
  return (lastStage(catalog, project)?.summary ?? null) as Summary | null;
}

/** Why the stage's outputs are behind the unified dataset as it stands. */
export function stageChanges(catalog: Catalog, project: Project, stage: Stage): string[] {
  const { label, outputs } = projectKinds[project.kind];
  const [last, now] = [lastStage(catalog, project.id), basisNow(catalog, project, stage)];
  if (last?.unified !== now.unified) return [`${label} has not been completed on the latest unified dataset.`];
  return [
    ...Object.keys(now.digests).filter((sentence) => now.digests[sentence] !== last.digests[sentence]),
    ...outputs
      .filter((role) => findOutput(catalog, project.id, role) === undefined)
      .map((role) => `"${outputName(project.name, role)}" was deleted.`),
  ];
}
