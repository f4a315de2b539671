import { datasetHandlers } from './datasets/handlers.ts';
import { exampleHandlers } from './example/handlers.ts';
import { exportHandlers } from './export/handlers.ts';
import { importHandlers } from './ingest/handlers.ts';
import { jobHandlers } from './jobs/handlers.ts';
import { projectHandlers } from './projects/handlers.ts';
import { rowHandlers } from './rows/handlers.ts';
import type { Handlers } from './services.ts';

/** A command without a handler does not compile. */
export const handlers: Handlers = {
  ...datasetHandlers,
  ...exampleHandlers,
  ...exportHandlers,
  ...importHandlers,
  ...jobHandlers,
  ...projectHandlers,
  ...rowHandlers,
};
