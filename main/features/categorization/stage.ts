import { findProjectFile } from '#main/store/catalog/project-files.ts';
import type { Stage } from '#main/features/stages/stage.ts';
import { FILES } from './labels.ts';

/** `labelSources` are the input attributes that the names in its predictions came from. */
export type CategorizationSummary = Readonly<{ learntFrom: readonly string[]; labelSources: readonly number[] }>;

export const categorizationStage: Stage = {
  run: async (run) => (await import('./run.ts')).runCategorization(run),
  dependsOn: (catalog, { id }) => ({
    'The taxonomy changed.': findProjectFile(catalog, id, FILES.taxonomy),
    'The hand labels changed.': findProjectFile(catalog, id, FILES.handLabels),
  }),
};
