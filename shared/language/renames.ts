import type { Span } from '../errors.ts';
import { parseScript } from './parse/parse-script.ts';
import type { Name, Statement, TableSource } from './syntax.ts';
import { scriptName } from './tokens.ts';

// Carries a new name into a script's text. Comments, text constants and layout stay as they are.

type Replacement = Readonly<{ span: Span; text: string }>;

function replaced(script: string, replacements: readonly Replacement[]): string {
  // BETWEEN and a simple CASE hold their subject more than once.
  const once = new Map(replacements.map((one) => [one.span.from, one]));
  return [...once.values()]
    .sort((a, b) => b.span.from - a.span.from)
    .reduce((text, { span, text: name }) => text.slice(0, span.from) + name + text.slice(span.to), script);
}

/** In the order in which they finish, so a block comes after what it holds. */
function withInner(statement: Statement): Statement[] {
  return statement.kind === 'block' ? [...statement.statements.flatMap(withInner), statement] : [statement];
}

function statementsOf(script: string): Statement[] {
  return parseScript(script).flatMap((statement) => (statement.kind === 'broken' ? [] : withInner(statement)));
}

function tablesOf(statement: Statement): readonly TableSource[] {
  return 'source' in statement ? [statement.source] : statement.kind === 'union' ? statement.sources : [];
}

export function renameTable(script: string, from: string, to: string): string {
  const replacements: Replacement[] = [];
  const labels = new Set<string>();
  for (const statement of statementsOf(script)) {
    for (const table of tablesOf(statement)) {
      // A label hides a dataset of its name. Where one would hide the new name, the old stays, and is an error.
      const isDataset = table.kind === 'dataset' && !labels.has(from) && !labels.has(to);
      const names = table.kind === 'metadata' ? table.datasets : isDataset ? [table.name] : [];
      // Without an alias, the table's columns are read through its name.
      const alias = isDataset && 'alias' in statement && !statement.alias ? ` AS ${scriptName(from)}` : '';
      for (const { text, span } of names) if (text === from) replacements.push({ span, text: scriptName(to) + alias });
    }
    if (statement.label) labels.add(statement.label.text);
  }
  return replaced(script, replacements);
}

/** The members of a node that hold names which it gives to columns or to a lambda's values. */
const givenNames: Readonly<Record<string, readonly string[]>> = {
  expression: ['alias'],
  lambda: ['parameters'],
  split: ['names'],
  'unpivot-columns': ['name', 'value'],
};

/** Every place where a node reads or gives a column's name. `aliases` says of each joined table whether it counts. */
function columnNames(node: unknown, aliases: ReadonlyMap<string, boolean>): Name[] {
  if (typeof node !== 'object' || node === null) return [];
  const members = node as Readonly<Record<string, unknown>>;
  if (members.kind === 'by-property' || members.kind === 'block') return [];
  if (members.kind === 'column') {
    const { qualifier, name } = node as Readonly<{ qualifier: Name | null; name: Name }>;
    // A qualifier that is no alias is a column of records.
    if (qualifier && !aliases.has(qualifier.text)) return [qualifier];
    return qualifier === null || aliases.get(qualifier.text) ? [name] : [];
  }
  const given = (givenNames[String(members.kind)] ?? []).flatMap((key) => (members[key] ?? []) as Name | Name[]);
  return [...given, ...Object.values(members).flatMap((member) => columnNames(member, aliases))];
}

/**
 * For a script of a project, whose rows have a column that is now called `to`. Statements that work on the rows of
 * another dataset stay. Null if the script uses both names, which would then mean the same.
 */
export function renameColumn(script: string, from: string, to: string): string | null {
  const names: Name[] = [];
  const [aliases, ownLabels] = [new Map<string, boolean>(), new Set<string>()];
  let isOwn = true;
  for (const statement of statementsOf(script)) {
    const [table] = tablesOf(statement);
    const tableName = table?.kind === 'dataset' ? table.name.text : 'metadata';
    if (statement.kind === 'use' || statement.kind === 'rows') isOwn = table !== undefined && ownLabels.has(tableName);
    if ('alias' in statement) aliases.set(statement.alias?.text ?? tableName, ownLabels.has(tableName));
    if (isOwn) names.push(...columnNames(statement, aliases));
    if (isOwn && statement.kind === 'rename') names.push(...statement.pairs.map((pair) => pair.to));
    if (isOwn && statement.label) ownLabels.add(statement.label.text);
  }
  const old = names.filter(({ text }) => text === from);
  if (old.length > 0 && from !== to && names.some(({ text }) => text === to)) return null;
  return replaced(
    script,
    old.map(({ span }) => ({ span, text: scriptName(to) })),
  );
}
