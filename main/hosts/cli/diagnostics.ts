import type { Failure, Problem, Span } from '#shared/errors.ts';
import type { ViewPrivacy } from '#shared/features/privacy.ts';
import type { Finding } from '#shared/view.ts';
import { countOf } from '#shared/names.ts';
import { printable, printableLines, widthOf } from './text.ts';

/** How much of a long source line is shown on either side of the place where a problem starts. */
const CONTEXT_LENGTH = 100;

export function tell(label: 'error' | 'warning' | 'note' | 'hint', message: string): void {
  process.stderr.write(`${label}: ${printableLines(message)}\n`);
}

export function reportFailure({ message, hint, script }: Failure): void {
  if (script && script.problems.length > 0) return reportProblems(script.source, script.problems);
  tell('error', message);
  if (hint) tell('hint', hint);
}

export function reportProblems(source: string, problems: readonly Problem[]): void {
  for (const { severity, span, message, hint } of problems) {
    const { line, column } = positionOf(source, span.from);
    tell(severity, `line ${line}, column ${column}: ${message}`);
    process.stderr.write(excerpt(source, span, line));
    if (hint) tell('hint', hint);
  }
}

export function reportFindings(source: string, findings: readonly Finding[]): void {
  for (const { span, message } of findings) {
    tell('warning', span ? `line ${positionOf(source, span.from).line}: ${message}` : message);
  }
}

export function reportWithheld({ withheld }: ViewPrivacy): void {
  if (withheld.length > 0)
    tell(
      'warning',
      `These columns are withheld: ${withheld.map(({ name, level }) => `${name} (${level})`).join(', ')}.`,
    );
}

export function reportGuardedCells(count: number): void {
  if (count === 0) return;
  const cells = countOf(count, 'cell');
  tell('warning', `${cells} that a spreadsheet would run as a formula got a leading apostrophe. --verbatim omits it.`);
}

function positionOf(source: string, offset: number): { line: number; column: number } {
  const lines = source.slice(0, offset).split('\n');
  return { line: lines.length, column: Array.from(lines.at(-1) ?? '').length + 1 };
}

function excerpt(source: string, { from, to }: Span, line: number): string {
  const shown = (text: string): string => printable(text.replaceAll('\t', '  '));
  const before = shown(source.slice(Math.max(0, from - CONTEXT_LENGTH), from).replace(/^.*\n/s, ''));
  const rest = source.slice(from, from + CONTEXT_LENGTH).replace(/\r?\n.*/s, '');
  const carets = '^'.repeat(Math.max(1, widthOf(shown(rest.slice(0, to - from)))));
  const gutter = ' '.repeat(String(line).length);
  return `  ${line} | ${before}${shown(rest)}\n  ${gutter} | ${' '.repeat(widthOf(before))}${carets}\n`;
}
