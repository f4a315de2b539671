import type { ConnectionDefinition } from '#shared/features/read-components.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import { requireClearedForFiles } from '#main/privacy/actor.ts';
import { requireConnection } from '../connections.ts';
import type { Definition } from '../definition/definition.ts';
import type { Writer } from '#main/commit/transaction.ts';
import { listFiles, type ListedFile } from './list-files.ts';

export async function openFolder(
  definition: Definition,
  writer: Writer,
): Promise<Readonly<{ connection: ConnectionDefinition; files: ListedFile[] }>> {
  const at = definition.connection;
  const connection = await writer.workspace.read((catalog) =>
    requireConnection(catalog, at.text(), (message, hint) => at.error(message, hint)),
  );
  const files = await listFiles(connection, definition, writer);
  await writer.workspace.read((catalog) =>
    requireClearedForFiles(
      catalog,
      writer.actor,
      files.map(({ uri }) => uri),
    ),
  );
  return { connection, files };
}

export function noFiles({ pathAt }: Definition, { root }: ConnectionDefinition): ScriptError {
  return pathAt.error(
    `No file in ${root} matches.`,
    'The path is the start of the paths in that folder, and a glob matches the rest of them.',
  );
}
