import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ReadOptions } from '#shared/features/import.ts';
import { EmptyFileError, stageSample } from './read-file.ts';
import type { LabelledFile } from './source/source-file.ts';
import type { IngestContext } from './staged-file.ts';

/**
 * The sheets, tables or archive members of a file that `options.sheets` asks for, without any that are empty.
 * For a file that has none to choose from, the one entry is undefined.
 */
export async function sheetsToRead(
  file: LabelledFile,
  options: ReadOptions,
  context: IngestContext,
): Promise<(string | undefined)[]> {
  if (options.sheets === undefined) return [options.sheet];
  const settingsOf = async (
    sheet: string | undefined,
  ): Promise<Readonly<{ sheet?: string; sheets?: readonly string[] }>> => {
    const folder = await mkdtemp(join(context.folder, 'sheet-'));
    try {
      return (await stageSample(file, { ...options, sheet, types: undefined }, { ...context, folder })).settings;
    } catch (error) {
      if (error instanceof EmptyFileError) return {};
      throw error;
    } finally {
      await rm(folder, { recursive: true });
    }
  };
  const wanted = options.sheets === 'all' ? ((await settingsOf(undefined)).sheets ?? []) : options.sheets;
  const filled = new Set<string>();
  for (const name of wanted) {
    const { sheet } = await settingsOf(name);
    if (sheet !== undefined) filled.add(sheet);
  }
  return filled.size > 0 ? [...filled] : [wanted[0]];
}
