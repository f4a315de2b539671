import type { Tasks } from '#main/system/workers/tasks.ts';

export const tasks = {
  fitModel: async () => (await import('./fit/fit-model.ts')).fitModel,
  clusterLinks: async () => (await import('./cluster-links.ts')).clusterLinks,
} satisfies Tasks;
