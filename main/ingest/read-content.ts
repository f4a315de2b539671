import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileFormat, ReadOptions } from '#shared/features/import.ts';
import { formatOf, hasTableExtension, isBinaryFormat } from './formats/detect.ts';
import { readOneSheet } from './formats/sheets/choose-sheet.ts';
import { EmptyFile, FileProblem } from './problems/file-problem.ts';
import { MAX_RECORD_LENGTH, PREVIEW_LENGTH } from './problems/limits.ts';
import { quoted } from './problems/wording.ts';
import { stageProgress, type ReadRequest, type ReadResult } from './reader.ts';
import { gunzip, isBookkeeping, isGzip, openFile, type OpenedFile } from './source/source-file.ts';
import type { IngestContext } from './staged-file.ts';
import { runInWorker } from './worker/run-task.ts';

const PREVIEW_BYTES = 2 * (PREVIEW_LENGTH + MAX_RECORD_LENGTH);

/** The members by which a zip file shows that it is a workbook. */
const WORKBOOK_MEMBERS: readonly (readonly [member: string, format: FileFormat])[] = [
  ['xl/workbook.xml', 'xlsx'],
  ['xl/workbook.bin', 'xlsb'],
  ['META-INF/manifest.xml', 'ods'],
];

type Content = Readonly<{ name: string; file: OpenedFile; options: ReadOptions; preview: boolean; inArchive?: true }>;

/** Unpacks a file as far as it takes, and reads it as the format that it turns out to have. */
export async function readContent(content: Content, context: IngestContext): Promise<ReadResult> {
  const { name, file, options, preview } = content;
  context.engine.warmUp();
  const unpack = (limit: number): Promise<OpenedFile> =>
    gunzip(
      file,
      join(context.folder, content.inArchive ? 'unpacked-member' : 'unpacked'),
      limit,
      stageProgress(context, 'Unpacking', 0, 0),
    );
  let plain = isGzip(file) ? await unpack(preview ? PREVIEW_BYTES : Infinity) : file;
  const format = formatOf(name, plain.head);
  if (preview && isBinaryFormat(format) && isGzip(file)) plain = await unpack(Infinity);
  const request = { path: plain.path, size: plain.size, options, preview };
  return format === 'zip' ? readZip(request, content, context) : readFormat(format, request, context);
}

async function readFormat(format: FileFormat, request: ReadRequest, context: IngestContext): Promise<ReadResult> {
  if (format === 'duckdb') return (await import('./load/read-duckdb.ts')).readDuckDb(request, context);
  if (format !== 'parquet' && format !== 'arrow')
    return (await import('./load/read-cells.ts')).readCells(format, request, context);
  const { readParquet } = await import('./load/read-parquet.ts');
  if (format === 'parquet') return readParquet(request, context);
  const path = join(context.folder, 'arrow.parquet');
  await runInWorker('arrowToParquet', { ...request, target: path }, { signal: context.signal });
  return { ...(await readParquet({ ...request, path, size: (await stat(path)).size }, context)), settings: { format } };
}

async function readZip(
  request: ReadRequest,
  { options, preview, inArchive }: Content,
  context: IngestContext,
): Promise<ReadResult> {
  using zip = await (await import('./source/zip-file.ts')).openZip(request.path);
  const [, workbook] = WORKBOOK_MEMBERS.find(([member]) => zip.members.some(({ name }) => name === member)) ?? [];
  if (workbook) return await readFormat(workbook, request, context);
  if (inArchive) throw new FileProblem('it is an archive within an archive', 'Unpack it first.');
  if (zip.members.some(({ name }) => name === '[Content_Types].xml'))
    throw new FileProblem('it is an Office document, not a workbook');
  const isAbout = (name: string): boolean => /(?:^|\/)(?:read ?me|licen[cs]e)[^/]*$/i.test(name);
  const members = zip.members.filter(
    ({ name }) => hasTableExtension(name) && !name.split('/').some(isBookkeeping) && !isAbout(name),
  );
  return await readOneSheet(members, options.sheet, 'file', async ({ name, unpack }) => {
    const path = join(context.folder, 'member');
    await unpack(path, stageProgress(context, 'Unpacking', 0, 0).signal);
    try {
      const file = await openFile(path);
      return await readContent(
        { name, file, options: { ...options, sheet: undefined }, preview, inArchive: true },
        context,
      );
    } catch (error) {
      if (error instanceof EmptyFile) return undefined;
      throw error instanceof FileProblem
        ? new FileProblem(`as to ${quoted(name)} in it, ${error.message}`, error.hint)
        : error;
    }
  });
}
