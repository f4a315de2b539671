import { z } from 'zod';
import { UserError } from '../errors.ts';
import { goldenRule } from './golden-rules.ts';
import { isSystemAttribute } from '../language/hidden-columns.ts';
import { comparisonKind, matchSettings } from './matching.ts';
import { didYouMean, looseName } from '../names.ts';

export const projectKind = z.enum(['schema-mapping', 'mastering', 'categorization']);
export type ProjectKind = z.infer<typeof projectKind>;

export function requireKind(project: Readonly<{ name: string; kind: ProjectKind }>, kind: ProjectKind): void {
  if (project.kind !== kind) throw new UserError('refused', `"${project.name}" is not a ${kind} project.`);
}

/** The settings of every kind. Attributes are those of the unified dataset, by name. */
export const projectSettings = z.strictObject({
  /** Carried along, and never compared or learnt from. */
  ignore: z.array(z.string()),
  ...matchSettings.shape,
  /** An attribute that is not listed is automatic. */
  comparisons: z.array(z.object({ attribute: z.string(), kind: comparisonKind })),
  /** An attribute that is not listed takes its most common value. */
  golden: z.array(goldenRule),
  /** Rows with a value here are the examples. */
  labelAttribute: z.string().nullable(),
});
export type ProjectSettings = z.infer<typeof projectSettings>;
export type SettingName = keyof ProjectSettings;

export const defaultSettings: ProjectSettings = {
  ignore: [],
  acrossSources: false,
  comparisons: [],
  blocking: null,
  threshold: null,
  golden: [],
  labelAttribute: null,
};

/** The same settings, with each attribute that they name replaced. */
export function withAttributes(settings: ProjectSettings, nameOf: (attribute: string) => string): ProjectSettings {
  const renamed = <Item extends { attribute: string }>(item: Item): Item => ({
    ...item,
    attribute: nameOf(item.attribute),
  });
  const onePerAttribute = <Item extends { attribute: string }>(items: readonly Item[]): Item[] => [
    ...new Map(items.map(renamed).map((item) => [item.attribute, item])).values(),
  ];
  return {
    ...settings,
    ignore: [...new Set(settings.ignore.map((name) => nameOf(name)))],
    comparisons: onePerAttribute(settings.comparisons),
    blocking: settings.blocking?.map((rule) => rule.map(renamed)) ?? null,
    golden: onePerAttribute(settings.golden).map((one) =>
      one.rule === 'newest' && one.by !== undefined ? { ...one, by: nameOf(one.by) } : one,
    ),
    labelAttribute: settings.labelAttribute === null ? null : nameOf(settings.labelAttribute),
  };
}

export function attributesNamedIn(settings: ProjectSettings): string[] {
  const names = new Set<string>();
  withAttributes(settings, (name) => {
    names.add(name);
    return name;
  });
  return [...names];
}

/** A typed name as `known` spells it, with case and punctuation set aside. Any other must be one that the settings name. */
export function spellingOf(name: string, known: readonly string[], settings: ProjectSettings): string {
  if (isSystemAttribute(name))
    throw new UserError('refused', `"${name}" is a system attribute, which a project never uses.`);
  const all = [...known, ...attributesNamedIn(settings)];
  const found = all.includes(name) ? name : all.find((one) => looseName(one) === looseName(name));
  if (found !== undefined) return found;
  throw new UserError('not-found', `There is no unified attribute named "${name}".`, { hint: didYouMean(name, known) });
}

/** What an output's name ends with. */
export type OutputRole = 'unified_dataset' | 'clusters' | 'golden_records' | 'categories';

type KindInfo = Readonly<{
  label: string;
  purpose: string;
  /** What it writes after the unified dataset. */
  outputs: readonly OutputRole[];
  settings: readonly SettingName[];
}>;

export const projectKinds: Readonly<Record<ProjectKind, KindInfo>> = {
  'schema-mapping': {
    label: 'Schema mapping',
    purpose: 'Brings datasets into one schema and transforms them.',
    outputs: [],
    settings: [],
  },
  mastering: {
    label: 'Mastering',
    purpose: 'Finds the records that are the same thing, and makes one golden record of them.',
    outputs: ['clusters', 'golden_records'],
    settings: ['ignore', 'acrossSources', 'comparisons', 'blocking', 'threshold', 'golden'],
  },
  categorization: {
    label: 'Categorization',
    purpose: 'Learns from labelled records, and puts every record in a category.',
    outputs: ['categories'],
    settings: ['ignore', 'labelAttribute'],
  },
};

export function outputRoles(kind: ProjectKind): OutputRole[] {
  return ['unified_dataset', ...projectKinds[kind].outputs];
}
