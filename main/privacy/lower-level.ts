import { UserError } from '#shared/errors.ts';
import type { Property } from '#shared/model.ts';
import { describeSource, isPrivacyKey, isStricter, parseClearance } from '#shared/features/privacy.ts';
import { countOf, listNames } from '#shared/names.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import { requireAttribute, requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { propertyValue, unsetProperty } from '#main/store/catalog/properties.ts';
import { userId } from '#main/store/catalog/users.ts';
import { aboveClearance, type Actor } from './actor.ts';
import { sourceName } from './explain.ts';
import { levelsOf } from './levels.ts';

/** Records why a computed attribute may have a lower level than its sources. The tag itself is set afterwards. */
export function recordLowering(catalog: Catalog, actor: Actor, property: Property, reason: string): void {
  const level = isPrivacyKey(property.key) ? parseClearance(property.value) : undefined;
  if (level === undefined || property.attribute === null) {
    throw new UserError('refused', "A reason goes only with an attribute's privacy level, from P1 to P4.");
  }
  const { id, name } = requireAttribute(requireDataset(catalog, property.dataset), property.attribute);
  const levels = levelsOf(catalog);
  const [from, basis] = [levels.inherited(id)?.level ?? 'P1', levels.basisOf(id)];
  if (!isStricter(from, level)) return;
  if (isStricter(from, actor.clearance))
    throw new UserError('forbidden', aboveClearance(`What "${name}" is made from`, from, actor));
  const dataset = levels.datasetOf(id);
  const floor = levels.isSummary(dataset) ? null : levels.floorOf(dataset);
  if (floor && isStricter(floor.level, level)) {
    const decider = describeSource(sourceName(catalog, floor.from?.source ?? 0));
    throw new UserError(
      'refused',
      `"${name}" cannot go below ${floor.level}, because ${decider} decided ${floor.because === 'order' ? 'the order of its rows' : 'which rows it has'}.`,
      { hint: 'Aggregate the rows, make a shareable copy, or filter and sort by something less sensitive.' },
    );
  }
  // A lapsed lowering may have left the same tag, and renewing it must still be seen as a change.
  if (propertyValue(catalog, property) !== null) unsetProperty(catalog, property);
  catalog.run('DELETE FROM lowerings WHERE attribute_id = ?', id);
  const record = { attribute_id: id, level, from_level: from, basis, reason: cleanName(reason, 'The reason') };
  catalog.insert('lowerings', {
    ...record,
    source_levels: JSON.stringify(levels.sourceLevelsOf(id)),
    user_id: userId(catalog, actor.name),
    lowered_at: new Date().toISOString(),
  });
}

/** After a run: says which of its output's lowerings no longer hold. */
export function lapseNotes(catalog: Catalog, { attributes }: Dataset): string[] {
  const levels = levelsOf(catalog);
  const lowered = new Set(catalog.all<{ id: number }>('SELECT attribute_id AS id FROM lowerings').map(({ id }) => id));
  const lapsed = attributes.filter(({ id }) => {
    const tag = lowered.has(id) ? levels.tagOf(id) : null;
    return tag !== null && !levels.loweringOf(id) && isStricter(levels.of(id).level, tag);
  });
  if (lapsed.length === 0) return [];
  return [
    `The lowering of ${listNames(lapsed.map(({ name }) => name))} has lapsed, as what it was given for has changed. Review the data, then set the level again on the Privacy page or with "privacy renew".`,
  ];
}

/** Refuses tags below what their attributes are made from, unless a lowering that still holds covers each. It lists them all. */
export function requireReasonIfLowered(catalog: Catalog, attributes: readonly number[]): void {
  const levels = levelsOf(catalog);
  const lowered = [...new Set(attributes)].flatMap((attribute) => {
    const [tag, inherited] = [levels.tagOf(attribute), levels.inherited(attribute)];
    if (tag === null || !inherited || !isStricter(inherited.level, tag) || levels.loweringOf(attribute)) return [];
    return { name: describeSource(sourceName(catalog, attribute)), from: inherited.level, to: tag };
  });
  const [first] = lowered;
  if (first === undefined) return;
  const message =
    lowered.length === 1
      ? `The level of ${first.name} is ${first.from} because of what it is made from, so lowering it needs a reason.`
      : [
          `Lowering these ${countOf(lowered.length, 'attribute')} below what they are made from needs a reason:`,
          ...lowered.map(({ name, from, to }) => `${name}: from ${from} to ${to}`),
        ].join('\n');
  throw new UserError('needs-reason', message, {
    hint: 'Give the reason, such as that it is hashed or aggregated (--reason).',
  });
}
