import { setMaxListeners } from 'node:events';
import type { BigIntStats } from 'node:fs';
import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { FileRef, ReadOptions } from '#shared/features/import.ts';
import { allFinished } from './all-finished.ts';
import { stageFile } from './read-file.ts';
import { stampOf } from './source/source-file.ts';
import type { IngestContext, StagedFile } from './staged-file.ts';
import type { TemporaryFolder } from '#main/system/scratch.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

/** A small file leaves the engine and this thread waiting for each other, which other files make use of. */
const SMALL_FILES_AT_ONCE = 4;
const SMALL_BYTES = 1_000_000;
const PASTED_NAME = 'Pasted table';

type WantedFile = Readonly<{ file: FileRef; options: ReadOptions }>;
type Context = Omit<IngestContext, 'folder'>;
type StageOne = (file: WantedFile, stats: BigIntStats | null, context: Context) => Promise<StagedFile>;
type Entry = Readonly<{ key: string; staged: StagedFile; folder: TemporaryFolder }>;

/** The files of one request. Disposing of it removes them, unless they were put back. */
export type Staging = AsyncDisposable &
  Readonly<{
    /** Fails as the first file at fault does, once no other is being read. */
    stageEach(files: readonly WantedFile[], context: Context): Promise<StagedFile[]>;
    /** A folder for files that are not worth keeping. */
    folder(): Promise<string>;
    /** Keeps the files for the next request. Not after a commit, which has moved them. */
    putBack(): void;
  }>;

/** Keeps the files of the last plan, so that changing a choice or going on to write does not read them again. */
export class StagedFiles {
  readonly #workspace: Workspace;
  readonly #pasted: TemporaryFolder[] = [];
  #kept: Entry[] = [];

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Takes over whatever is kept, so no two requests share a file. */
  begin(): Staging {
    const spare = this.#kept.splice(0);
    const used: Entry[] = [];
    const folders: TemporaryFolder[] = [];
    const stageOne: StageOne = async ({ file, options }, stats, context) => {
      const key = JSON.stringify([file, options, stats && `${stats.ino} ${stampOf(stats)}`]);
      const index = spare.findIndex((entry) => entry.key === key);
      const [found] = index < 0 ? [] : spare.splice(index, 1);
      const entry = found ?? { key, ...(await this.#stage(file, options, context)) };
      used.push(entry);
      return entry.staged;
    };
    return {
      folder: async () => {
        const folder = await this.#workspace.scratch.newFolder();
        folders.push(folder);
        return folder.path;
      },
      stageEach: (files, context) => stageEach(files, context, stageOne),
      putBack: () => void this.#kept.push(...used.splice(0)),
      [Symbol.asyncDispose]: async () => {
        for (const folder of [...folders, ...[...spare, ...used].map((entry) => entry.folder)])
          await folder[Symbol.asyncDispose]();
      },
    };
  }

  async keepPasted(text: string): Promise<FileRef> {
    const folder = await this.#workspace.scratch.newFolder();
    this.#pasted.push(folder);
    const path = join(folder.path, PASTED_NAME);
    await writeFile(path, text.endsWith('\n') ? text : `${text}\n`);
    return { path, uri: `clipboard:${encodeURIComponent(PASTED_NAME)}` };
  }

  async clear(): Promise<void> {
    for (const folder of this.#pasted.splice(0)) await folder[Symbol.asyncDispose]();
    await this.begin()[Symbol.asyncDispose]();
  }

  async #stage(file: FileRef, options: ReadOptions, context: Context): Promise<Omit<Entry, 'key'>> {
    const folder = await this.#workspace.scratch.newFolder();
    try {
      return { folder, staged: await stageFile(file, options, { ...context, folder: folder.path }) };
    } catch (error) {
      await folder[Symbol.asyncDispose]();
      throw error;
    }
  }
}

async function stageEach(files: readonly WantedFile[], context: Context, stageOne: StageOne): Promise<StagedFile[]> {
  const stats = await Promise.all(files.map(({ file }) => stat(file.path, { bigint: true }).catch(() => null)));
  const isSideBySide = files.length > 1 && stats.every((one) => (one?.size ?? 0) <= SMALL_BYTES);
  const limit = pLimit(isSideBySide ? SMALL_FILES_AT_ONCE : 1);
  // Each file's queries and workers listen for it, which Node would otherwise warn of as a leak.
  setMaxListeners(Infinity, context.signal);
  let [done, hasFailed] = [0, false];
  const report: Context['report'] = ({ stage, fraction }) =>
    context.report(
      isSideBySide
        ? { stage: 'Reading the files', fraction: done / files.length }
        : { stage, fraction: fraction === null ? null : (done + fraction) / files.length },
    );
  const staging = files.map((file, place) =>
    limit(async () => {
      if (hasFailed) return [];
      try {
        const staged = await stageOne(file, stats[place] ?? null, { ...context, report });
        done += 1;
        return [staged];
      } catch (error) {
        hasFailed = true;
        throw error;
      }
    }),
  );
  return (await allFinished(staging)).flat();
}
