import { statSync, type BigIntStats } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import picomatch from 'picomatch';
import { UserError } from '#shared/errors.ts';
import type { ConnectionDefinition } from '#shared/features/read-components.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { EngineError } from '#main/engine/engine.ts';
import { stampOf } from '#main/ingest/source/source-file.ts';
import type { Definition, Filters, PathFilter } from '../definition/definition.ts';
import type { Writer } from '#main/commit/transaction.ts';
import { errorCode } from '#main/system/files.ts';

const MAX_ENTRIES = 500_000;
const STATS_PER_TURN = 500;
/** What operating systems, editors and Spark leave beside data. */
const NOT_DATA =
  /^(?:\.|~\$|_(?:started|committed)_|(?:_SUCCESS|_metadata|_common_metadata|_temporary|_delta_log|__MACOSX|Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|System Volume Information)$)/i;

/** `label` is its path in the connection's folder, with forward slashes. */
export type ListedFile = Readonly<{ path: string; label: string; uri: string; size: number; stamp: string }>;

/** `target` is set for a link to a file. */
type Found = Readonly<{ path: string; label: string; target?: string }>;

/** The files that a component reads, in the order of their paths, with numbers in them compared as numbers. */
export async function listFiles(
  connection: ConnectionDefinition,
  definition: Definition,
  writer: Writer,
): Promise<ListedFile[]> {
  const { path: prefix, include, exclude } = definition;
  const root = await reach(connection, () => realpath(connection.root));
  const all = await reach(connection, () => walk(connection, root, definition, writer));
  // A path that names a file leaves nothing to match, and one that names a folder may lack its slash.
  const rests = all.map(
    ({ label }) => label.normalize().slice(prefix.length).replace(/^\//, '') || (label.split('/').at(-1) ?? ''),
  );
  const [included, excluded] = [
    await matching(include.paths, rests, writer),
    await matching(exclude.paths, rests, writer),
  ];
  const isExact = all.some(({ label }) => label.normalize() === prefix);
  const files: ListedFile[] = [];
  for (const [index, { path, label, target }] of all.entries()) {
    if (
      excluded.has(index) ||
      (include.paths.length > 0 && !included.has(index)) ||
      (isExact && label.normalize() !== prefix)
    )
      continue;
    if (target !== undefined) refuseOutside(root, target, label);
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    if (!stats?.isFile() || isWithin(exclude, stats) || (include.periods.length > 0 && !isWithin(include, stats)))
      continue;
    const uri = connection.uriPrefix === undefined ? pathToFileURL(path).href : connection.uriPrefix + label;
    if (files.push({ path, label, uri, size: Number(stats.size), stamp: stampOf(stats) }) % STATS_PER_TURN === 0)
      await nextTurn();
  }
  return files;
}

async function reach<Result>({ name }: ConnectionDefinition, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const { path } = error as NodeJS.ErrnoException;
    if (path === undefined) throw error;
    const isMissing = ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '');
    throw unreachable(name, path, isMissing ? 'is missing' : 'cannot be read');
  }
}

function unreachable(connection: string, folder: string, state: string): UserError {
  return new UserError(
    'not-found',
    `The folder ${folder} of the connection "${connection}" ${state}. Nothing was changed.`,
    {
      hint: 'If it is on a drive or a share, connect that and try again.',
    },
  );
}

function isInside(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest !== '..' && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

function refuseOutside(root: string, target: string, label: string): void {
  if (isInside(root, target)) return;
  throw new UserError('refused', `"${label}" is a link that leads out of the connection's folder.`, {
    hint: 'Remove the link, or add a connection for the folder that it leads to.',
  });
}

async function walk(
  connection: ConnectionDefinition,
  root: string,
  { path: prefix, pathAt }: Definition,
  { workspace, signal }: Writer,
): Promise<Found[]> {
  const base = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  const ownFolder = await realpath(workspace.folder).catch(() => null);
  const found: Found[] = [];
  const { compare } = new Intl.Collator('en', { numeric: true });
  const visited = new Set<string>();
  let entryCount = 0;
  const visit = async (folder: string, real: string): Promise<void> => {
    signal.throwIfAborted();
    if (real === ownFolder || visited.has(real)) return;
    visited.add(real);
    const entries = await readdir(join(connection.root, folder), { withFileTypes: true });
    // A drive that is not mounted leaves an empty folder behind.
    if (folder === '' && entries.length === 0) throw unreachable(connection.name, connection.root, 'is empty');
    // A path with no final slash may well name a folder, and that has not merely lost its files.
    if (folder === base && prefix !== base && !entries.some(({ name }) => (base + name).normalize().startsWith(prefix)))
      throw pathAt.error(`No file or folder in ${connection.root} starts with "${prefix}".`);
    if ((entryCount += entries.length) > MAX_ENTRIES)
      throw new UserError('refused', 'The folder holds more than 500,000 files and folders.', {
        hint: 'Give a longer path.',
      });
    for (const entry of entries.sort((a, b) => compare(a.name, b.name))) {
      const label = folder + entry.name;
      if (!label.normalize().startsWith(prefix) || (NOT_DATA.test(entry.name) && label !== prefix)) continue;
      const path = join(connection.root, label);
      const target = entry.isSymbolicLink() ? await realpath(path) : undefined;
      if (target === undefined ? entry.isDirectory() : statSync(target).isDirectory()) {
        if (target !== undefined) refuseOutside(root, target, label);
        await visit(`${label}/`, target ?? join(real, entry.name));
      } else found.push({ path, label, target });
    }
  };
  const start = await realpath(join(connection.root, base));
  refuseOutside(root, start, base);
  await visit(base, start);
  return found;
}

function isWithin({ periods }: Filters, { mtimeMs }: BigIntStats): boolean {
  return periods.some(({ from, to }) => mtimeMs >= from && mtimeMs < to);
}

/** The places of the paths that any of the filters matches. */
async function matching(
  filters: readonly PathFilter[],
  paths: readonly string[],
  { engine, signal }: Writer,
): Promise<Set<number>> {
  const places = new Set<number>();
  for (const { kind, pattern, at } of filters) {
    if (kind !== 'regex') {
      const isMatch =
        kind === 'glob'
          ? picomatch(pattern, { dot: true, nocase: true, windows: false, noextglob: true })
          : (path: string): boolean => path.toLowerCase().endsWith(pattern.toLowerCase());
      for (const [index, path] of paths.entries()) if (isMatch(path)) places.add(index);
      continue;
    }
    // The engine's expressions take linear time, whatever the pattern.
    const query = sql`SELECT regexp_matches(unnest(CAST([${sqlList(paths)}] AS VARCHAR[])), ${pattern})`;
    const rows = await engine.rows(query, { signal }).catch((error: unknown) => {
      throw error instanceof EngineError
        ? at.error('This is not a regular expression.', 'The syntax is that of RE2.')
        : error;
    });
    for (const [index, [isMatch]] of rows.entries()) if (isMatch === true) places.add(index);
  }
  return places;
}
