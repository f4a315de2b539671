import { parseScript } from '#shared/language/parse/parse-script.ts';
import { readStep, tryWriting, type FormStep, type StepName } from '#shared/steps/index.ts';

// A built query is a script of these steps, in this order. Sorting comes before the choice of columns, so that it can
// use one that is not shown. Only a join may come more than once.
export const sectionKinds = ['source', 'join', 'filter', 'group', 'sort', 'keep', 'limit'] as const;
export type SectionKind = (typeof sectionKinds)[number];

const ALL_COLUMNS: FormStep = { kind: 'keep', values: { columns: [{ term: '*', name: '' }] } };

function placeOf(kind: StepName): number {
  return sectionKinds.findIndex((one) => one === kind);
}

export function withStep(steps: readonly FormStep[], step: FormStep): FormStep[] {
  return [...steps, step].sort((a, b) => placeOf(a.kind) - placeOf(b.kind));
}

export function newQuery(table: string): FormStep[] {
  return [{ kind: 'source', values: { table } }, ALL_COLUMNS];
}

/** Grouping, or no longer grouping, gives other columns to sort by and to show. */
export function withoutLaterChoices(steps: readonly FormStep[]): FormStep[] {
  return withStep(
    steps.filter(({ kind }) => kind !== 'sort' && kind !== 'keep'),
    ALL_COLUMNS,
  );
}

/** Null for a script that the Query Builder cannot show. */
export function readQuery(script: string): FormStep[] | null {
  const steps: FormStep[] = [];
  for (const { span } of parseScript(script)) {
    const last = steps.at(-1)?.kind;
    const kinds = last ? sectionKinds.slice(placeOf(last) + (last === 'join' ? 0 : 1)) : sectionKinds.slice(0, 1);
    const step = readStep(script.slice(span.from, span.to), kinds);
    if (step === null) return null;
    steps.push(step);
  }
  if (steps.length === 0) return null;
  return steps.some(({ kind }) => kind === 'keep') ? steps : withStep(steps, ALL_COLUMNS);
}

/** A step with the script of those before it that are complete. */
export type WrittenStep = Readonly<{ step: FormStep; before: string; text: string; problem: string | undefined }>;

/** `script` is null unless every step is complete. */
export function writeQuery(steps: readonly FormStep[]): { written: WrittenStep[]; script: string | null } {
  let script = '';
  const written = steps.map((step) => {
    const { text, problem } = tryWriting(step);
    const [before, line] = [script, text === undefined || text === 'SELECT *;' ? '' : `${text}\n`];
    script += line;
    return { step, before, text: line, problem };
  });
  return { written, script: written.some(({ problem }) => problem !== undefined) ? null : script };
}
