import { Cursor } from '../language/parse/cursor.ts';
import { parseScript } from '../language/parse/parse-script.ts';
import type { Statement } from '../language/syntax.ts';
import { tokenize } from '../language/tokens.ts';
import { countOf } from '../names.ts';
import { change, convert, fill, recode, replace, split, withUsualLambda } from './cleaning-steps.ts';
import { calculate, conditional, drop, extract, flatten, keep, rename } from './column-steps.ts';
import { ifComplete, Incomplete, namesIn, type Start, type StepKind } from './kind.ts';
import { explode, generate, group, pivot, unpivot } from './reshaping-steps.ts';
import { distinct, filter, limit, sample, sort, top } from './row-steps.ts';
import { append, bookmark, join, match, source } from './table-steps.ts';
import { shapeOf } from './templates.ts';
import { neighbour, rank, totals } from './window-steps.ts';

// A statement opens in the first form that can express it, so special cases come before general ones.
// prettier-ignore
const table = {
  source, bookmark, append, join, match,
  filter, sort, distinct, top, limit, sample,
  conditional, extract, calculate, keep, drop, rename, flatten,
  convert, replace, change, split, recode, fill,
  group, pivot, unpivot, generate, explode,
  rank, neighbour, totals,
};

export type StepName = keyof typeof table;
export type StepValues = { [Name in StepName]: ReturnType<(typeof table)[Name]['start']> };
export const stepKinds: { readonly [Name in StepName]: StepKind<StepValues[Name]> } = table;

/** A step as its form holds it. */
export type FormStep<Name extends StepName = StepName> = {
  [Each in Name]: Readonly<{ kind: Each; values: StepValues[Each] }>;
}[Name];

export function newStep<Name extends StepName>(kind: Name, start: Start): FormStep<Name> {
  return { kind, values: stepKinds[kind].start(start) };
}

/** Throws `Incomplete`. */
export function writeStep<Name extends StepName>({ kind, values }: FormStep<Name>): string {
  const body = stepKinds[kind].write(values);
  const text = body.startsWith('{') ? body : `${body};`;
  const [statement] = parseScript(text);
  if (statement?.kind === 'broken') throw new Incomplete(statement.problem.message);
  return text;
}

/** The statement, or else what the form still needs. */
export type Written = Readonly<{ text: string; problem?: undefined } | { text?: undefined; problem: string }>;

export function tryWriting(step: FormStep): Written {
  try {
    return { text: writeStep(step) };
  } catch (error) {
    if (error instanceof Incomplete) return { problem: error.message };
    throw error;
  }
}

export function titleOf<Name extends StepName>({ kind, values }: FormStep<Name>): string {
  return stepKinds[kind].title(values);
}

function parseOne(text: string): Statement | null {
  const [statement, ...others] = parseScript(text);
  return statement && statement.kind !== 'broken' && others.length === 0 ? statement : null;
}

/** The label and hints before a statement, which no form shows. A label on CHECKPOINT is the whole step. */
function prefixOf(text: string): string {
  const cursor = new Cursor(text);
  for (;;) {
    if (cursor.word(1) === ':' && cursor.word(2) !== 'CHECKPOINT') cursor.advance();
    else if (cursor.accept('HINT')) while (cursor.peek() && cursor.word() !== ')') cursor.advance();
    else return text.slice(0, cursor.offset);
    cursor.advance();
  }
}

/** The form for a statement, if one of `kinds` can hold all that it says. */
export function readStep(text: string, kinds: readonly StepName[] = namesIn(stepKinds)): FormStep | null {
  const body = withUsualLambda(text.slice(prefixOf(text).length));
  const statement = parseOne(body);
  if (statement === null) return null;
  const readAs = <Name extends StepName>(kind: Name): FormStep<Name> | null => {
    const values = stepKinds[kind].read(statement, body);
    const again = values && parseOne(writeStep({ kind, values }));
    return again && shapeOf(again) === shapeOf(statement) ? { kind, values } : null;
  };
  for (const kind of kinds) {
    const step = ifComplete(() => readAs(kind));
    if (step) return step;
  }
  return null;
}

function commentsIn(text: string): string[] {
  return tokenize(text).flatMap(({ kind, text: comment }) => (kind === 'comment' ? comment : []));
}

/**
 * The statement `text`, which opened as `before`, with the form's new values. Its label and hints stay. Comments
 * that were in no formula move above it.
 */
export function rewriteStep(text: string, before: FormStep, after: FormStep): string {
  const [old, written] = [writeStep(before), writeStep(after)];
  if (old === written) return text;
  const prefix = prefixOf(text);
  const inForm = commentsIn(old);
  const others = commentsIn(text.slice(prefix.length)).filter((comment) => {
    const at = inForm.indexOf(comment);
    if (at >= 0) inForm.splice(at, 1);
    return at < 0;
  });
  return [...others, prefix + written].join('\n');
}

const sameRows = new Set<Statement['kind']>([
  ...(['select', 'drop', 'rename', 'flatten', 'apply', 'split', 'replace', 'recode', 'fill', 'fill-along'] as const),
  ...(['order', 'window', 'lookup', 'unlink', 'checkpoint'] as const),
]);

export type StepSummary = Readonly<{
  form: FormStep | null;
  /** Null for a statement that has no better name than its text. */
  title: string | null;
  /** Whether it always gives as many rows as it reads. */
  keepsCount: boolean;
}>;

export function summarizeStep(text: string): StepSummary {
  const statement = parseOne(text);
  if (statement === null) return { form: null, title: null, keepsCount: false };
  const form = readStep(text);
  const title = form ? titleOf(form) : titleWithoutForm(statement);
  const label = form?.kind === 'bookmark' ? undefined : statement.label?.text;
  return { form, title: title && label ? `${title}, named ${label}` : title, keepsCount: sameRows.has(statement.kind) };
}

function titleWithoutForm(statement: Statement): string | null {
  switch (statement.kind) {
    case 'block':
      return `Run a block of ${countOf(statement.statements.length, 'statement')}`;
    case 'rows':
      return `Start from ${countOf(statement.rows.length, 'written row')}`;
    case 'unlink':
      return 'Shuffle the rows, and forget where each came from';
    case 'merge':
      return 'Merge the rows that share a key';
    case 'pivot':
      return 'Pivot values into columns, and merge the rows';
    case 'unpivot':
      return `Unpivot each row into ${statement.rows.length}`;
    default:
      return null;
  }
}
