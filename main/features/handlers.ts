import { backupHandlers } from './backup/handlers.ts';
import { cleanupHandlers } from './cleanup/handlers.ts';
import { datasetHandlers } from './datasets/handlers.ts';
import { deletedHandlers } from './deleted/handlers.ts';
import { dictionaryHandlers } from './dictionary/handlers.ts';
import { editHandlers } from './edits/handlers.ts';
import { eraseHandlers } from './erase/handlers.ts';
import { exampleHandlers } from './example/handlers.ts';
import { exportHandlers } from './export/handlers.ts';
import { historyHandlers } from './history/handlers.ts';
import { lineageHandlers } from './lineage/handlers.ts';
import { privacyHandlers } from './curation/handlers.ts';
import { categorizationHandlers } from './categorization/handlers.ts';
import { pipelineHandlers } from './pipelines/handlers.ts';
import { projectHandlers } from './projects/handlers.ts';
import { masteringHandlers } from './mastering/handlers.ts';
import { readComponentHandlers } from './read-components/handlers.ts';
import { refreshHandlers } from './refresh/handlers.ts';
import { arrangementHandlers } from './rows/arrangements.ts';
import { rowHandlers } from './rows/handlers.ts';
import { ruleHandlers } from './rules/handlers.ts';
import { searchIndex } from './search/search-index.ts';
import { search } from './search/search.ts';
import type { Handlers } from './services.ts';
import { sharingHandlers } from './sharing/handlers.ts';
import { uploadHandlers } from './uploads/handlers.ts';
import { userHandlers } from './users/handlers.ts';

/** A command without a handler does not compile. */
export const handlers: Handlers = {
  ...arrangementHandlers,
  ...backupHandlers,
  ...categorizationHandlers,
  ...cleanupHandlers,
  ...datasetHandlers,
  ...deletedHandlers,
  ...dictionaryHandlers,
  ...editHandlers,
  ...exampleHandlers,
  ...exportHandlers,
  ...historyHandlers,
  ...eraseHandlers,
  ...lineageHandlers,
  ...masteringHandlers,
  ...pipelineHandlers,
  ...privacyHandlers,
  ...projectHandlers,
  ...readComponentHandlers,
  ...refreshHandlers,
  ...rowHandlers,
  ...ruleHandlers,
  ...sharingHandlers,
  ...uploadHandlers,
  ...userHandlers,
  'search.run': async (request, { workspace, actor }) => search(await searchIndex(workspace, actor), request),
  'job.list': (_, { jobs, actor }) => jobs.list(actor),
  'job.cancel': async ({ id }, { jobs }) => {
    jobs.cancel(id);
  },
};
