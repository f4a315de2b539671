import { InvalidArgumentError, type Command } from 'commander';
import { typeChoice, type TypeChoice } from '#shared/data-type.ts';
import { readOptions, type ReadOptions } from '#shared/features/import.ts';
import { countFromOne, parseDelimiter, repeated, wholeNumber, withSpellingFlags } from './arguments.ts';

export type ReadFlags = Omit<ReadOptions, 'types' | 'sheet' | 'sheets' | 'skipRows' | 'keepRows'> & {
  type?: ReadOptions['types'];
  sheet?: string[];
  allSheets?: true;
  skipRow?: number[];
  keepRow?: number[];
};

export function withReadFlags(command: Command): Command {
  return withSpellingFlags(command)
    .option('--years-from <year>', 'the first of the hundred years that two digits can mean', parseYear)
    .option('--sheet <name>', 'a sheet of a workbook, or a member of an archive; repeat for several', repeated(String))
    .option('--all-sheets', 'every sheet, table or member: each as a dataset or, with --name, all in one')
    .option('--table <name>', 'one table of a database file or a workbook')
    .option('--records <path>', 'where a JSON or XML file has its records, as in data.items')
    .option('--encoding <name>', 'the text encoding, such as windows-1252')
    .option('--delimiter <character>', 'the separator; "tab" or \\t for a tab', parseDelimiter)
    .option('--widths <list>', 'the columns of fixed-width text, as in 5,10,8', (text) =>
      text.split(',').map((width) => countFromOne()(width.trim())),
    )
    .option('--header-row <number>', 'the row on which the names start, from 1; 0 for none', wholeNumber())
    .option('--header-rows <count>', 'how many rows high the header is', countFromOne(20))
    .option('--last-row <number>', 'end the table at this line or row', countFromOne())
    .option('--first-column <number>', 'start the table at this column, from 1', countFromOne())
    .option('--last-column <number>', 'end the table at this column', countFromOne())
    .option('--skip-row <number>', 'leave this line or row out; repeat for several', repeated(countFromOne()))
    .option('--keep-row <number>', 'keep one that would be left out; repeat for several', repeated(countFromOne()))
    .option('--missing <text>', 'read this text as null in every column; repeat for several', repeated(String))
    .option('--type <column=type>', `one of ${typeChoice.options.join(', ')}; repeat for several`, repeated(parseType))
    .option('--allow-misfits', 'read a value that does not fit its --type as null');
}

export function readOptionsOf({ type, sheet = [], allSheets, skipRow, keepRow, ...flags }: ReadFlags): ReadOptions {
  // Parsing leaves out the command's other flags.
  return readOptions.parse({
    ...flags,
    sheet: !allSheets && sheet.length === 1 ? sheet[0] : undefined,
    sheets: allSheets ? 'all' : sheet.length > 1 ? sheet : undefined,
    skipRows: skipRow,
    keepRows: keepRow,
    types: type,
  });
}

function parseYear(text: string): number {
  const year = readOptions.shape.yearsFrom.safeParse(wholeNumber()(text)).data;
  if (year === undefined) throw new InvalidArgumentError('Expected a year of four digits, such as 1950.');
  return year;
}

function parseType(text: string): { column: string; type: TypeChoice } {
  // A column's name may hold an equals sign, but a type's never does.
  const split = text.lastIndexOf('=');
  const type = typeChoice.safeParse(text.slice(split + 1).toLowerCase()).data;
  if (split > 0 && type) return { column: text.slice(0, split), type };
  throw new InvalidArgumentError(`Expected COLUMN=TYPE, where TYPE is one of ${typeChoice.options.join(', ')}.`);
}
