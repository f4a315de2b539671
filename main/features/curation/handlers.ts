import type { PropertyEdit } from '#shared/commands.ts';
import { propertyLabel } from '#shared/features/projects.ts';
import { isPrivacyKey, type AttributeLevel, type LevelSuggestion } from '#shared/features/privacy.ts';
import { eachDataset } from '#main/features/datasets/each-dataset.ts';
import { openView, requireColumn } from '#main/query/checked-view.ts';
import type { Handlers, HandlersOf } from '#main/features/services.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { listDatasets, requireAttribute, requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { propertyValue, setProperty, unsetProperty } from '#main/store/catalog/properties.ts';
import { stepsOf } from '#main/privacy/explain.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { recordLowering, requireReasonIfLowered } from '#main/privacy/lower-level.ts';
import { requireUnchanged } from '#main/store/catalog/expected.ts';
import { importProperties } from './property-file.ts';
import { suggestLevels } from './suggest-levels.ts';

function chosen(catalog: Catalog, names: readonly string[] | undefined): Dataset[] {
  return names?.map((name) => requireDataset(catalog, name)) ?? listDatasets(catalog);
}

function attributeLevels(catalog: Catalog, { name: dataset, attributes }: Dataset): AttributeLevel[] {
  const levels = levelsOf(catalog);
  return attributes.map(({ id, name: attribute }) => {
    const { level, because } = levels.of(id);
    return { dataset, attribute, level, because, tag: levels.tagOf(id) };
  });
}

/** Setting the tag of a lapsed lowering again changes no property, so the write hook would not see it. */
function requireReasonFor(catalog: Catalog, edits: readonly PropertyEdit[]): void {
  const tagged = edits.flatMap(({ dataset, attribute, key }) =>
    isPrivacyKey(key) && attribute !== null ? requireAttribute(requireDataset(catalog, dataset), attribute).id : [],
  );
  requireReasonIfLowered(catalog, tagged);
}

export const privacyHandlers: HandlersOf<'privacy'> &
  Pick<Handlers, 'property.set' | 'property.setMany' | 'property.import'> = {
  'property.set': ({ previousKey, reason, ...property }, { workspace, actor }) =>
    workspace.write((catalog) => {
      if (reason !== undefined) recordLowering(catalog, actor, property, reason);
      setProperty(catalog, property, previousKey);
      requireReasonFor(catalog, [property]);
    }),

  'property.setMany': ({ properties, reason }, { workspace, actor }) =>
    workspace.write((catalog) => {
      const undo: PropertyEdit[] = [];
      for (const { value, expected, ...address } of properties) {
        const before = propertyValue(catalog, address);
        if (before !== value) requireUnchanged(`The property ${propertyLabel(address)}`, expected, () => before);
        if (reason !== undefined && value !== null && address.attribute !== null && isPrivacyKey(address.key))
          recordLowering(catalog, actor, { ...address, value }, reason);
        if (value !== null) setProperty(catalog, { ...address, value });
        else if (before !== null) unsetProperty(catalog, address);
        const after = propertyValue(catalog, address);
        if (after !== before) undo.push({ ...address, value: before, expected: after });
      }
      requireReasonFor(catalog, properties);
      return undo.reverse();
    }),

  'property.import': ({ file }, call) => importProperties(file, call),

  'privacy.attributes': async ({ datasets }, { workspace }) =>
    datasets
      ? workspace.read((catalog) => chosen(catalog, datasets).flatMap((dataset) => attributeLevels(catalog, dataset)))
      : (await eachDataset(workspace, attributeLevels)).flat(),

  'privacy.explain': async ({ column: name, ...view }, call) => {
    // Levels and names are no secret, so a column that is withheld can be explained too.
    const checked = await openView(view, { ...call, actor: { ...call.actor, clearance: 'P4' } });
    const { table, gate } = checked;
    const column = requireColumn(checked, name);
    const explained = gate.levelOf(column, gate.floorOf(table));
    const because = explained.source !== 0 ? 'values' : explained.because;
    return {
      level: explained.level,
      because,
      steps: await call.workspace.read((catalog) => stepsOf(catalog, explained)),
    };
  },

  'privacy.suggest': async ({ datasets }, call) => {
    const suggestions: LevelSuggestion[] = [];
    for (const dataset of await call.workspace.read((catalog) => chosen(catalog, datasets)))
      suggestions.push(...(await suggestLevels(dataset, call)));
    return suggestions;
  },
};
