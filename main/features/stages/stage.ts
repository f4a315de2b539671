import type { ProjectSettings } from '#shared/features/project-kinds.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import type { Reader } from '#main/query/checked-source.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Project } from '#main/store/catalog/projects.ts';
import type { GatedRows, RowAttribute } from './gated-rows.ts';
import type { NewOutput } from './write-output.ts';

export type StageRun = Reader &
  Readonly<{
    project: Project;
    settings: ProjectSettings;
    /** Every attribute of the unified dataset: a run is refused to a user who may not see them all. */
    unified: GatedRows;
    /** Those that are neither ignored nor system attributes. */
    usable: readonly RowAttribute[];
    /** For working files. It is removed after the run. */
    folder: string;
    report: RunningJob['report'];
  }>;

/** Committed together, or not at all. */
export type StageResult = Readonly<{
  outputs: readonly NewOutput[];
  /** Parquet files to keep as project files, by name. Null removes one. */
  files?: Readonly<Record<string, Readonly<{ path: string; rowCount: number }> | null>>;
  /** A little JSON about the run, for `stageSummary`. It goes into the catalog, so it must hold no row's values. */
  summary?: unknown;
  warnings?: readonly string[];
}>;

/** What a kind of project does after the unified dataset. */
export type Stage = Readonly<{
  run: (run: StageRun) => Promise<StageResult>;
  /** What it reads besides the unified rows and the settings, as JSON, each under the sentence that says it changed. */
  dependsOn: (catalog: Catalog, project: Project) => Readonly<Record<string, unknown>>;
}>;
