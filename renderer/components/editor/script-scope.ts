import type { ScriptSource } from '#shared/view.ts';

/** What a script's first statement reads. */
export type ScriptScope = Pick<ScriptSource, 'project' | 'inputScript' | 'inputDrafts'>;
