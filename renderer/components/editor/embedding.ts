import { Facet } from '@codemirror/state';
import type { ScriptColumn } from '#shared/view.ts';

/** How an editor differs when it holds only a piece of a script. */
export type Embedding = Readonly<{
  label: string;
  placeholder: string;
  /** The script that the piece continues. */
  before?: string;
  /** Makes the piece a formula: one expression over these columns, in an editor as small as a field. */
  formulaOver?: readonly ScriptColumn[];
}>;

export type CurrentEmbedding = () => Embedding | undefined;

export const embedded = Facet.define<CurrentEmbedding, CurrentEmbedding>({
  combine: ([current]) => current ?? (() => undefined),
});
