import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { User } from '#shared/features/users.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import type { AdoptSegment, Workspace } from '#main/store/workspace/workspace.ts';
import { tableState, type TableState } from './table-state.ts';
import type { Author } from './writes.ts';

export type Writer = Readonly<{ workspace: Workspace; engine: Engine; signal: AbortSignal; actor: User }>;

/** What a write has to work with while it prepares its segments. */
export type Workbench = Readonly<{
  engine: Engine;
  signal: AbortSignal;
  actor: User;
  author: Author;
  newPath: () => string;
}>;

export type Commit<Result> = (catalog: Catalog, adopt: AdoptSegment) => Result;

export function refuseDerived({ name, derived }: Dataset): void {
  if (derived)
    throw new UserError('refused', `"${name}" is written by a project, so it cannot be changed in any other way.`);
}

export function workbench({ engine, signal, actor }: Writer, folder: string, author: Author): Workbench {
  return { engine, signal, actor, author, newPath: () => join(folder, `${randomUUID()}.parquet`) };
}

/**
 * A write that depends on the rows as they are. Other writes to this dataset wait while it prepares; the rest of
 * the workspace waits only for its commit.
 */
export async function changeTable<Result>(
  name: string,
  writer: Writer,
  prepare: (state: TableState, bench: Workbench) => Promise<Commit<Result>>,
  author: Author = { user: writer.actor.name, jobId: randomUUID() },
): Promise<Result> {
  const { workspace, signal } = writer;
  const { id } = await workspace.read((catalog) => requireDataset(catalog, name));
  await using _lock = await workspace.lockDatasets([id], signal);
  const state = await workspace.readLatest((catalog) => tableState(workspace, catalog, requireDataset(catalog, id)));
  refuseDerived(state.dataset);
  await using folder = await workspace.scratch.newFolder();
  const commit = await prepare(state, workbench(writer, folder.path, author));
  return await workspace.write((catalog, adopt) => {
    requireDataset(catalog, id);
    return commit(catalog, adopt);
  }, signal);
}
