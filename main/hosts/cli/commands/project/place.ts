import { Option } from 'commander';
import { countFromOne } from '#main/hosts/cli/arguments.ts';

/** Users count from 1, and commands from 0. */
export const parsePlace = (text: string): number => countFromOne()(text) - 1;

export const positionOption = (): Option =>
  new Option('--position <number>', 'its place in the order, from 1').argParser(parsePlace);
