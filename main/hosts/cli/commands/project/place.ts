import { InvalidArgumentError, Option } from 'commander';
import { wholeNumber } from '#main/hosts/cli/arguments.ts';

/** Users count from 1, and commands from 0. */
export function parsePlace(text: string): number {
  const number = wholeNumber()(text);
  if (number === 0) throw new InvalidArgumentError('Counting starts at 1.');
  return number - 1;
}

export const positionOption = (): Option =>
  new Option('--position <number>', 'its place in the order, from 1').argParser(parsePlace);
