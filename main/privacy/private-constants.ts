import type { Span } from '#shared/errors.ts';
import { isCleared, type Clearance } from '#shared/features/privacy.ts';
import { groupBy } from '#shared/group-by.ts';
import type { CheckedScript } from '#shared/language/check/check-script.ts';
import { constantUses, shapeArguments, type ConstantUse } from '#shared/language/check/constant-uses.ts';
import { hiddenNames, systemAttributes } from '#shared/language/hidden-columns.ts';
import { ingredientsIn } from '#shared/language/ingredients.ts';
import { mergeSources, type Column, type Sources } from '#shared/language/plan.ts';
import { isConstant, keywords, scriptName, tokenize, unquote, type Token } from '#shared/language/tokens.ts';
import { WITHHELD, WITHHELD_CONSTANT } from '#shared/language/withheld.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { datasetsNamedIn } from '#main/store/catalog/dependencies.ts';
import { levelsOf } from './levels.ts';
import { namedByValue, privateNames } from './private-names.ts';

// A constant is as private as the columns that it is compared with or goes into: `FILTER diagnosis == 'HIV'` and a
// RECODE of e-mail addresses quote the data.

type Checked = Pick<CheckedScript, 'context' | 'problems' | 'result'>;

/** A script's text, or a part of it, with what is private withheld. Script 0 is the main one, and N is input script N. */
export type ShowScript = (script: number, span?: Span) => string;

type Circumstances = Readonly<{
  /** What `sourcesMet` gave when the script was saved. Its constants may be values of those, whatever it reads today. */
  metWhenSaved?: readonly number[];
  /** Where its result goes, which may have been tagged more strictly. */
  output?: Dataset;
}>;

/** The parts of the scripts in which constants are withheld. With `names`, so are names that may be values. */
type Private = Readonly<{ uses: readonly Pick<ConstantUse, 'script' | 'span' | 'statement'>[]; names: boolean }>;

const WHOLE: Span = { from: 0, to: Infinity };

export function withholdConstants(
  catalog: Catalog,
  checked: Checked,
  clearance: Clearance,
  circumstances: Circumstances = {},
): ShowScript {
  const texts = textsOf(checked);
  if (clearance === 'P4') return (script, { from, to } = WHOLE) => texts[script]?.slice(from, to) ?? '';
  const isPrivate = privacyTest(catalog, clearance);
  const found = privateParts(catalog, checked, clearance, circumstances);
  const names = privateNames(catalog, { clearance });
  const touched = [...checked.context.datasets.keys(), circumstances.output?.id ?? 0];
  const standIns = touched.some((id) => names.datasets.has(id)) ? names.standIns : names.elsewhere;
  const privateColumns = new Set(
    checked.context.steps
      .flatMap(({ after }) => [...after.columns])
      .concat([...(checked.result?.columns ?? [])])
      .flatMap(([name, { sources }]) => (isPrivate(sources) ? name : [])),
  );

  return (script, { from, to } = WHOLE) => {
    const text = texts[script] ?? '';
    const uses = found.uses.filter((use) => use.script === script);
    const shapes = new Set(shapeArguments(checked.context, script));
    const tokens = tokenize(text);
    const comments = privateComments(tokens, uses, privateColumns);
    const standIn = (token: Token, index: number): string | undefined => {
      if (token.kind === 'comment') return comments.has(token) ? `/* ${WITHHELD} */` : undefined;
      if (isConstant(token) || token.kind === 'invalid')
        return uses.some(({ span }) => holds(span, token)) && !shapes.has(token.from) ? WITHHELD_CONSTANT : undefined;
      if (token.kind === 'symbol') return undefined;
      const isLanguage =
        token.kind === 'word' && (keywords.has(token.text.toUpperCase()) || tokens[index + 1]?.text === '(');
      if (isLanguage) return undefined;
      const name = nameOf(token);
      return standIns.get(name) ?? (found.names && !isPublicName(catalog, name) ? scriptName(WITHHELD) : undefined);
    };
    let [shown, done] = ['', from];
    tokens.forEach((token, index) => {
      const other = holds({ from, to }, token) ? standIn(token, index) : undefined;
      if (other !== undefined) [shown, done] = [shown + text.slice(done, token.from) + other, token.to];
    });
    return shown + text.slice(done, to);
  };
}

/** The attributes whose values the constants may be. Of a script with errors, all that its author could have seen. */
export function sourcesMet(catalog: Catalog, checked: Checked, author: Clearance): number[] {
  const isPrivate = privacyTest(catalog, author);
  const unchecked = isWhollyChecked(checked) ? [] : withinReach(catalog, checked).sources;
  return [...new Set([...metNow(catalog, checked), ...unchecked.filter((source) => !isPrivate(new Set([source])))])];
}

/** To name a column that was named after a value is to quote that value. */
function metNow(catalog: Catalog, { context }: Checked): Sources {
  const valueNames = new Set(namedByValue(catalog).map(({ name }) => name));
  const named = context.references.flatMap(({ name, column }) => (valueNames.has(name) ? column.sources : []));
  return mergeSources([...constantUses(context).flatMap(({ sources }) => sources), ...named]);
}

function privateParts(
  catalog: Catalog,
  checked: Checked,
  clearance: Clearance,
  { metWhenSaved, output }: Circumstances,
): Private {
  const { context, result } = checked;
  const isPrivate = privacyTest(catalog, clearance);
  const whole = (script: number): Private['uses'][number] => ({ script, span: WHOLE, statement: WHOLE });
  const texts = textsOf(checked);
  const met = metNow(catalog, checked);
  const hasLostSight = isPrivate(new Set(metWhenSaved?.filter((source) => !met.has(source))));
  const reach = isWhollyChecked(checked) || metWhenSaved ? undefined : withinReach(catalog, checked);
  const isOpaque = reach !== undefined && (reach.isUnknown || isPrivate(new Set(reach.sources)));
  if (hasLostSight || isOpaque) return { uses: texts.map((_, script) => whole(script)), names: true };

  const uses = constantUses(context);
  const direct = uses.filter(({ sources }) => isPrivate(sources));
  const stricterOutput = (name: string): boolean => {
    const attribute = output?.attributes.find((one) => one.name === name);
    const levels = levelsOf(catalog);
    const tag = output && ((attribute && levels.tagOf(attribute.id)) ?? levels.tagOf(-output.id));
    return !isCleared(clearance, tag ?? 'P1');
  };
  const tables = [...context.steps.map(({ after }) => after), ...(result ? [result] : [])];
  const stricter = new Set<Column>([
    ...tables.flatMap(({ columns }) => [...columns.values()].filter(({ sources }) => isPrivate(sources))),
    ...[...(result?.columns ?? [])].flatMap(([name, column]) => (stricterOutput(name) ? column : [])),
    ...direct.flatMap(({ reads }) => reads),
  ]);
  const feeding = ingredientsIn(...tables.map(({ relation }) => relation))([...stricter]).columns;
  const indirect = uses.filter(({ defines }) => defines.some(({ id }) => feeding.has(id)));
  // An input script whose inputs have all left is never checked.
  const checkedScripts = new Set(context.steps.map(({ frame }) => frame.number));
  const unused = [...texts.keys()].filter((script) => script > 0 && !checkedScripts.has(script));
  return {
    uses: [...direct, ...indirect, ...(isWhollyChecked(checked) ? unused.map(whole) : [])],
    names: direct.some(({ namesColumns }) => namesColumns),
  };
}

function privacyTest(catalog: Catalog, clearance: Clearance): (sources: Sources) => boolean {
  const [levels, known] = [levelsOf(catalog), new Map<Sources, boolean>()];
  return (sources) => {
    const isPrivate =
      known.get(sources) ?? [...sources].some((source) => !isCleared(clearance, levels.of(source).level));
    known.set(sources, isPrivate);
    return isPrivate;
  };
}

function textsOf({ context }: Checked): string[] {
  return [context.source, ...(context.project?.inputScripts ?? []).map(({ script }) => script)];
}

function isWhollyChecked({ context, problems }: Checked): boolean {
  return context.isComplete && problems.every(({ severity }) => severity !== 'error');
}

/** What the statements that could not be checked might read. `isUnknown` if a dataset is missing. */
function withinReach(catalog: Catalog, checked: Checked): Readonly<{ sources: number[]; isUnknown: boolean }> {
  const { context, problems } = checked;
  const [pivot] = context.pivots;
  // The check has stopped for a PIVOT's values. Unless another table comes in, only what that step read is left.
  if (problems.length === 0 && pivot?.frame.number === 0) {
    const rest = context.source.slice(context.steps.findLast(({ frame }) => frame === pivot.frame)?.statement.span.to);
    const read = context.references.filter(({ frame }) => frame === pivot.frame).map(({ column }) => column.sources);
    if (!tokenize(rest).some(({ text }) => /^(?:use|with)$/i.test(text)))
      return { sources: [...mergeSources([pivot.sources, ...read])], isUnknown: false };
  }
  const named = textsOf(checked).flatMap((text) => datasetsNamedIn(text).map((name) => findDataset(catalog, name)?.id));
  const datasets = [...new Set([...context.datasets.keys(), ...named])];
  return {
    sources: datasets.flatMap((id) => (id === undefined ? [] : levelsOf(catalog).attributesOf(id))),
    isUnknown: datasets.length === 0 || datasets.includes(undefined),
  };
}

/** Those beside a private step may explain its values, and a private step may itself have been made a comment. */
function privateComments(tokens: readonly Token[], uses: Private['uses'], columns: ReadonlySet<string>): Set<Token> {
  let next = 0;
  const runs = groupBy([...tokens.entries()], ([, { kind }]) => (kind === 'comment' ? next : -(next += 1)));
  return new Set(
    [...runs].flatMap(([key, entries]) => {
      const [first = 0] = entries[0] ?? [];
      if (key < 0) return [];
      const comments = entries.map(([, token]) => token);
      const neighbours = [tokens[first - 1], comments[0], tokens[first + comments.length]];
      const words = comments.flatMap(({ text }) => tokenize(text.slice(2)));
      const isBeside = uses.some(
        ({ span, statement }) =>
          neighbours.some((token) => token && holds(statement, token)) &&
          (span === WHOLE || tokens.some((token) => isConstant(token) && holds(span, token))),
      );
      return isBeside || (words.some(isConstant) && words.some((word) => columns.has(nameOf(word)))) ? comments : [];
    }),
  );
}

function holds(outer: Span, inner: Span): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

function nameOf({ kind, text }: Token): string {
  return kind === 'quoted-name' ? unquote(text) : text;
}

/** A bare name of a dataset may hold dots, and so span several tokens. */
function isPublicName(catalog: Catalog, name: string): boolean {
  const query = `SELECT 1 FROM attributes WHERE name = ?1 AND NOT named_by_value
    UNION ALL SELECT 1 FROM datasets WHERE instr('.' || name || '.', '.' || ?1 || '.')`;
  return [...hiddenNames, ...systemAttributes].some((own) => own === name) || catalog.first(query, name) !== undefined;
}
