import { InvalidArgumentError, Option, type Command } from 'commander';
import { typeChoice, typeName, type TypeChoice } from '#shared/data-type.ts';
import { decimalMark, writeMode, type ImportPreview, type ReadOptions, type WriteMode } from '#shared/import.ts';
import { countOf } from '#shared/names.ts';
import { jsonOption, parsePath, repeated, wholeNumber, type ListingOptions } from '../arguments.ts';
import { tell } from '../diagnostics.ts';
import type { Session } from '../session.ts';
import { formatFacts, formatTable } from '../table.ts';
import { printable } from '../text.ts';

type ReadFlags = Omit<ReadOptions, 'types'> & { type?: ReadOptions['types'] };
type ImportFlags = ReadFlags & { name?: string; key?: string[]; mode?: WriteMode };

const PREVIEW_ROWS = 10;

export function addImportCommand(program: Command, session: Session): void {
  const importCommand = program
    .command('import')
    .description('import files, each as a dataset named after it')
    .argument('<file...>', 'all are imported, or none', repeated(parsePath))
    .option('--name <name>', 'put all the files into this dataset')
    .option('--key <column>', 'the column that identifies a row; repeat for several', repeated(String))
    .addOption(new Option('--mode <mode>', 'how to write to a dataset that exists').choices(writeMode.options));
  withReadFlags(importCommand).action(async (paths: string[], { name, key, mode, ...flags }: ImportFlags) => {
    const files = paths.map((path) => ({ file: { path }, dataset: name, options: readOptionsOf(flags) }));
    const results = await session.runJob('import.run', { files, key, mode });
    for (const { dataset, rowCount, attributeCount, notes } of results) {
      for (const note of notes) tell('note', `${dataset}: ${note}`);
      await session.output.line(`${dataset}: ${countOf(rowCount, 'row')}, ${countOf(attributeCount, 'attribute')}`);
    }
  });

  const previewCommand = program
    .command('preview')
    .description('show how a file would be imported')
    .argument('<file>', 'the file to look at', parsePath)
    .addOption(jsonOption());
  withReadFlags(previewCommand).action(async (path: string, { json, ...flags }: ReadFlags & ListingOptions) => {
    const preview = await session.call('import.preview', { file: { path }, options: readOptionsOf(flags) });
    await session.output.listing({ json }, preview, formatPreview);
  });
}

function withReadFlags(command: Command): Command {
  return command
    .option('--sheet <name>', 'the sheet of a workbook')
    .option('--encoding <name>', 'the text encoding, such as windows-1252')
    .option('--delimiter <character>', 'the separator; "tab" or \\t for a tab', parseDelimiter)
    .option('--header-row <number>', 'the row that holds the names, from 1; 0 for none', wholeNumber())
    .addOption(new Option('--date-order <order>', 'how to read dates such as 03/04/2025').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal-mark <mark>', 'how to read numbers such as 1,234').choices(decimalMark.options))
    .option('--type <column=type>', `one of ${typeChoice.options.join(', ')}; repeat for several`, repeated(parseType));
}

function readOptionsOf({ type, ...options }: ReadFlags): ReadOptions {
  return { ...options, types: type };
}

function parseDelimiter(text: string): string {
  if (text === '') throw new InvalidArgumentError('The separator is empty.');
  return text === 'tab' || text === '\\t' ? '\t' : text;
}

function parseType(text: string): { column: string; type: TypeChoice } {
  // A column's name may hold an equals sign, but a type's never does.
  const split = text.lastIndexOf('=');
  const type = typeChoice.safeParse(text.slice(split + 1).toLowerCase()).data;
  if (split > 0 && type) return { column: text.slice(0, split), type };
  throw new InvalidArgumentError(`Expected COLUMN=TYPE, where TYPE is one of ${typeChoice.options.join(', ')}.`);
}

function formatPreview({ settings, columns, rows, notes }: ImportPreview): string {
  const facts = formatFacts({
    Format: settings.format,
    Encoding: settings.encoding,
    Separator: settings.delimiter,
    'Header row': settings.headerRow?.toString(),
    Sheet: settings.sheet,
  });
  const headings = columns.map(({ name, type }) => `${name} (${typeName(type)})`);
  const remarks = notes.map((note) => `Note: ${printable(note)}\n`).join('');
  return `${facts}${remarks}\n${formatTable(headings, rows.slice(0, PREVIEW_ROWS))}`;
}
