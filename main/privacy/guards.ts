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
import { requireCleared, type Actor } from './actor.ts';

type Guards = { readonly [Name in CommandName]?: (input: Input<Name>, catalog: Catalog, actor: Actor) => void };

function wholeDataset({ dataset }: { dataset: string }, catalog: Catalog, actor: Actor): void {
  requireCleared(catalog, actor, requireDataset(catalog, dataset));
}

function datasetsEvenIfDeleted(ids: readonly number[], catalog: Catalog, actor: Actor): void {
  for (const id of ids) {
    const dataset = findDeletedDataset(catalog, id) ?? findDataset(catalog, id);
    if (dataset) requireCleared(catalog, actor, dataset);
  }
}

/** For commands that work on stored rows directly. Those that read a view pass the `Gate`, and uploads `prepareUpload`. */
const guards: Guards = {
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

  'draft.save'({ project }, _, actor) {
    if (project !== null) requireRole(actor, 'curator');
  },
};

function requireRole({ name, role }: Actor, needed: Actor['role']): void {
  if (hasRole(role, needed)) return;
  const article = (word: string): string => `${word === 'curator' ? 'a' : 'an'} ${word}`;
  throw new UserError('forbidden', `This needs ${article(needed)}, and ${name} is ${article(role)}.`, {
    hint: 'An admin can change that.',
  });
}

/** Refuses a command that the actor's role or clearance does not allow. */
export function authorize<Name extends CommandName>(
  name: Name,
  input: Input<Name>,
  catalog: Catalog,
  actor: Actor,
): void {
  requireRole(actor, commands[name].role);
  if (actor.clearance !== 'P4' || actor.role === 'analyst') guards[name]?.(input, catalog, actor);
}
