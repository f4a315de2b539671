import { UserError } from '#shared/errors.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import type { ConnectionDefinition } from '#shared/features/read-components.ts';
import { requireClearedForFiles } from '#main/privacy/actor.ts';
import type { Writer } from '#main/tables/change-table.ts';
import { requireConnection } from './connections.ts';
import type { Definition } from './definition.ts';
import { listFiles, type ListedFile } from './list-files.ts';
import { inYamlTerms } from './parser-options.ts';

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

/** Runs work whose errors are about this YAML, and words them for its author. */
export async function explained<Result>(yaml: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UserError) {
      const { code, message, hint, script } = error.failure;
      throw new UserError(code, message, { script, hint: hint && inYamlTerms(hint) });
    }
    if (!(error instanceof ScriptError)) throw error;
    const { problem } = error;
    const line = yaml.slice(0, problem.span.from).split('\n').length;
    throw new UserError('bad-script', `Line ${line} of the component: ${problem.message}`, {
      hint: problem.hint,
      script: { source: yaml, problems: [problem] },
    });
  }
}
