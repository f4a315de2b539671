import { InvalidArgumentError, Option, type Command } from 'commander';
import { typeChoice, type TypeChoice } from '#shared/data-type.ts';
import { writeMode, type ImportPreview, type ReadOptions, type WriteMode } from '#shared/features/import.ts';
import { jsonOption, parsePath, repeated, wholeNumber, withSpellingFlags, type ListingOptions } from '../arguments.ts';
import type { Session } from '../session.ts';
import { formatFacts, formatSample } from '../table.ts';
import {
  mappingOf,
  skipInvalidOption,
  withMappingFlags,
  withUpsertFlags,
  type MappingFlags,
  type UpsertFlags,
} from '../upload-flags.ts';
import { formatPlan, reportUpload } from '../write-reports.ts';

type ReadFlags = Omit<ReadOptions, 'types'> & { type?: ReadOptions['types'] };
type ImportFlags = ReadFlags &
  UpsertFlags &
  MappingFlags &
  ListingOptions & {
    name?: string;
    key?: string[];
    mode?: WriteMode;
    uploader?: string;
    updateUploader?: true;
    skipInvalid?: true;
    dryRun?: true;
  };

export function addImportCommand(program: Command, session: Session): void {
  const importCommand = program
    .command('import')
    .description('import files, each as a dataset named after it')
    .argument('<file...>', 'all are imported, or none', repeated(parsePath))
    .option('--name <name>', 'put all the files into this dataset')
    .option('--key <column>', 'the column that identifies a row; repeat for several', repeated(String))
    .addOption(new Option('--mode <mode>', 'how to write to a dataset that exists').choices(writeMode.options))
    .option('--uploader <name>', 'write as this uploader does; with --name, a new name saves one')
    .option('--update-uploader', 'save these options in the uploader; otherwise they apply to this import alone')
    .addOption(skipInvalidOption())
    .option('--dry-run', 'say what would be written, and write nothing')
    .addOption(jsonOption());
  withReadFlags(withMappingFlags(withUpsertFlags(importCommand))).action(
    async (paths: string[], flags: ImportFlags) => {
      const { name, key, mode, uploader, updateUploader, absent, handEdits, skipInvalid, dryRun, json } = flags;
      const files = paths.map((path) => ({ file: { path }, dataset: name, options: readOptionsOf(flags) }));
      const request = {
        files,
        key,
        mode,
        uploader,
        updateUploader,
        absent,
        handEdits,
        skipInvalid,
        ...mappingOf(flags),
      };
      if (dryRun)
        return session.output.listing(flags, await session.runJob('import.plan', request), (plans) =>
          plans.map(formatPlan).join('\n'),
        );
      const results = await session.runJob('import.run', request);
      if (json) return session.output.listing(flags, results, String);
      for (const result of results) await reportUpload(session, result);
    },
  );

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
  return withSpellingFlags(command)
    .option('--sheet <name>', 'the sheet of a workbook')
    .option('--encoding <name>', 'the text encoding, such as windows-1252')
    .option('--delimiter <character>', 'the separator; "tab" or \\t for a tab', parseDelimiter)
    .option('--header-row <number>', 'the row that holds the names, from 1; 0 for none', wholeNumber())
    .option('--type <column=type>', `one of ${typeChoice.options.join(', ')}; repeat for several`, repeated(parseType));
}

function readOptionsOf({
  sheet,
  encoding,
  delimiter,
  headerRow,
  dateOrder,
  decimalMark,
  type,
}: ReadFlags): ReadOptions {
  return { sheet, encoding, delimiter, headerRow, dateOrder, decimalMark, types: type };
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

function formatPreview({ settings, ...sample }: ImportPreview): string {
  const facts = formatFacts({
    Format: settings.format,
    Encoding: settings.encoding,
    Separator: settings.delimiter,
    'Header row': settings.headerRow?.toString(),
    Sheet: settings.sheet,
  });
  return facts + formatSample(sample);
}
