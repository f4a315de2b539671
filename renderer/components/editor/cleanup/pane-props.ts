import type { View } from '#shared/view.ts';
import type { Choices } from './choices.ts';

export type Subject = Readonly<{ view: View; column: string }>;

/** What both panes of the dialog work on. */
export type Editing = Readonly<{ choices: Choices; onChange: (choices: Choices) => void }>;
