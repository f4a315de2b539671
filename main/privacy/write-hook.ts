import { UserError } from '#shared/errors.ts';
import { groupBy } from '#shared/group-by.ts';
import { describeSource, isCleared, PRIVACY_KEY, type Clearance } from '#shared/features/privacy.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { recordPlace } from '#main/store/workspace/place.ts';
import { userId } from '#main/store/catalog/users.ts';
import type { WriteHook, Workspace } from '#main/store/workspace/workspace.ts';
import { aboveClearance, type Actor } from './actor.ts';
import { auditLines, type NewEvent } from './audit-log.ts';
import { sourceName } from './explain.ts';
import { Levels, levelsOf, readTags } from './levels.ts';
import { withoutValueNames } from './private-names.ts';
import { ensureKey } from './pseudonym-key.ts';
import { requireReasonIfLowered } from './lower-level.ts';

type PropertyChange = Readonly<{
  dataset: number;
  attribute: number | null;
  key: string;
  before: string | null;
  after: string | null;
}>;

/** Checks and audits the property changes of every write that one command makes, whichever code made them. */
export function writeHookFor(workspace: Workspace, actor: Actor): WriteHook {
  return (catalog, change) => {
    userId(catalog, actor.account);
    ensureKey(catalog);
    if (actor.role === 'admin') recordPlace(catalog, workspace.folder);
    const lastAttribute = catalog.first<{ id: number | null }>('SELECT max(id) AS id FROM attributes')?.id ?? 0;
    catalog.run('DELETE FROM property_changes');
    const result = change();
    const changes = catalog.all<PropertyChange>(
      'SELECT dataset, attribute, key, before, after FROM property_changes WHERE before IS NOT after',
    );
    const levelChanges = changes.filter(({ key }) => key === PRIVACY_KEY);
    if (levelChanges.length > 0) checkLevelChanges(catalog, actor, levelChanges, lastAttribute);
    const events = [
      ...netChanges(changes).flatMap((one) => eventOf(catalog, one) ?? []),
      ...catalog.all<NewEvent>('DELETE FROM audit_events RETURNING kind, summary'),
    ];
    return { result, auditLines: auditLines(actor, events.length > 0 ? withoutValueNames(events, catalog) : []) };
  };
}

function checkLevelChanges(
  catalog: Catalog,
  actor: Actor,
  changes: readonly PropertyChange[],
  lastAttribute: number,
): void {
  const after = levelsOf(catalog);
  const changesOf = groupBy(changes.toReversed(), ({ dataset }) => dataset);
  const earlier = new Levels(catalog, (dataset) => {
    const tags = readTags(catalog, dataset);
    for (const { attribute, before } of changesOf.get(dataset) ?? []) {
      if (before === null) tags.delete(attribute ?? -dataset);
      else tags.set(attribute ?? -dataset, before as Clearance);
    }
    return tags;
  });
  const nameOf = (source: number): string => describeSource(sourceName(catalog, source));

  for (const { dataset, attribute } of changes) {
    const attributes = after.attributesOf(dataset);
    // A new dataset has had no level yet.
    const affected =
      attribute === null
        ? [...attributes, ...(attributes.some((id) => id <= lastAttribute) ? [-dataset] : [])]
        : [attribute];
    for (const source of affected.filter((id) => id <= lastAttribute)) {
      const { level } = earlier.of(source);
      const isTouched = source === attribute || level !== after.of(source).level;
      if (isTouched && !isCleared(actor.clearance, level))
        throw new UserError('forbidden', aboveClearance(`The level of ${nameOf(source)}`, level, actor));
    }
  }
  requireReasonIfLowered(
    catalog,
    changes.flatMap(({ attribute }) => (attribute !== null && attribute <= lastAttribute ? attribute : [])),
  );
}

/** A property that one write removes and sets again, as a renewed lowering does, has changed once. */
function netChanges(changes: readonly PropertyChange[]): PropertyChange[] {
  const byProperty = groupBy(changes, ({ dataset, attribute, key }) => `${dataset} ${attribute} ${key}`);
  return [...byProperty.values()].flatMap((all) =>
    all.slice(-1).map((last) => ({ ...last, before: all[0]?.before ?? null })),
  );
}

function eventOf(catalog: Catalog, { dataset, attribute, key, before, after }: PropertyChange): NewEvent | undefined {
  const name = sourceName(catalog, attribute ?? -dataset);
  const object = attribute === null ? `"${name.dataset}"` : describeSource(name);
  const lowering = key === PRIVACY_KEY && attribute !== null ? levelsOf(catalog).loweringOf(attribute) : undefined;
  if (before === after && lowering === undefined) return undefined;
  const what =
    after === null
      ? `Removed ${key} (${before}) from ${object}`
      : `Set ${key} of ${object} to ${after}${before === null || before === after ? '' : ` (was ${before})`}`;
  return {
    kind: key === PRIVACY_KEY ? 'level' : 'property',
    summary: lowering ? `${what}, lowered from ${lowering.fromLevel}: ${lowering.reason}` : what,
  };
}
