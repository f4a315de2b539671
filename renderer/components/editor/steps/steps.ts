import type { Span } from '#shared/errors.ts';
import { parseScript } from '#shared/language/parse/parse-script.ts';
import { tokenize, type Token } from '#shared/language/tokens.ts';

/** The comment prefixes of a disabled step: for its first line, and for each further line. */
const OFF = '//off ';
const MORE = '//...';

export type Step = Readonly<{
  /** The statement, or the comments that hold it while it is off. */
  span: Span;
  /** The span, extended to the comments above the statement and on its last line. */
  extent: Span;
  statement: string;
  off: boolean;
}>;

/** A script and the place of the cursor in it. */
export type Edited = Readonly<{ script: string; cursor: number }>;

export function readSteps(script: string): Step[] {
  const live = parseScript(script).map(({ span }) => span);
  const comments = commentsBetween(script, live);
  const found = [
    ...live.map((span) => ({ span, off: false, statement: script.slice(span.from, span.to) })),
    ...offSpans(comments).map((span) => ({
      span,
      off: true,
      statement: uncommented(script.slice(span.from, span.to)),
    })),
  ].sort((a, b) => a.span.from - b.span.from);

  let previous = 0;
  return found.map((step, index) => {
    const { span } = step;
    const above = script.slice(previous, span.from);
    // A comment at the top with a blank line after it belongs to the whole script, not to the first step.
    const heading = index === 0 ? headingLength(above, comments) : 0;
    const from = span.from - above.slice(heading).trimStart().length;
    const limit = found[index + 1]?.span.from ?? script.length;
    previous = comments.reduce(
      (to, comment) =>
        comment.from >= to && comment.to <= limit && !script.slice(to, comment.from).includes('\n') ? comment.to : to,
      span.to,
    );
    return { ...step, extent: { from, to: previous } };
  });
}

function commentsBetween(script: string, statements: readonly Span[]): Token[] {
  return [...statements, { from: script.length }].flatMap(({ from: end }, index) => {
    const start = statements[index - 1]?.to ?? 0;
    return tokenize(script.slice(start, end))
      .filter(({ kind }) => kind === 'comment')
      .map((token) => ({ ...token, from: start + token.from, to: start + token.to }));
  });
}

function headingLength(above: string, comments: readonly Token[]): number {
  const breaks = Array.from(above.matchAll(/\n\s*\n/g), ({ index }) => index);
  return breaks.findLast((at) => !comments.some(({ from, to }) => from < at && at < to)) ?? 0;
}

function offSpans(comments: readonly Token[]): Span[] {
  const spans: Span[] = [];
  for (const { text, from, to } of comments) {
    const last = spans.at(-1);
    if (text.startsWith(OFF)) spans.push({ from, to });
    else if (text.startsWith(MORE) && last?.to === from - 1) spans.splice(-1, 1, { from: last.from, to });
  }
  return spans;
}

function uncommented(text: string): string {
  const lines = text.split('\n').map((line, index) => line.slice(index === 0 ? OFF.length : MORE.length + 1));
  return lines.join('\n');
}

/** The index of the step that the cursor is in or after, or -1. */
export function stepAt(steps: readonly Step[], cursor: number): number {
  return steps.findLastIndex(({ extent }) => extent.from <= cursor);
}

/** Only the last statement may go without its semicolon. */
function closed(statement: string): string {
  const last = tokenize(statement).findLast(({ kind }) => kind !== 'comment');
  if (last === undefined || last.text === ';' || last.text === '}') return statement;
  return `${statement.slice(0, last.to)};${statement.slice(last.to)}`;
}

/** A step with its comments, ready to stand anywhere. */
export function stepText(script: string, { span, extent, off, statement }: Step): string {
  if (off) return script.slice(extent.from, extent.to);
  return script.slice(extent.from, span.from) + closed(statement) + script.slice(span.to, extent.to);
}

/** Puts text between two parts of a script, on lines of its own, with the cursor at its end. */
function between(before: string, text: string, after: string): Edited {
  const start = /(^|\n)[ \t]*$/.test(before) ? before : `${before.trimEnd()}\n`;
  const end = after === '' || /^[ \t]*\n/.test(after) ? after : `\n${after.trimStart()}`;
  return { script: start + text + end, cursor: start.length + text.length };
}

/** Makes `text` the step at `index`, by default the last. */
export function insertStep(script: string, text: string, index = Infinity): Edited {
  const steps = readSteps(script);
  const previous = steps[Math.min(index, steps.length) - 1];
  if (previous !== undefined) {
    const { from, to } = previous.extent;
    return between(`${script.slice(0, from)}${stepText(script, previous)}\n`, text, script.slice(to));
  }
  const at = steps[0]?.extent.from ?? script.length;
  return between(script.slice(0, at), text, script.slice(at));
}

export function deleteStep(script: string, { extent }: Step): Edited {
  const [before, after] = [script.slice(0, extent.from), script.slice(extent.to)];
  const startsLine = /(^|\n)[ \t]*$/.test(before);
  return { script: before + (startsLine ? after.replace(/^[ \t]*\n?/, '') : after), cursor: before.trimEnd().length };
}

/** The steps change places, and the blank lines between them stay. */
export function moveStep(script: string, from: number, to: number): Edited {
  const steps = readSteps(script);
  const order = steps.toSpliced(from, 1).toSpliced(to, 0, ...steps.slice(from, from + 1));
  let moved = script.slice(0, steps[0]?.extent.from);
  let cursor = 0;
  order.forEach((step, index) => {
    moved += stepText(script, step);
    if (index === to) cursor = moved.length;
    const next = steps[index + 1];
    const gap = script.slice(steps[index]?.extent.to, next?.extent.from);
    moved += next && !gap.includes('\n') ? '\n' : gap;
  });
  return { script: moved, cursor };
}

export function switchStep(script: string, { span, extent, statement, off }: Step): Edited {
  const before = script.slice(0, span.from);
  if (off) return between(before, closed(statement), script.slice(span.to));
  const text = closed(statement) + script.slice(span.to, extent.to);
  return between(before, OFF + text.replaceAll('\n', `\n${MORE} `), script.slice(extent.to));
}

/** Puts another statement in the place of a step's own. The comments around it stay. */
export function replaceStep(script: string, index: number, change: (statement: string) => string): Edited {
  const { span, statement } = readSteps(script)[index] ?? {};
  if (span === undefined || statement === undefined) return { script, cursor: script.length };
  const start = script.slice(0, span.from) + change(statement);
  return { script: start + script.slice(span.to), cursor: start.length };
}

/** Those that run before the step at `index`. */
export function statementsBefore(steps: readonly Step[], index: number): string[] {
  return steps.slice(0, index).flatMap(({ off, statement }) => (off ? [] : closed(statement)));
}
