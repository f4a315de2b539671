import { stat } from 'node:fs/promises';
import type { FileRef, ReadOptions } from '#shared/features/import.ts';
import { stageFile } from '#main/ingest/read-file.ts';
import type { IngestContext, StagedFile } from '#main/ingest/staged-file.ts';
import type { TemporaryFolder } from '#main/workspace/scratch.ts';
import type { Workspace } from '#main/workspace/workspace.ts';

type Entry = Readonly<{ key: string; staged: StagedFile; folder: TemporaryFolder }>;

/** The files of one request. Disposing of it removes them, unless they were put back. */
export type Staging = AsyncDisposable &
  Readonly<{
    stage(file: FileRef, options: ReadOptions, context: Omit<IngestContext, 'folder'>): Promise<StagedFile>;
    /** A folder for files that are not worth keeping. */
    folder(): Promise<string>;
    /** Keeps the files for the next request. Not after a commit, which has moved them. */
    putBack(): void;
  }>;

/** Keeps the files of the last plan, so that changing a choice or going on to write does not read them again. */
export class StagedFiles {
  readonly #workspace: Workspace;
  #kept: Entry[] = [];

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Takes over whatever is kept, so no two requests share a file. */
  begin(): Staging {
    const spare = this.#kept.splice(0);
    const used: Entry[] = [];
    const folders: TemporaryFolder[] = [];
    return {
      folder: async () => {
        const folder = await this.#workspace.scratch.newFolder();
        folders.push(folder);
        return folder.path;
      },
      stage: async (file, options, context) => {
        const stats = await stat(file.path, { bigint: true }).catch(() => null);
        const key = JSON.stringify([file, options, `${stats?.ino} ${stats?.size} ${stats?.mtimeNs} ${stats?.ctimeNs}`]);
        const index = spare.findIndex((entry) => entry.key === key);
        const [found] = index < 0 ? [] : spare.splice(index, 1);
        const entry = found ?? { key, ...(await this.#stage(file, options, context)) };
        used.push(entry);
        return entry.staged;
      },
      putBack: () => void this.#kept.push(...used.splice(0)),
      [Symbol.asyncDispose]: async () => {
        for (const folder of [...folders, ...[...spare, ...used].map((entry) => entry.folder)])
          await folder[Symbol.asyncDispose]();
      },
    };
  }

  async clear(): Promise<void> {
    await this.begin()[Symbol.asyncDispose]();
  }

  async #stage(
    file: FileRef,
    options: ReadOptions,
    context: Omit<IngestContext, 'folder'>,
  ): Promise<Omit<Entry, 'key'>> {
    const folder = await this.#workspace.scratch.newFolder();
    try {
      return { folder, staged: await stageFile(file, options, { ...context, folder: folder.path }) };
    } catch (error) {
      await folder[Symbol.asyncDispose]();
      throw error;
    }
  }
}
