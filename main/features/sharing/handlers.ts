import type { HandlersOf } from '#main/features/services.ts';
import { makeCopy } from './make-copy.ts';
import { planCopy } from './plan-copy.ts';

export const sharingHandlers: HandlersOf<'share'> = {
  'share.plan': (choices, call) => planCopy(choices, call),

  'share.create': (request, call) =>
    call.jobs.run('run', `Make a shareable copy of ${request.dataset}`, call, async (job) => {
      const { project, dataset, rowCount } = await makeCopy(request, { ...call, signal: job.signal }, job);
      return { result: { project, dataset, rowCount }, rowCount };
    }),
};
