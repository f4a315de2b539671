import type { LevelStep } from '#shared/features/privacy.ts';
import { PSEUDONYM_KEY } from '#shared/language/plan.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { levelsOf, type ExplainedLevel } from './levels.ts';

export type SourceName = Pick<LevelStep, 'dataset' | 'attribute' | 'deleted'>;

export function sourceName(catalog: Catalog, source: number): SourceName {
  if (source === PSEUDONYM_KEY) return { dataset: '', attribute: null, deleted: false };
  const row = catalog.first<{ dataset: string; attribute: string | null; deleted: number }>(
    `SELECT d.name AS dataset, a.name AS attribute, a.present IS 0 OR deleted_at IS NOT NULL AS deleted
     FROM datasets d LEFT JOIN attributes a ON a.id = ? WHERE d.id = ?`,
    source,
    levelsOf(catalog).datasetOf(source),
  );
  return { dataset: row?.dataset ?? '', attribute: row?.attribute ?? null, deleted: row?.deleted === 1 };
}

/** From the level's own source back to where the level was set. */
export function stepsOf(catalog: Catalog, explained: ExplainedLevel): LevelStep[] {
  const { source, level, because, from } = explained;
  if (source === 0) return from ? stepsOf(catalog, from) : [];
  const step = { ...sourceName(catalog, source), level, because };
  const found = because === 'lowered' ? levelsOf(catalog).loweringOf(source) : undefined;
  const lowering = found && { from: found.fromLevel, reason: found.reason, user: found.user, at: found.at };
  return [lowering ? { ...step, lowering } : step, ...(from ? stepsOf(catalog, from) : [])];
}
