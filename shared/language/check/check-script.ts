import { UserError, type Problem, type Span } from '../../errors.ts';
import { didYouMean } from '../../names.ts';
import type { ScriptSource } from '../../view.ts';
import { parseScript } from '../parse/parse-script.ts';
import type { DatasetSchema, InputScript, ProjectSchema, Schemas } from '../schema.ts';
import { ScriptError } from '../script-error.ts';
import { checkStatement, START_WITH_USE } from './check-statement.ts';
import { Context } from './context.ts';
import { locate, newFrame } from './frame.ts';
import { inputTable, unifiedTypes } from './input-table.ts';
import { PivotValuesNeeded } from './pivot-for.ts';
import { withPlainSystemAttributes } from './system-attributes.ts';
import type { Table } from './table.ts';
import { unifiedTable, type Input } from './unified-table.ts';

export type CheckedScript = Readonly<{
  context: Context;
  problems: readonly Problem[];
  /** Each statement, with the table that it reads. */
  statements: readonly Readonly<{ span: Span; input: Table | null }>[];
  /** The table that the result was made from: the project's inputs, or what the last USE chose. */
  start: Table | null;
  /** The table after the last statement that could be checked. */
  result: Table | null;
}>;

type Parsed = ReturnType<typeof parseScript>;
type Draft = NonNullable<ScriptSource['inputScript']>;

/**
 * Checks the first `statementCount` statements, or all. After an error it reports only errors of syntax.
 * It stops at a PIVOT whose values the schemas lack: see `Context.isComplete`.
 * With `draft`, the source is an input script, and the result is the union of its inputs.
 */
export function checkScript(
  source: string,
  schemas: Schemas,
  project: ProjectSchema | null,
  statementCount?: number,
  draft?: Draft,
): CheckedScript {
  const context = new Context(schemas, project, source);
  const parsed = parseScript(source).slice(0, statementCount);
  if (project === null) {
    if (draft !== undefined) throw new UserError('bad-request', 'An input script needs a project.');
    return checkStatements(context, parsed, null, []);
  }
  if (draft !== undefined) return checkDraft(context, project, parsed, draft, statementCount !== undefined);
  const { inputs, problems } = scriptedInputs(context, project, project.inputs, project.inputScripts);
  return checkStatements(context, parsed, unifiedTable(context, project, inputs), problems);
}

function checkStatements(
  context: Context,
  parsed: Parsed,
  input: Table | null,
  earlier: readonly Problem[],
): CheckedScript {
  const problems = [...earlier];
  const statements: CheckedScript['statements'][number][] = [];
  let [start, table] = [input, input];
  // A pivot in one input's script holds up that input's later scripts and the project's, but no other input's.
  const { input: own } = context.frame;
  let isWaiting = context.pivots.some(
    ({ site, frame }) => !context.pivotValues.has(site) && (own === null || own === frame.input),
  );
  for (const statement of parsed) {
    statements.push({ span: statement.span, input: table });
    if (statement.kind === 'broken') problems.push(locate({ ...context.frame, namesInput: false }, statement.problem));
    if (statement.kind === 'broken' || problems.length > 0 || isWaiting) continue;
    try {
      table = checkStatement(statement, table, context);
      if (statement.kind === 'use' || start === null) start = table;
    } catch (error) {
      if (error instanceof PivotValuesNeeded) isWaiting = true;
      else if (error instanceof ScriptError) problems.push(locate(context.frame, error.problem));
      else throw error;
    }
  }
  if (table === null && problems.length === 0 && !isWaiting) {
    problems.push(new ScriptError({ from: 0, to: 0 }, 'The script is empty.', START_WITH_USE).problem);
  }
  return { context, problems, statements, start, result: table && withPlainSystemAttributes(context, table) };
}

/** The inputs after the saved scripts, and the first problem in those. */
function scriptedInputs(
  context: Context,
  project: ProjectSchema,
  datasets: readonly DatasetSchema[],
  scripts: readonly InputScript[],
): { inputs: Input[]; problems: readonly Problem[] } {
  const unified = unifiedTypes(project);
  const parsed = scripts.map(({ script }) => parseScript(script));
  let problems: readonly Problem[] = [];
  const inputs = datasets.map((dataset) => {
    let table = inputTable(context, unified, dataset);
    scripts.forEach(({ script, inputs: chosen }, index) => {
      if (problems.length > 0 || (chosen.length > 0 && !chosen.includes(dataset.id))) return;
      const frame = { ...newFrame(script), input: dataset, number: index + 1, isSaved: true, namesInput: true };
      const checked = context.within(frame, () => checkStatements(context, parsed[index] ?? [], table, []));
      problems = checked.problems.slice(0, 1);
      table = checked.result ?? table;
    });
    return { dataset, table };
  });
  return { inputs, problems };
}

/** Checks an input script that is being edited. If its preview `stops` early, `start` is the last statement's input. */
function checkDraft(
  context: Context,
  project: ProjectSchema,
  parsed: Parsed,
  draft: Draft,
  stops: boolean,
): CheckedScript {
  const place = project.inputScripts.findIndex(({ id }) => id === draft.id);
  const earlier = project.inputScripts.slice(0, place < 0 ? undefined : place);
  const before = scriptedInputs(context, project, chosenInputs(project, draft.inputs), earlier);
  const runs = before.inputs.map(({ dataset, table }) => {
    const frame = {
      ...newFrame(context.source),
      input: dataset,
      number: earlier.length + 1,
      namesInput: before.inputs.length > 1,
    };
    const checked = context.within(frame, () => checkStatements(context, parsed, table, before.problems));
    const lastRead = stops ? checked.statements.at(-1)?.input : null;
    return { dataset, before: lastRead ?? table, table: checked.result ?? table, checked };
  });
  const result = unifiedTable(context, project, runs);
  const shown = runs.find(({ checked }) => checked.problems.length > 0) ?? runs[0];
  // A column that the script changed in no input gets the result's ID, so the preview does not mark it as changed.
  const columns = new Map(
    runs
      .flatMap((run) => [...run.before.columns])
      .map(([name, column]) => {
        const isKept = runs.every((run) => run.before.columns.get(name)?.id === run.table.columns.get(name)?.id);
        return [name, (isKept ? result.columns.get(name) : undefined) ?? column];
      }),
  );
  return { ...(shown?.checked ?? checkStatements(context, parsed, result, [])), start: { ...result, columns }, result };
}

function chosenInputs(project: ProjectSchema, names: readonly string[]): readonly DatasetSchema[] {
  const known = project.inputs.map(({ name }) => name);
  const stranger = names.find((name) => !known.includes(name));
  if (stranger === undefined) return project.inputs.filter(({ name }) => names.length === 0 || names.includes(name));
  throw new UserError('not-found', `"${stranger}" is not an input of "${project.name}".`, {
    hint: didYouMean(stranger, known),
  });
}
