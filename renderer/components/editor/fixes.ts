import type { Problem, Span } from '#shared/errors.ts';
import { findSqlHabit } from '#shared/language/sql-habits.ts';
import { scriptName, scriptString, unquote } from '#shared/language/tokens.ts';

/** Text to put in the place of a span. */
export type Fix = Readonly<{ label: string; span: Span; insert: string }>;

/** The change that a problem's wording proposes, if it proposes one. */
export function fixFor(script: string, { span, message, hint = '' }: Omit<Problem, 'severity'>): Fix | null {
  const text = script.slice(span.from, span.to);
  if (text === '') return null;
  const replacing = (insert: string): Fix => ({ label: `Use ${insert}`, span, insert });
  const [, name, word] = /^Did you mean (?:"(.*)"|([\w.]+))\?$/s.exec(hint) ?? [];
  if (name !== undefined) return replacing(scriptName(name));
  if (word !== undefined) return replacing(word);
  if (hint.startsWith('Double quotes name a column.')) return replacing(scriptString(unquote(text)));
  const habit = message.startsWith('Expected') ? findSqlHabit(script, span.from) : null;
  if (habit?.hint === hint) return { label: 'Rewrite', span: habit.span, insert: habit.insert };
  return message.includes('Expected ";" before') ? { label: 'Add ;', span, insert: `${text};` } : null;
}
