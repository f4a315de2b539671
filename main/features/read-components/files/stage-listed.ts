import { UserError } from '#shared/errors.ts';
import { stageFiles, type FileOrSheet } from '#main/ingest/stage-files.ts';
import { EmptyFileError, stageFile } from '#main/ingest/read-file.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import type { Definition } from '../definition/definition.ts';
import { incomingOf, sheetLabel, someFiles, type Incoming } from '#main/features/uploads/upload.ts';
import { pathNotes } from '../shape-columns.ts';
import type { ListedFile } from './list-files.ts';
import { sheetsToRead } from '#main/ingest/list-sheets.ts';

export type StagedListing = Readonly<{ incoming: Incoming[]; empty: ListedFile[]; notes: string[] }>;

/** Reads the files, and passes over those that hold nothing, as a scheduled export leaves on a day with no records. */
export async function stageListed(
  listed: readonly ListedFile[],
  definition: Definition,
  context: IngestContext,
  stageAlone = stageFile,
): Promise<StagedListing> {
  const { parser } = definition;
  const files: (ListedFile & FileOrSheet)[] = [];
  for (const file of listed)
    for (const sheet of await sheetsToRead(file, parser.options, context)) files.push({ ...file, sheet });
  const emptyPaths = new Set<string>();
  const staged = await stageFiles(files, parser.options, context, (file, ...rest) =>
    stageAlone(file, ...rest).catch((error: unknown) => {
      if (!(error instanceof EmptyFileError)) throw error;
      emptyPaths.add(file.path);
      return null;
    }),
  );
  const empty = files.filter(({ path }) => emptyPaths.has(path));
  const incoming = staged.map((one) =>
    incomingOf(one, (index) => sheetLabel(files[index]?.label ?? '', parser.options.sheets && files[index]?.sheet)),
  );
  const notes = [
    ...(empty.length === 0 ? [] : [`${namesOf(empty)}: Empty, and so passed over. Any rows that it gave before stay.`]),
    ...(await pathNotes(incoming, definition, context)),
  ];
  return { incoming, empty, notes };
}

export function allEmpty({ empty }: StagedListing): UserError {
  return new UserError('bad-file', `There is nothing to read in ${namesOf(empty)}.`);
}

function namesOf(files: readonly ListedFile[]): string {
  return someFiles(files.map(({ label }) => label));
}
