import { resolve } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { decimalMark } from '#shared/features/import.ts';
import { parseClearance, type Clearance } from '#shared/features/privacy.ts';

export type ListingOptions = Readonly<{ json?: true }>;

export const jsonOption = (): Option => new Option('--json', 'print JSON');

export const verbatimOption = (): Option =>
  new Option('--verbatim', 'in CSV and TSV, leave text alone even if a spreadsheet would run it as a formula');

export function withSpellingFlags(command: Command): Command {
  return command
    .addOption(new Option('--date-order <order>', 'how to read dates such as 03/04/2025').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal-mark <mark>', 'how to read numbers such as 1,234').choices(decimalMark.options));
}

export function parseLevel(text: string): Clearance {
  const level = parseClearance(text);
  if (level === undefined) throw new InvalidArgumentError('Expected P1, P2, P3 or P4.');
  return level;
}

export const maxPrivacyOption = (): Option =>
  new Option('--max-privacy <level>', 'withhold what is stricter than this, from P1 to P4').argParser(parseLevel);

export function parsePath(text: string): string {
  // An unset shell variable would otherwise mean the current folder.
  if (text === '') throw new InvalidArgumentError('The path is empty.');
  return resolve(text);
}

export function parseDelimiter(text: string): string {
  if (text === '') throw new InvalidArgumentError('The separator is empty.');
  return text === 'tab' || text === '\\t' ? '\t' : text;
}

export function wholeNumber(max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
    if (Number(text) > max) throw new InvalidArgumentError(`Expected at most ${max}.`);
    return Number(text);
  };
}

export function countFromOne(max?: number): (text: string) => number {
  return (text) => {
    const number = wholeNumber(max)(text);
    if (number === 0) throw new InvalidArgumentError('Counting starts at 1.');
    return number;
  };
}

/** Splits at the first equals sign, so the value may hold more. In the name, write one as `\=`. */
export function parseAssignment(text: string): [name: string, value: string] {
  const split = text.search(/(?<!\\)=/);
  if (split <= 0) throw new InvalidArgumentError('Expected NAME=VALUE.');
  return [text.slice(0, split).replaceAll('\\=', '='), text.slice(split + 1)];
}

/** Collects the values of an option or argument that may be given several times. */
export function repeated<Value>(parse: (text: string) => Value): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}
