import type { HandlersOf } from '#main/services.ts';

export const jobHandlers: HandlersOf<'job'> = {
  'job.list': (_, { jobs }) => jobs.list(),
  'job.cancel': async ({ id }, { jobs }) => {
    jobs.cancel(id);
    return null;
  },
};
