import type { ProjectKind } from '#shared/features/project-kinds.ts';
import { masteringStage } from '#main/features/mastering/stage.ts';
import { categorizationStage } from '#main/features/categorization/stage.ts';
import type { Stage } from '#main/features/stages/stage.ts';

/** Each `run` is imported when it is first needed, so that no other command pays for a model's code. */
export const stages: Readonly<Partial<Record<ProjectKind, Stage>>> = {
  mastering: masteringStage,
  categorization: categorizationStage,
};
