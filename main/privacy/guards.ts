import { commands, type CommandName, type Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { hasRole } from '#shared/features/users.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import {
  findDataset,
  findDeletedDataset,
  keyAttributes,
  requireAttribute,
  requireDataset,
} from '#main/store/catalog/datasets.ts';
import { inputIds } from '#main/store/catalog/projects.ts';
import { aboveClearance, requireCleared, type Actor } from './actor.ts';
import { requireKnownNames } from './private-names.ts';

/**
 * What keeps a command within its user's clearance: a check that runs before the handler, or the reason why none does.
 *
 * - `gate`: it reads rows only through the `Gate`, which leaves out what the user may not see.
 * - `in handler`: what it needs is known only as it runs, so the handler checks, with the functions of `actor.ts`.
 * - `no stored values`: it reads only a file that the user names, or only counts rows.
 * - `catalog only`: it reads no rows. Everyone may see names, counts and properties, scripts pass through
 *   `private-scripts.ts`, and the write hook checks every change to a privacy level.
 */
type Guard<Name extends CommandName> =
  | ((input: Input<Name>, catalog: Catalog, actor: Actor) => void)
  | 'gate'
  | 'in handler'
  | 'no stored values'
  | 'catalog only';

/** A command without a guard does not compile. */
type Guards = { readonly [Name in CommandName]: Guard<Name> };

function wholeDataset({ dataset }: { dataset: string }, catalog: Catalog, actor: Actor): void {
  requireCleared(catalog, actor, requireDataset(catalog, dataset));
}

function datasetsEvenIfDeleted(ids: readonly number[], catalog: Catalog, actor: Actor): void {
  for (const id of ids) {
    const dataset = findDeletedDataset(catalog, id) ?? findDataset(catalog, id);
    if (dataset) requireCleared(catalog, actor, dataset);
  }
}

const guards = {
  'dataset.alter': wholeDataset,
  'dataset.misfits': wholeDataset,
  'dataset.delete': ({ datasets }, catalog, actor) =>
    datasets.forEach((dataset) => wholeDataset({ dataset }, catalog, actor)),
  'dataset.undelete': ({ ids }, catalog, actor) => datasetsEvenIfDeleted(ids, catalog, actor),
  // A project's labels and decisions are about the rows of its inputs.
  'deleted.purge': ({ items }, catalog, actor) =>
    datasetsEvenIfDeleted(
      items.flatMap(({ kind, id }) => (kind === 'dataset' ? [id] : kind === 'project' ? inputIds(catalog, id) : [])),
      catalog,
      actor,
    ),
  'history.restore': wholeDataset,
  'history.undo': wholeDataset,
  'history.redo': wholeDataset,
  'history.erase': wholeDataset,

  'rows.edit'({ dataset: name, updates = [], inserts = [], deletes = [] }, catalog, actor) {
    const dataset = requireDataset(catalog, name);
    if (inserts.length + deletes.length > 0) return requireCleared(catalog, actor, dataset);
    const names = new Set(updates.flatMap(({ values }) => values.map(({ attribute }) => attribute)));
    const edited = Array.from(names, (attribute) => requireAttribute(dataset, attribute));
    // A clash of keys is reported with the whole key.
    requireCleared(
      catalog,
      actor,
      dataset,
      edited.some(({ id }) => dataset.key.includes(id)) ? [...edited, ...keyAttributes(dataset)] : edited,
    );
  },

  'lineage.column': ({ dataset }, catalog, actor) =>
    requireKnownNames(catalog, actor, [requireDataset(catalog, dataset).id]),

  'draft.save'({ project }, _, actor) {
    if (project !== null) requireRole(actor, 'curator');
  },

  'backup.create'(_input, _catalog, actor) {
    if (actor.clearance !== 'P4') throw new UserError('forbidden', aboveClearance('A backup', 'P4', actor));
  },

  'pipeline.save': 'gate',
  'taxonomy.get': 'gate',
  'taxonomy.change': 'gate',
  'categories.prepare': 'gate',
  'categories.totals': 'gate',
  'categories.review': 'gate',
  'categories.label': 'gate',
  'categories.export': 'gate',
  'categories.import': 'gate',
  'privacy.explain': 'gate',
  'privacy.suggest': 'gate',
  'share.plan': 'gate',
  'share.create': 'gate',
  'project.suggestions': 'gate',
  'project.saveInputScript': 'gate',
  'project.saveScript': 'gate',
  'project.run': 'gate',
  'project.apply': 'gate',
  'mastering.overview': 'gate',
  'mastering.accuracy': 'gate',
  'mastering.pairs': 'gate',
  'mastering.clusters': 'gate',
  'mastering.cluster': 'gate',
  'mastering.decisions': 'gate',
  'mastering.decide': 'gate',
  'mastering.undo': 'gate',
  'mastering.export': 'gate',
  'mastering.import': 'gate',
  'script.check': 'gate',
  'script.findings': 'gate',
  'rows.read': 'gate',
  'rows.profile': 'gate',
  'rows.count': 'gate',
  'rows.sources': 'gate',
  'rows.totals': 'gate',
  'rows.chart': 'gate',
  'rows.print': 'gate',
  'export.plan': 'gate',
  'export.run': 'gate',
  'export.save': 'gate',
  'export.runSaved': 'gate',
  'export.chart': 'gate',
  'values.list': 'gate',
  'values.cluster': 'gate',

  'project.export': 'in handler',
  'project.level': 'in handler',
  'example.open': 'in handler',
  'import.plan': 'in handler',
  'import.run': 'in handler',
  'pipeline.run': 'in handler',
  'refresh.run': 'in handler',
  'connection.add': 'in handler',
  'component.preview': 'in handler',
  'component.run': 'in handler',
  'rule.list': 'in handler',
  'rule.save': 'in handler',
  'rule.delete': 'in handler',
  'rule.check': 'in handler',
  'rows.inspect': 'in handler',
  'history.diff': 'in handler',
  'dictionary.write': 'in handler',
  'job.list': 'in handler',
  'arrangement.get': 'in handler',

  'workspace.check': 'no stored values',
  'refresh.status': 'no stored values',
  'refresh.fingerprint': 'no stored values',
  'lineage.graph': 'no stored values',
  'project.list': 'no stored values',
  'project.describe': 'no stored values',
  'backup.restore': 'no stored values',
  'import.preview': 'no stored values',
  'import.paste': 'no stored values',
  'import.sheets': 'no stored values',
  'property.import': 'no stored values',
  'taxonomy.read': 'no stored values',

  'workspace.info': 'catalog only',
  'recovery.plan': 'catalog only',
  'recovery.run': 'catalog only',
  'uploader.list': 'catalog only',
  'uploader.save': 'catalog only',
  'uploader.delete': 'catalog only',
  'pipeline.list': 'catalog only',
  'pipeline.delete': 'catalog only',
  'dataflow.undelete': 'catalog only',
  'connection.list': 'catalog only',
  'connection.remove': 'catalog only',
  'component.list': 'catalog only',
  'component.delete': 'catalog only',
  'export.list': 'catalog only',
  'export.delete': 'catalog only',
  'query.list': 'catalog only',
  'query.save': 'catalog only',
  'query.delete': 'catalog only',
  'dataset.list': 'catalog only',
  'dataset.describe': 'catalog only',
  'dataset.rename': 'catalog only',
  'dataset.setTags': 'catalog only',
  'dataset.dependents': 'catalog only',
  'search.run': 'catalog only',
  'deleted.list': 'catalog only',
  'property.list': 'catalog only',
  'property.set': 'catalog only',
  'property.setMany': 'catalog only',
  'property.unset': 'catalog only',
  'property.keys': 'catalog only',
  'property.setRule': 'catalog only',
  'privacy.attributes': 'catalog only',
  'user.list': 'catalog only',
  'user.save': 'catalog only',
  'user.actAs': 'catalog only',
  'user.takeOver': 'catalog only',
  'audit.list': 'catalog only',
  'project.create': 'catalog only',
  'project.attributes': 'catalog only',
  'project.configure': 'catalog only',
  'project.rename': 'catalog only',
  'project.setInputs': 'catalog only',
  'project.map': 'catalog only',
  'project.renameAttribute': 'catalog only',
  'project.addAttribute': 'catalog only',
  'project.changeAttribute': 'catalog only',
  'project.deleteAttribute': 'catalog only',
  'project.setSchema': 'catalog only',
  'project.acceptSuggestions': 'catalog only',
  'project.dismissSuggestion': 'catalog only',
  'project.deleteInputScript': 'catalog only',
  'project.undeleteInputScript': 'catalog only',
  'project.delete': 'gate',
  'project.undelete': 'catalog only',
  'refresh.unfollow': 'catalog only',
  'draft.get': 'catalog only',
  'arrangement.save': 'catalog only',
  'history.list': 'catalog only',
  'history.names': 'catalog only',
  'job.cancel': 'catalog only',
} satisfies Guards;

/** The commands whose handlers are not given the engine, and so cannot read a row. */
export type CatalogOnlyCommand = {
  [Name in CommandName]: (typeof guards)[Name] extends 'catalog only' ? Name : never;
}[CommandName];

function requireRole({ name, role }: Actor, needed: Actor['role']): void {
  if (hasRole(role, needed)) return;
  const article = (word: string): string => `${word === 'curator' ? 'a' : 'an'} ${word}`;
  throw new UserError('forbidden', `This needs ${article(needed)}, and ${name} is ${article(role)}.`, {
    hint: 'An admin can change that.',
  });
}

/** The commands that give back what the user wrote, or what a file of theirs holds. */
const ECHOING = new Set<CommandName>(['import.preview', 'import.sheets', 'taxonomy.read', 'draft.get']);

/** Whether every attribute's name in the command's result is the user's own, or has come through the gate. */
export function echoesNames(name: CommandName): boolean {
  return ECHOING.has(name) || (commands[name].access === 'read' && guards[name] === 'gate');
}

/** Refuses a command that the actor's role or clearance does not allow. */
export function authorize<Name extends CommandName>(
  name: Name,
  input: Input<Name>,
  catalog: Catalog,
  actor: Actor,
): void {
  requireRole(actor, commands[name].role);
  const guard: Guard<Name> = (guards as Guards)[name];
  if (typeof guard === 'function') guard(input, catalog, actor);
}
