import { UserError, type Span } from '../errors.ts';
import { ScriptError } from './script-error.ts';

/** Stands in a script for a constant, name or comment above the reader's clearance. */
export const WITHHELD = '‹withheld›';

/** Text, so that the script still parses and its steps can be read. */
export const WITHHELD_CONSTANT = `'${WITHHELD}'`;

export function hasWithheldConstant(script: string): boolean {
  return script.includes(WITHHELD_CONSTANT);
}

/** Whether a script, or any text in a definition, has something withheld. Nothing that was saved can hold the mark. */
export function hasGaps(shown: string | object | undefined): boolean {
  return JSON.stringify(shown ?? '').includes(WITHHELD);
}

export function withheldError(span: Span): ScriptError {
  return new ScriptError(
    span,
    'This step has values that were withheld, so it cannot run.',
    'They are as private as the columns that they are used with. Someone who is cleared for those sees and runs it whole.',
  );
}

/** A copy with gaps in it must never take the place of a whole script, or pass for one. */
export function refuseWithheld(text: string): void {
  if (!hasGaps(text)) return;
  throw new UserError('refused', `This has values that were withheld (${WITHHELD}), so it cannot be saved.`, {
    hint: 'Put values in their place, or ask someone who is cleared for them.',
  });
}
