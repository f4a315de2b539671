import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Sql } from '#shared/sql.ts';
import type { Engine } from '#main/engine/engine.ts';
import { digestOf } from '#main/system/digest.ts';
import { untilAborted } from '#main/system/until-aborted.ts';
import { writeParquet } from '#main/engine/files/write-parquet.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

export type CachedResult = Readonly<{ path: string; rowCount: number }>;

type Entry = {
  readonly filled: Promise<CachedResult>;
  readonly discard: () => Promise<void>;
  readonly unwanted: NodeJS.Timeout;
  result?: CachedResult;
  /** Reads that are waiting for it or reading it. */
  users: number;
};

type Pieces = readonly Sql[];

const keyOf = (query: Pieces): string => query.map(({ text }) => text).join(';');

const MAX_RESULTS = 2;
const MAX_SMALL_RESULTS = 500;
const MAX_FILES = 1_000;
/** Nobody can cancel a result that is filled in the background, so one that nobody asks for is given up. */
const UNWANTED_MILLISECONDS = 60_000;

/** Results that took a full scan, by their SQL. Segments never change, so equal SQL means equal rows. */
export class ResultCache {
  readonly #workspace: Workspace;
  readonly #engine: Engine;
  readonly #results = new Map<string, Entry>();
  readonly #small = new Map<string, unknown>();
  readonly #files = new Map<string, CachedResult>();
  #fileFolder: ReturnType<Workspace['scratch']['newFolder']> | undefined;

  constructor(workspace: Workspace, engine: Engine) {
    this.#workspace = workspace;
    this.#engine = engine;
  }

  async count(query: Sql, signal: AbortSignal): Promise<number> {
    return Number((await this.remember(query.text, query, signal))[0]?.[0]);
  }

  /** For a small result, under a key that stands for everything that it depends on. */
  remember(key: string, query: Sql, signal: AbortSignal): Promise<unknown[][]> {
    return this.memoize(key, () => this.#engine.rows(query, { signal }));
  }

  async memoize<Result>(key: string, compute: () => Promise<Result>): Promise<Result> {
    const digest = digestOf(key);
    const result = (this.#small.get(digest) as Result | undefined) ?? (await compute());
    if (this.#small.size >= MAX_SMALL_RESULTS) this.#small.clear();
    this.#small.set(digest, result);
    return result;
  }

  /** Stores a step of a longer calculation. The latest are kept, for when it is made again. */
  async file(query: Sql, signal: AbortSignal): Promise<CachedResult> {
    const key = digestOf(query.text);
    let stored = this.#files.get(key);
    if (stored === undefined) {
      const folder = await (this.#fileFolder ??= this.#workspace.scratch.newFolder());
      const path = join(folder.path, `${randomUUID()}.parquet`);
      stored = { path, rowCount: await writeParquet(this.#engine, query, path, { signal }) };
    }
    this.#files.delete(key);
    this.#files.set(key, stored);
    for (const [oldest, file] of [...this.#files].slice(0, -MAX_FILES)) {
      this.#files.delete(oldest);
      await rm(file.path, { force: true });
    }
    return stored;
  }

  get isEmpty(): boolean {
    return this.#results.size === 0;
  }

  isReady(query: Pieces): boolean {
    return this.#results.get(keyOf(query))?.result !== undefined;
  }

  /** Starts storing the query's rows in the background. */
  prepare(query: Pieces): void {
    this.#entryFor(query);
  }

  /** Waits for the stored rows, and keeps them for as long as `read` takes. */
  async use<Result>(
    query: Pieces,
    signal: AbortSignal,
    read: (cached: CachedResult) => Promise<Result>,
  ): Promise<Result> {
    const entry = this.#entryFor(query);
    entry.users += 1;
    try {
      return await read(await untilAborted(entry.filled, signal));
    } finally {
      entry.users -= 1;
    }
  }

  async clear(): Promise<void> {
    const entries = [...this.#results.values()];
    this.#results.clear();
    this.#small.clear();
    this.#files.clear();
    const folder = this.#fileFolder;
    this.#fileFolder = undefined;
    await Promise.allSettled([
      ...entries.map((entry) => entry.discard()),
      folder?.then((made) => made[Symbol.asyncDispose]()),
    ]);
  }

  #entryFor(query: Pieces): Entry {
    const entry = this.#results.get(keyOf(query)) ?? this.#start(query);
    if (entry.result === undefined) entry.unwanted.refresh();
    this.#results.delete(keyOf(query));
    // The user has moved on from any other result that is still being filled.
    for (const [text, other] of this.#results) {
      if (other.users > 0 || (other.result !== undefined && this.#results.size < MAX_RESULTS)) continue;
      this.#results.delete(text);
      void other.discard();
    }
    this.#results.set(keyOf(query), entry);
    return entry;
  }

  #start(query: Pieces): Entry {
    const controller = new AbortController();
    const folder = this.#workspace.scratch.newFolder();
    const fill = async (): Promise<CachedResult> => {
      await using _lease = await this.#workspace.lease();
      const path = join((await folder).path, 'rows.parquet');
      entry.result = { path, rowCount: await writeParquet(this.#engine, query, path, { signal: controller.signal }) };
      return entry.result;
    };
    const discard = async (): Promise<void> => {
      controller.abort();
      await Promise.allSettled([entry.filled]);
      await Promise.allSettled([folder.then((made) => made[Symbol.asyncDispose]())]);
    };
    const unwanted = setInterval(() => entry.users === 0 && controller.abort(), UNWANTED_MILLISECONDS).unref();
    const entry: Entry = { filled: fill().finally(() => clearInterval(unwanted)), discard, unwanted, users: 0 };
    entry.filled.catch(() => {
      if (this.#results.get(keyOf(query)) === entry) this.#results.delete(keyOf(query));
      return discard();
    });
    return entry;
  }
}
