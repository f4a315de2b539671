import { typeName } from '#shared/data-type.ts';
import { sourceOf } from '#shared/dataset-source.ts';
import { isCleared, isPrivacyKey, type Clearance, type Level } from '#shared/features/privacy.ts';
import { knownKeys, knownProperty, type KeyAndValue, type KnownKey } from '#shared/features/property-keys.ts';
import { describeDefinition, type RuleInfo } from '#shared/features/rules.ts';
import type { User } from '#shared/features/users.ts';
import { groupBy } from '#shared/group-by.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import { summarizeDataset } from '#main/features/datasets/describe.ts';
import { filesRead } from '#main/features/export/datasets-behind.ts';
import { describeRules } from '#main/features/rules/status.ts';
import { sourceName } from '#main/privacy/explain.ts';
import { levelsOf } from '#main/privacy/levels.ts';
import { privateNames, standInsOf } from '#main/privacy/private-names.ts';
import { projectScriptsAt, scriptedPipeline, scriptsAt } from '#main/privacy/private-scripts.ts';
import { NOW, provenanceOf } from '#main/privacy/provenance.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { findDataset, type Attribute, type Dataset } from '#main/store/catalog/datasets.ts';
import { listPipelines } from '#main/store/catalog/pipelines.ts';
import { projectWriting } from '#main/store/catalog/projects.ts';
import { rulesOn, type AppliedRule } from '#main/store/catalog/rules.ts';
import { copiesIn, shownProperties } from '#main/store/tables/inherited-properties.ts';
import { contributingWrites } from '#main/store/tables/writes.ts';

// A dictionary is made from the catalog alone, as a user with its level of clearance sees that. It reads no row.

type Described = Readonly<Record<KnownKey, string>> &
  Readonly<{
    name: string;
    level: Level;
    /** Without the known ones and `privacy`. */ properties: readonly KeyAndValue[];
  }>;

export type AttributeEntry = Described &
  Readonly<{
    type: string;
    constraint: 'Key' | 'Required' | '';
    /** Whether a project added it to say where each row came from. */
    isSystem: boolean;
    /** The names of the rules that mention it. */
    rules: readonly string[];
    /** Null for one that was imported or typed. */
    origin: Readonly<{ isCopy: boolean; sources: readonly Readonly<{ dataset: string; attribute: string }>[] }> | null;
  }>;

type RuleEntry = Readonly<{ name: string; demands: string; result: string }>;

export type DatasetEntry = Described &
  Readonly<{
    tags: readonly string[];
    /** Null where it would tell how many rows meet a private condition. */
    rowCount: number | null;
    modifiedAt: string;
    /** The project, pipeline or read component that writes it. */
    writer: string;
    /** The datasets that it was made from. */
    inputs: readonly string[];
    files: readonly Readonly<{ name: string; rows: number; at: string }>[];
    scripts: readonly Readonly<{ title: string; text: string }>[];
    rules: readonly RuleEntry[];
    attributes: readonly AttributeEntry[];
  }>;

export type Dictionary = Readonly<{ level: Clearance; author: string; at: string; datasets: readonly DatasetEntry[] }>;

const results: Readonly<Record<RuleInfo['state'], string>> = {
  passed: 'Passed',
  failed: 'Failed',
  warned: 'Warning',
  unchecked: 'Not checked',
};

/** `reader` has the dictionary's level as their clearance. */
export function datasetEntry(catalog: Catalog, dataset: Dataset, reader: User): DatasetEntry {
  const { id, name, writeIndex } = dataset;
  const summary = summarizeDataset(catalog, dataset);
  const source = sourceOf(summary);
  const levels = levelsOf(catalog).ofEach(id, dataset.attributes, writeIndex);
  const names = privateNames(catalog, reader);
  const standIns = standInsOf(names, dataset.name);
  const nameOfRule = ({ name: own }: Readonly<{ name: string }>): string => names.rules.get(own) ?? own;
  // The description of an attribute whose name is private would give that name away.
  const properties = groupBy(
    shownProperties(catalog, id).filter((one) => {
      const origin = 'from' in one ? one.from : one;
      return !standInsOf(names, origin.dataset).has(origin.attribute ?? '');
    }),
    ({ attribute }) => attribute,
  );
  const lineages = provenanceOf(catalog, id, NOW).scripts.map(({ lineage }) => lineage);
  const rules = rulesOn(catalog, id);

  const originOf = (attribute: number): AttributeEntry['origin'] => {
    if (!lineages.some(({ columns }) => attribute in columns)) return null;
    const copied = copiesIn(catalog, id).get(attribute);
    const sources = [...new Set(copied ?? lineages.flatMap(({ columns }) => columns[attribute] ?? []))]
      .map((one) => sourceName(catalog, one))
      .map((one) => ({ ...one, attribute: one.attribute ?? '_raw_source_json' }))
      .map((one) => ({
        dataset: one.dataset,
        attribute: standInsOf(names, one.dataset).get(one.attribute) ?? one.attribute,
      }));
    return { isCopy: copied !== undefined, sources };
  };

  return {
    ...described(name, summary.privacy, summary.properties),
    tags: summary.tags,
    rowCount: isCleared(reader.clearance, levelsOf(catalog).floorOf(id).level) ? dataset.rowCount : null,
    modifiedAt: dataset.modifiedAt,
    writer: source && source.kind !== 'file' ? `${source.kind} ${source.name}` : '',
    inputs: [...new Set(lineages.flatMap(({ datasets }) => datasets))].map((one) => sourceName(catalog, -one).dataset),
    files: filesRead(catalog, { id, range: contributingWrites(catalog, id) }),
    scripts: scriptsBehind(catalog, dataset, reader.clearance),
    rules: describeRules(catalog, reader, [id]).map((rule) => ({
      name: nameOfRule(rule),
      demands: rule.definition
        ? describeDefinition(rule.definition)
        : `Withheld: it concerns data above ${reader.clearance}`,
      result: results[rule.state],
    })),
    attributes: dataset.attributes.map((attribute, index) => {
      const own = properties.get(attribute.name) ?? [];
      return {
        ...described(standIns.get(attribute.name) ?? attribute.name, levels[index] ?? 'Unclassified', own),
        type: typeName(attribute.type),
        constraint: dataset.key.includes(attribute.id) ? 'Key' : attribute.required ? 'Required' : '',
        isSystem: dataset.derived && isSystemAttribute(attribute.name),
        rules: rules.filter((rule) => mentions(rule, attribute)).map(({ rule }) => nameOfRule(rule)),
        origin: originOf(attribute.id),
      };
    }),
  };
}

function described(name: string, level: Level, all: readonly KeyAndValue[]): Described {
  const [description, unit, owner] = knownKeys.map((key) => knownProperty(all, key));
  return {
    name,
    level,
    description: description?.value ?? '',
    unit: unit?.value ?? '',
    owner: owner?.value ?? '',
    properties: all.filter((one) => !isPrivacyKey(one.key) && ![description, unit, owner].includes(one)),
  };
}

function mentions({ rule, values }: AppliedRule, { id, name }: Attribute): boolean {
  return values?.includes(name) ?? rule.stored.attributes?.some(([, own]) => own === id) ?? false;
}

/** As they are saved now, with the constants that are above the level withheld. */
function scriptsBehind(catalog: Catalog, { id, name }: Dataset, level: Clearance): DatasetEntry['scripts'] {
  const project = projectWriting(catalog, id);
  const own = project?.outputId === id ? projectScriptsAt(catalog, project, level) : undefined;
  const inputNames = (ids: readonly number[]): string =>
    ids.flatMap((one) => findDataset(catalog, one)?.name ?? []).join(', ') || 'every input';
  const pipelines = catalog.memo('pipelines', () => listPipelines(catalog)).filter(({ dataset }) => dataset === name);
  return [
    ...(own?.inputScripts ?? []).map(({ script, inputs }) => ({
      title: `Input script for ${inputNames(inputs)}`,
      text: script,
    })),
    { title: 'Script', text: own?.script ?? '' },
    ...pipelines.map((pipeline) => ({
      title: `Pipeline ${pipeline.name}`,
      text: scriptsAt(catalog, scriptedPipeline(catalog, pipeline), level)(0),
    })),
  ].filter(({ text }) => text.trim() !== '');
}
