import { UserError } from '#shared/errors.ts';
import { ScriptError } from '#shared/language/script-error.ts';

/** Messages from reading a file name the flags of an import. Here the same choices are made in the YAML. */
export function inYamlTerms(message: string): string {
  return message
    .replace(
      /--(date-order|decimal-mark|encoding|delimiter|header-rows?|sheet|years-from|records|widths)\b/g,
      (_, flag: string) => `the parser's ${flag.replace('-', '_')}`,
    )
    .replace(', or leave them out on purpose (--skip-invalid)', ', or exclude their files')
    .replace('(--type COLUMN=string)', '(cast: string), or use SAFE_CAST')
    .replace(' To update rows, upsert.', '');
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
