import { setImmediate as nextTurn } from 'node:timers/promises';
import { checkScript } from '#shared/language/check/check-script.ts';
import type { ProjectSchema } from '#shared/language/schema.ts';
import type { Property } from '#shared/model.ts';
import { patternProblems } from '#main/query/patterns.ts';
import { type Reader } from '#main/query/checked-source.ts';
import { schemasOf } from '#main/store/catalog/check-source.ts';
import type { DefinitionFile, Path } from './definition-file.ts';

export type ListedScript = Readonly<{ path: Path; script: string; inputScript?: { id: number; inputs: string[] } }>;

/** The project and the workspace's properties as the file would leave them. */
type Rehearsed = Readonly<{ scripts: readonly ListedScript[]; schema: ProjectSchema; properties: readonly Property[] }>;

/** Reports the mistakes of the first script that has any, as those after it read its result. */
export async function checkScripts(
  file: DefinitionFile,
  { scripts, schema, properties }: Rehearsed,
  { workspace, engine, signal }: Reader,
): Promise<void> {
  for (const { path, script, inputScript } of scripts) {
    await nextTurn();
    const { context, problems } = await workspace.readLatest((catalog) =>
      checkScript(script, { ...schemasOf(catalog), properties: () => properties }, schema, undefined, inputScript),
    );
    const errors = problems.filter(({ severity }) => severity === 'error');
    const mistakes = errors.length > 0 ? errors : await patternProblems(context.patterns, engine, signal);
    for (const problem of mistakes) file.reportInScript(path, problem);
    if (mistakes.length > 0) return;
  }
}
