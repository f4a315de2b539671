import type { HandlersOf } from '#main/services.ts';

export const jobHandlers: HandlersOf<'job'> = {
  'job.list': (_, { jobs, actor }) => jobs.list(actor),
  'job.cancel': async ({ id }, { jobs }) => {
    jobs.cancel(id);
    return null;
  },
};
