import { UserError } from '#shared/errors.ts';
import { isCleared } from '#shared/features/privacy.ts';
import { aboveClearance, type Actor } from '#main/privacy/actor.ts';
import { levelsOf, strictestOf } from '#main/privacy/levels.ts';
import { lineageAt } from '#main/store/tables/lineage.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findOutput } from '#main/store/catalog/project-outputs.ts';
import { settingsOf } from '#main/store/catalog/project-settings.ts';

// A category's name can pass from the label attribute into a hand label or the taxonomy, and stay there after that
// attribute has gone. So the input attributes behind it are remembered, and their levels go on applying.

/** The input attributes that the label attribute is made from. */
export function labelSources(catalog: Catalog, project: number): readonly number[] {
  const unified = findOutput(catalog, project, 'unified_dataset');
  const { labelAttribute } = settingsOf(catalog, project);
  const attribute = unified?.attributes.find(({ name }) => name === labelAttribute);
  if (unified === undefined || attribute === undefined) return [];
  return lineageAt(catalog, unified.writeIndex)?.columns[attribute.id] ?? [];
}

export function rememberedSources(catalog: Catalog, project: number): number[] {
  return catalog
    .all<{ id: number }>('SELECT source AS id FROM category_sources WHERE project_id = ?', project)
    .map(({ id }) => id);
}

export function rememberSources(catalog: Catalog, project: number, sources: readonly number[]): void {
  for (const source of sources) catalog.run('INSERT OR IGNORE INTO category_sources VALUES (?, ?)', project, source);
}

/** Those that are not behind the label attribute any more. The actor must be cleared for them. */
export function formerSources(catalog: Catalog, actor: Actor, project: number): number[] {
  const current = labelSources(catalog, project);
  const former = rememberedSources(catalog, project).filter((source) => !current.includes(source));
  const { level } = strictestOf(former.map((source) => levelsOf(catalog).of(source)));
  if (!isCleared(actor.clearance, level))
    throw new UserError(
      'forbidden',
      aboveClearance('An attribute that these categories were named from', level, actor),
    );
  return former;
}
