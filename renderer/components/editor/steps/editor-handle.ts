import type { Span } from '#shared/errors.ts';
import type { Edited } from './steps.ts';

export type EditorHandle = Readonly<{
  select: (span: Span) => void;
  /** Changes the script or moves the cursor, as one step of the editor's history. */
  edit: (change: (now: Edited) => Edited) => void;
  read: () => Edited;
  focus: () => void;
  travel: (direction: 'undo' | 'redo') => void;
}>;
