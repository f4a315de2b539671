import { Option, type Command } from 'commander';
import { writeMode, type ImportPreview, type WriteMode } from '#shared/features/import.ts';
import { jsonOption, parsePath, repeated, type ListingOptions } from '../arguments.ts';
import { readOptionsOf, withReadFlags, type ReadFlags } from '../read-flags.ts';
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

type ImportFlags = ReadFlags &
  UpsertFlags &
  MappingFlags &
  ListingOptions & {
    name?: string;
    key?: string[];
    mode?: WriteMode;
    uploader?: string;
    updateUploader?: true;
    follow?: true;
    skipInvalid?: true;
    dryRun?: true;
  };

export function addImportCommand(program: Command, session: Session): void {
  const importCommand = program
    .command('import')
    .description('import files, each as a dataset named after it')
    .argument('<file...>', 'all are imported, or none; a folder of part files makes one dataset', repeated(parsePath))
    .option('--name <name>', 'put all the files into this dataset')
    .option('--key <column>', 'the column that identifies a row; repeat for several', repeated(String))
    .addOption(new Option('--mode <mode>', 'how to write to a dataset that exists').choices(writeMode.options))
    .option('--uploader <name>', 'write as this uploader does; with --name, a new name saves one')
    .option('--update-uploader', 'save these options in the uploader; otherwise they apply to this import alone')
    .option('--follow', 'have refresh read the files again when they have changed')
    .addOption(skipInvalidOption())
    .option('--dry-run', 'say what would be written, and write nothing')
    .addOption(jsonOption());
  withReadFlags(withMappingFlags(withUpsertFlags(importCommand))).action(
    async (paths: string[], flags: ImportFlags) => {
      const { name, key, mode, uploader, updateUploader, follow, absent, handEdits, skipInvalid, dryRun, json } = flags;
      const options = readOptionsOf(flags);
      const files = paths.map((path) => ({ file: { path }, dataset: name, options }));
      const request = {
        files,
        key,
        mode,
        uploader,
        updateUploader,
        follow,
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
    const { sheets, ...options } = readOptionsOf(flags);
    const previewOf = (sheet: string | undefined): Promise<ImportPreview> =>
      session.call('import.preview', { file: { path }, options: { ...options, sheet } });
    if (sheets === undefined) return session.output.listing({ json }, await previewOf(options.sheet), formatPreview);
    const previews: ImportPreview[] = [];
    for (const sheet of await session.call('import.sheets', { file: { path }, options: { ...options, sheets } }))
      previews.push(await previewOf(sheet ?? undefined));
    await session.output.listing({ json }, previews, (all) => all.map(formatPreview).join('\n'));
  });
}

function formatPreview({ settings, ...sample }: ImportPreview): string {
  const facts = formatFacts({
    Format: settings.format,
    Encoding: settings.encoding,
    Separator: settings.delimiter,
    'Header row': settings.headerRow?.toString(),
    'Header rows': settings.headerRows?.toString(),
    Widths: settings.widths?.join(','),
    Sheet: settings.sheet,
    Records: settings.records,
  });
  return facts + formatSample(sample);
}
