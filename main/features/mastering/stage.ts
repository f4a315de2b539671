import { findProjectFile } from '#main/store/catalog/project-files.ts';
import { settingsOf } from '#main/store/catalog/project-settings.ts';
import type { Stage } from '#main/features/stages/stage.ts';
import { runFiles } from './run-files.ts';
import { sourceRanks } from './source-ranks.ts';

export const masteringStage: Stage = {
  run: async (run) => (await import('./run.ts')).runMastering(run),
  dependsOn: (catalog, { id }) => ({
    'Decisions were made or undone.': findProjectFile(catalog, id, runFiles.decisions)?.file,
    'The order of preferred sources changed.': settingsOf(catalog, id).golden.flatMap((rule) =>
      rule.rule === 'preferred-source' ? sourceRanks(catalog, id, rule) : [],
    ),
  }),
};
