import { UserError } from '#shared/errors.ts';
import { wholeScript, type PipelineDefinition } from '#shared/features/dataflows.ts';
import { isCleared, type Clearance } from '#shared/features/privacy.ts';
import type { User } from '#shared/features/users.ts';
import { constantUses } from '#shared/language/check/constant-uses.ts';
import type { InputScript } from '#shared/language/schema.ts';
import { isConstant, tokenize, unquote } from '#shared/language/tokens.ts';
import { hasWithheldConstant, WITHHELD_CONSTANT } from '#shared/language/withheld.ts';
import type { ScriptSource } from '#shared/view.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { checkAgainst } from '#main/store/catalog/check-source.ts';
import { findDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { inputScripts, scriptsOf, type Project } from '#main/store/catalog/projects.ts';
import { levelsOf } from './levels.ts';
import { sourcesMet, withholdConstants, type ShowScript } from './private-constants.ts';

// Saved scripts as each clearance sees them. Whoever sees one with gaps may not change, delete or run it.

type Reader = Pick<User, 'name' | 'clearance'>;

/** A project, pipeline or saved query. `texts` are its main script, and then its input scripts. */
export type Scripted = Readonly<{
  kind: 'project' | 'pipeline' | 'query';
  id: number;
  name: string;
  source: ScriptSource;
  texts: readonly string[];
  output?: Dataset;
}>;

export function scriptedProject(catalog: Catalog, project: Project): Scripted {
  const { id, name, script, outputId } = project;
  const texts = [script, ...scriptsOf(catalog, project).slice(0, -1)];
  const output = findDataset(catalog, outputId ?? 0);
  return { kind: 'project', id, name, source: { kind: 'script', script, project: name }, texts, output };
}

export function scriptedPipeline(
  catalog: Catalog,
  pipeline: Pick<PipelineDefinition, 'name' | 'source' | 'script' | 'dataset'> & Readonly<{ id: number }>,
): Scripted {
  const { id, name, dataset } = pipeline;
  const source = wholeScript(pipeline);
  return { kind: 'pipeline', id, name, source, texts: [source.script], output: findDataset(catalog, dataset) };
}

export function scriptedQuery({ id, name, script }: Readonly<{ id: number; name: string; script: string }>): Scripted {
  return { kind: 'query', id, name, source: { kind: 'script', script }, texts: [script] };
}

export function scriptsAt(catalog: Catalog, saved: Scripted, clearance: Clearance): ShowScript {
  const { kind, id, source, texts, output } = saved;
  if (clearance === 'P4' || texts.every((text) => text === ''))
    return (script, span) => texts[script]?.slice(span?.from, span?.to) ?? '';
  return catalog.memo(`scripts of ${kind} ${id} at ${clearance}`, () => {
    const query = 'SELECT sources FROM constant_sources WHERE kind = ? AND item_id = ?';
    const stored = catalog.first<{ sources: string }>(query, kind, id);
    const metWhenSaved = stored && (JSON.parse(stored.sources) as number[]);
    const show = withholdConstants(catalog, checkAgainst(catalog, source), clearance, { metWhenSaved, output });
    const whole = texts.map((_, script) => show(script));
    return (script, span) => (span ? show(script, span) : (whole[script] ?? ''));
  });
}

export function projectScriptsAt(
  catalog: Catalog,
  project: Project,
  clearance: Clearance,
): Readonly<{ script: string; inputScripts: InputScript[] }> {
  const show = scriptsAt(catalog, scriptedProject(catalog, project), clearance);
  return {
    script: show(0),
    inputScripts: inputScripts(catalog, project.id).map((one, index) => ({ ...one, script: show(index + 1) })),
  };
}

/** Call it in the write that saves the script. */
export function noteSourcesMet(catalog: Catalog, saved: Scripted, author: Reader): void {
  const { kind, id, source, texts } = saved;
  const sources = texts.every((text) => text === '')
    ? []
    : sourcesMet(catalog, checkAgainst(catalog, source), author.clearance);
  catalog.run('INSERT OR REPLACE INTO constant_sources VALUES (?, ?, ?)', kind, id, JSON.stringify(sources));
  refuseLockOut(catalog, saved, author);
}

/** Call it at the end of a write, which must not leave its author unable to take it back. */
export function refuseLockOut(catalog: Catalog, saved: Scripted, { name, clearance }: Reader): void {
  const show = scriptsAt(catalog, saved, clearance);
  const lines = saved.texts.flatMap((text, script) => {
    const shown = show(script).split('\n');
    return text.split('\n').filter((line, index) => line !== shown[index]);
  });
  if (lines[0] === undefined) return;
  throw new UserError(
    'refused',
    `This line would go with columns above ${clearance}, so ${name} could no longer see or change it: ${lines[0].trim()}`,
    { hint: 'Keep its values to columns that you can see. A * also stands for the withheld ones.' },
  );
}

/** Whether it has a constant that meets one of the attributes. */
export function quotesValuesOf(
  catalog: Catalog,
  { source, texts }: Scripted,
  attributes: ReadonlySet<number>,
): boolean {
  if (!texts.some((text) => tokenize(text).some(isConstant))) return false;
  return constantUses(checkAgainst(catalog, source).context).some(
    ({ script, span, sources }) =>
      [...sources].some((id) => attributes.has(id)) &&
      tokenize(texts[script]?.slice(span.from, span.to) ?? '').some(isConstant),
  );
}

/** A run needs only the constants, and a change would lose comments too. */
export function requireWholeScripts(catalog: Catalog, saved: Scripted, user: Reader, verb: 'change' | 'run'): void {
  const show = scriptsAt(catalog, saved, user.clearance);
  const hasGaps = (text: string, script: number): boolean =>
    show(script) !== text && (verb === 'change' || hasWithheldConstant(show(script)));
  if (saved.texts.some(hasGaps)) throw holdsPrivateValues(saved.name, user, verb);
}

export function holdsPrivateValues(name: string, user: Reader, verb: 'change' | 'run' = 'change'): UserError {
  return new UserError(
    'forbidden',
    `"${name}" holds values above the clearance of ${user.name}, which is ${user.clearance}.`,
    { hint: `Only someone who can see them may ${verb} it.` },
  );
}

/** An uploader's formula. It reads a file's columns, which may be an attribute's or only in the raw record. */
export function formulaAt(
  catalog: Catalog,
  dataset: Dataset,
  { attribute, formula }: Readonly<{ attribute: string; formula: string }>,
  clearance: Clearance,
): string {
  const tokens = tokenize(formula);
  const names = tokens
    .filter(({ kind }, index) => (kind === 'word' || kind === 'quoted-name') && tokens[index + 1]?.text !== '(')
    .map(({ kind, text }) => (kind === 'word' ? text : unquote(text)));
  const sources = [attribute, ...names].map(
    (name) => dataset.attributes.find((one) => one.name === name)?.id ?? -dataset.id,
  );
  if (sources.every((source) => isCleared(clearance, levelsOf(catalog).of(source).level))) return formula;
  return tokens
    .filter((token) => isConstant(token) || token.kind === 'comment' || token.kind === 'invalid')
    .reduceRight((text, { from, to }) => text.slice(0, from) + WITHHELD_CONSTANT + text.slice(to), formula);
}
