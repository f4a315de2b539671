import { randomUUID } from 'node:crypto';
import { join, relative } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { User } from '#shared/features/users.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { refuseDerived, requireDataset } from '#main/store/catalog/datasets.ts';
import { tableState, type ReadSet, type TableState } from '#main/store/tables/table-state.ts';
import type { Author } from '#main/store/tables/writes.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';
import { Commit, Conflict } from './commit.ts';

export type Writer = Readonly<{ workspace: Workspace; engine: Engine; signal: AbortSignal; actor: User }>;

/** What a write has to work with while it prepares its segments. Its files go when it ends, unless they are committed. */
export type Transaction = Writer & Readonly<{ author: Author; reads: ReadSet; folder: string; newPath: () => string }>;

/** The last step of a transaction. It runs under the workspace's write lock, and takes effect whole or not at all. */
export type Change<Result> = (commit: Commit) => Result;

/** The outcome of preparing: a change to commit, or just a result if there is nothing to write. */
export type Outcome<Result> = Change<Result> | Readonly<{ unchanged: Result }>;

export type TransactionOptions = Readonly<{
  /** Locks on what it will write, so that other writers wait instead of conflicting and retrying. */
  locks?: (catalog: Catalog) => readonly string[];
  /** Of the job that it is part of, if any. */
  author?: Author;
}>;

const MAX_ATTEMPTS = 5;

export function datasetLocks(...ids: readonly (number | null | undefined)[]): string[] {
  return ids.flatMap((id) => (id ? [`dataset-${id}`] : []));
}

/** Starts a transaction. Used alone, with no commit, it gives a dry run. */
export async function begin<Given extends Writer>(
  writer: Given,
  author: Author = { user: writer.actor.name, jobId: randomUUID() },
): Promise<Given & Transaction & AsyncDisposable> {
  const { path: folder, [Symbol.asyncDispose]: remove } = await writer.workspace.scratch.newFolder();
  const newPath = (): string => join(folder, `${randomUUID()}.parquet`);
  return { ...writer, author, reads: new Map(), folder, newPath, [Symbol.asyncDispose]: remove };
}

/**
 * The one way to store rows. `prepare` reads and computes while other work goes on, and then its change is committed.
 * If another write has changed what it read, it is prepared again, this time with all of that locked.
 */
export async function transact<Given extends Writer, Result>(
  writer: Given,
  { locks = () => [], author }: TransactionOptions,
  prepare: (transaction: Given & Transaction) => Promise<Outcome<Result>>,
): Promise<Result> {
  const { workspace, signal } = writer;
  const contested: number[] = [];
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt += 1) {
    await using _lock = await workspace.lock([...(await workspace.read(locks)), ...datasetLocks(...contested)], signal);
    await workspace.readLatest(() => undefined);
    await using transaction = await begin(writer, author);
    try {
      const change = await prepare(transaction);
      if ('unchanged' in change) return change.unchanged;
      return await workspace.write((catalog, adopt) => change(new Commit(catalog, adopt, transaction)), signal);
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      contested.push(...transaction.reads.keys());
    }
  }
  throw new UserError('conflict', 'Someone else keeps changing the datasets that this needs. Nothing was written.');
}

/** Commits a change to a private copy of the catalog, in which `inspect` can read the rows as they would then be. */
export async function rehearse<Result, Found>(
  change: Change<Result>,
  transaction: Transaction,
  inspect: (future: Catalog, result: Result) => Promise<Found>,
): Promise<Found> {
  const { workspace } = transaction;
  const [bytes] = await workspace.snapshot(() => undefined);
  const inPlace = (staged: string): string => relative(workspace.segmentPath(''), staged);
  return workspace.readOther(bytes, (future) =>
    inspect(
      future,
      future.transaction(() => change(new Commit(future, inPlace, transaction))),
    ),
  );
}

/** A transaction on the rows of one dataset that exists. */
export async function changeTable<Result>(
  name: string,
  writer: Writer,
  prepare: (state: TableState, transaction: Transaction) => Promise<Change<Result>>,
  author?: Author,
): Promise<Result> {
  const { workspace } = writer;
  const { id } = await workspace.read((catalog) => requireDataset(catalog, name));
  return transact(writer, { locks: () => datasetLocks(id), author }, async (transaction) => {
    const state = await workspace.read((catalog) => tableState(transaction, catalog, requireDataset(catalog, id)));
    refuseDerived(state.dataset);
    return prepare(state, transaction);
  });
}
