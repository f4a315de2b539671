import type { HandlersOf } from '#main/features/services.ts';
import { editTaxonomy, setHandLabels } from './edits.ts';
import { loadLabels } from './labels.ts';
import { openProject, openProjectToChange } from './open-project.ts';
import { reviewQueue } from './review.ts';
import { categoryTotals } from './totals.ts';

export const categorizationHandlers: Omit<HandlersOf<'taxonomy' | 'categories'>, 'categories.prepare'> = {
  'taxonomy.read': async (input, call) => (await import('./taxonomy/read-taxonomy.ts')).readTaxonomy(input, call),

  'taxonomy.get': async ({ project }, call) => {
    const { taxonomy, stored, unused } = await loadLabels(await openProject(project, call), call);
    return { paths: taxonomy.categories.map(({ path }) => path), isFromLabels: stored === null, unusedLabels: unused };
  },

  'taxonomy.change': async (input, call) => editTaxonomy(await openProjectToChange(input.project, call), input, call),

  'categories.totals': async ({ project, total }, call) =>
    categoryTotals(await openProject(project, call), total, call),

  'categories.review': async ({ project, ...filter }, call) =>
    reviewQueue(await openProject(project, call), filter, call),

  'categories.export': async (input, call) => (await import('./label-file.ts')).exportLabels(input, call),
  'categories.import': async (input, call) => (await import('./label-file.ts')).importLabels(input, call),

  'categories.label': async ({ project, labels }, call) => {
    await setHandLabels(await openProjectToChange(project, call), labels, call);
  },
};
