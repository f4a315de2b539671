import type { Tasks } from '#main/system/workers/tasks.ts';

export const tasks = {
  linkRecords: async () => (await import('./link-records.ts')).linkRecords,
} satisfies Tasks;
