import type { Input } from '#shared/commands.ts';
import { UserError, notFound } from '#shared/errors.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { UnifiedDefinition } from '#shared/features/projects.ts';
import type { Catalog } from './catalog.ts';
import { cleanName, normalName } from './clean-name.ts';
import { unifiedAttributes, type Unified } from './projects.ts';

export type NamedUnified = Pick<Unified, 'id' | 'name'>;

/** Unified names are unique ignoring case. */
export function unifiedKey(name: string): string {
  return normalName(name).toLowerCase();
}

/** Includes those that only removed inputs were mapped to. */
export function storedUnified(catalog: Catalog, project: number): NamedUnified[] {
  return catalog.all('SELECT id, name FROM unified_attributes WHERE project_id = ? ORDER BY position, id', project);
}

/** The IDs of those that stay while nothing is mapped to them. */
export function keptUnified(catalog: Catalog, project: number): Set<number> {
  const query = 'SELECT id FROM unified_attributes WHERE project_id = ? AND keep';
  return new Set(catalog.all<{ id: number }>(query, project).map(({ id }) => id));
}

/** By an input attribute's ID, the name of the unified attribute that it is mapped to. */
export function targetsOf(
  unified: readonly Readonly<{ name: string; mapped: Iterable<number> }>[],
): Map<number, string> {
  return new Map(unified.flatMap(({ name, mapped }) => Array.from(mapped, (id) => [id, name] as const)));
}

function named<Item extends NamedUnified>(all: readonly Item[], name: string): Item | undefined {
  return all.find((unified) => unifiedKey(unified.name) === unifiedKey(name));
}

export function requireUnified(all: readonly Unified[], name: string): Unified {
  const unified = named(all, name);
  if (unified !== undefined) return unified;
  throw notFound('unified attribute', name, all);
}

export function insertUnified(catalog: Catalog, project: number, name: string): number {
  const last = 'SELECT ifnull(max(position), -1) + 1 AS position FROM unified_attributes WHERE project_id = ?';
  const position = catalog.first<{ position: number }>(last, project)?.position ?? 0;
  return catalog.insert('unified_attributes', { project_id: project, name, position });
}

/** Gives the ID for a name, making the attribute if need be. */
export function unifiedFinder(catalog: Catalog, project: number): (name: string) => number {
  const ids = new Map(storedUnified(catalog, project).map(({ id, name }) => [unifiedKey(name), id]));
  return (name) => {
    const id = ids.get(unifiedKey(name)) ?? insertUnified(catalog, project, cleanUnifiedName(name));
    ids.set(unifiedKey(name), id);
    return id;
  };
}

export function addUnified(catalog: Catalog, project: number, name: string): void {
  const id = insertUnified(catalog, project, '');
  catalog.run('UPDATE unified_attributes SET keep = 1 WHERE id = ?', id);
  giveName(catalog, project, id, name);
}

export function renameUnified(catalog: Catalog, project: number, from: string, to: string): void {
  giveName(catalog, project, requireUnified(unifiedAttributes(catalog, project), from).id, to);
}

function giveName(catalog: Catalog, project: number, id: number, name: string): void {
  const clean = cleanUnifiedName(name);
  const holder = named(storedUnified(catalog, project), clean);
  if (holder !== undefined && holder.id !== id) {
    if (named(unifiedAttributes(catalog, project), clean))
      throw new UserError('conflict', `There is already a unified attribute named "${holder.name}".`);
    catalog.run('DELETE FROM mappings WHERE unified_id = ?', holder.id);
    catalog.run('DELETE FROM unified_attributes WHERE id = ?', holder.id);
  }
  catalog.run('UPDATE unified_attributes SET name = ? WHERE id = ?', clean, id);
}

export function changeUnified(catalog: Catalog, project: number, change: Input<'project.changeAttribute'>): void {
  const all = unifiedAttributes(catalog, project);
  const unified = requireUnified(all, change.unified);
  const { rule = unified.rule, separator = unified.separator, position = all.indexOf(unified) } = change;
  defineUnified(
    catalog,
    project,
    all.filter((one) => one !== unified).toSpliced(position, 0, { ...unified, rule, separator }),
  );
}

/** These come first, in this order. Any other stays only while something is mapped to it. */
export function defineUnified(catalog: Catalog, project: number, attributes: readonly UnifiedDefinition[]): void {
  catalog.run(
    'UPDATE unified_attributes SET keep = 0, position = position + ? WHERE project_id = ?',
    attributes.length,
    project,
  );
  const idOf = unifiedFinder(catalog, project);
  attributes.forEach(({ name, rule, separator, keep }, position) => {
    if (separator.includes('\0')) throw new UserError('refused', 'A separator cannot be binary.');
    catalog.run(
      'UPDATE unified_attributes SET name = ?, position = ?, rule = ?, separator = ?, keep = ? WHERE id = ?',
      name,
      position,
      rule,
      separator,
      Number(keep),
      idOf(name),
    );
  });
}

export function dropUnused(catalog: Catalog, project: number): void {
  catalog.run(
    `DELETE FROM unified_attributes AS u
     WHERE project_id = ? AND NOT keep AND NOT EXISTS (SELECT 1 FROM mappings WHERE unified_id = u.id)`,
    project,
  );
}

export function cleanUnifiedName(name: string): string {
  const clean = cleanName(name, "A unified attribute's name");
  if (isSystemAttribute(clean.toLowerCase()))
    throw new UserError('refused', `"${clean}" is the name of a system attribute.`);
  return clean;
}
