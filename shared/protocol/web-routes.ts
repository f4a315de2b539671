import { z } from 'zod';

/** What `colophon serve` offers beside the page's own files. Each takes the query parameter `token`. */
export const webRoutes = {
  socket: '/socket',
  /** POST a file's bytes with `name`; answers with a `FileRef`. */
  upload: '/upload',
  /** POST with `name`; answers with an `exportSlot`. */
  export: '/export',
  /** GET with the `id` of an export slot, and with `manifest` for the manifest beside it. */
  download: '/download',
} as const;

export const exportSlot = z.object({ id: z.string(), path: z.string() });
export type ExportSlot = z.infer<typeof exportSlot>;
