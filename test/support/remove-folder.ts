import { rm } from 'node:fs/promises';

/** Windows holds on to files for a moment after their process has ended, and while it scans them for viruses. */
export const removeFolder = (path: string) => rm(path, { recursive: true, force: true, maxRetries: 10 });
