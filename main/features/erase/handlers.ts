import { isCancellation, UserError } from '#shared/errors.ts';
import { countOf } from '#shared/names.ts';
import { changeTable } from '#main/commit/transaction.ts';
import { within } from '#main/features/jobs/jobs.ts';
import { forgetArrangements } from '#main/features/rows/arrangements.ts';
import { requireDataset } from '#main/store/catalog/datasets.ts';
import type { Handlers } from '#main/features/services.ts';
import { eraseCopies } from './erase-copies.ts';
import { eraseHistory } from './erase-rows.ts';

export const eraseHandlers: Pick<Handlers, 'history.erase'> = {
  'history.erase': ({ dataset }, call) =>
    call.jobs.run('erase', `Erase the history of ${dataset}`, call, async (job) => {
      const { author, signal } = job;
      const onProgress = (fraction: number): void => within(job, 0, 0.5).report({ stage: 'Rewriting rows', fraction });
      const services = { ...call, signal };
      // First, so that a window which hears of the write finds its filters gone.
      const { id } = await call.workspace.read((catalog) => requireDataset(catalog, dataset));
      await forgetArrangements(call.workspace, [id]);
      const write = await changeTable(
        dataset,
        services,
        (state, transaction) => eraseHistory(state, transaction, onProgress),
        author,
      );
      try {
        const notes = await eraseCopies(dataset, services, within(job, 0.5, 1));
        // Their scripts may quote the data, and they name files that are about to go.
        await call.workspace.files.removeEarlier();
        job.report({ stage: 'Waiting for readers to finish', fraction: 1 });
        await call.removeUnusedFiles(signal);
        const unknown = await call.workspace.removeUnknownSegments(signal);
        if (unknown > 0)
          notes.push(
            `Also removed ${countOf(unknown, 'file')} of rows that no dataset has, as a recovery or a sync conflict leaves.`,
          );
        return { result: { ...write, notes }, rowCount: null };
      } catch (error) {
        if (!isCancellation(error)) throw error;
        throw new UserError('refused', 'The history is gone, but its files stay on disk until nobody is reading.', {
          hint: 'Erase it again to finish, as project outputs may still hold its values too.',
        });
      }
    }),
};
