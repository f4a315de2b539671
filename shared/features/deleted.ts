import { z } from 'zod';

/** How long something that was deleted can be restored. */
export const KEPT_DAYS = 30;

export const deletedKind = z.enum([
  'dataset',
  'project',
  'input script',
  'uploader',
  'pipeline',
  'read component',
  'saved export',
]);
export type DeletedKind = z.infer<typeof deletedKind>;

export const deletedRef = z.object({ kind: deletedKind, id: z.int() });
export type DeletedRef = z.infer<typeof deletedRef>;

export type DeletedItem = DeletedRef &
  Readonly<{
    /** An input script has the name of its project. */
    name: string;
    /** Null for anything but a dataset. */
    rowCount: number | null;
    deletedAt: string;
    expiresAt: string;
    /** Whether it needs another name to be restored. */
    isNameTaken: boolean;
  }>;
