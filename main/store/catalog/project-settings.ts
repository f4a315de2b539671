import { isDeepStrictEqual } from 'node:util';
import { UserError } from '#shared/errors.ts';
import { unifiedTypes } from '#shared/language/check/input-table.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { AttributeInfo } from '#shared/model.ts';
import {
  attributesNamedIn,
  defaultSettings,
  projectKinds,
  spellingOf,
  withAttributes,
} from '#shared/features/project-kinds.ts';
import type { ProjectSettings, SettingName } from '#shared/features/project-kinds.ts';
import type { Catalog } from './catalog.ts';
import { checkAgainst } from './check-source.ts';
import { findDataset } from './datasets.ts';
import { projectSchema, requireProject, unifiedAttributes, type Project } from './projects.ts';

export function settingsOf(catalog: Catalog, project: number): ProjectSettings {
  const row = catalog.first<{ json: string }>('SELECT settings AS json FROM projects WHERE id = ?', project);
  return { ...defaultSettings, ...(JSON.parse(row?.json ?? '{}') as Partial<ProjectSettings>) };
}

function store(catalog: Catalog, project: number, settings: ProjectSettings): void {
  catalog.run('UPDATE projects SET settings = ? WHERE id = ?', JSON.stringify(settings), project);
}

/** Changes the settings that are given. An attribute that is newly named must exist, and suit its use. */
export function configure(catalog: Catalog, project: Project, change: Partial<ProjectSettings>): void {
  const { settings: allowed, label } = projectKinds[project.kind];
  const given = Object.entries(change).filter(([, value]) => value !== undefined);
  for (const [key, value] of given as [SettingName, unknown][]) {
    if (allowed.includes(key) || isDeepStrictEqual(value, defaultSettings[key])) continue;
    const words = key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
    throw new UserError('refused', `A ${label.toLowerCase()} project has no "${words}" setting.`);
  }
  const before = settingsOf(catalog, project.id);
  const known = given.length > 0 && allowed.length > 0 ? nameableAttributes(catalog, project) : [];
  const after = { ...before, ...Object.fromEntries(given) };
  const settings = withAttributes(after, (name) => spellingOf(name, known, before));
  const newRules = settings.golden.filter((rule) => !before.golden.some((old) => isDeepStrictEqual(old, rule)));
  for (const rule of newRules) {
    if (rule.rule !== 'newest' || rule.by === undefined) continue;
    const by = settableAttributes(catalog, project).find(({ name }) => name === rule.by);
    if (by !== undefined) refuseNewestByText(rule.attribute, by);
  }
  store(catalog, project.id, settings);
}

/** A run checks this again, as an input or a script may have changed the type since the rule was set. */
export function refuseNewestByText(attribute: string, by: Pick<AttributeInfo, 'name' | 'type'>): void {
  if (by.type.kind !== 'string') return;
  throw new UserError(
    'refused',
    `The golden rule of "${attribute}" takes the newest by "${by.name}", which is text and does not sort by time.`,
    { hint: 'Convert it with to_date or to_timestamp in the script.' },
  );
}

/** Includes attributes that a script drops, since their settings are kept in case they return. */
function nameableAttributes(catalog: Catalog, project: Project): string[] {
  return [...settableAttributes(catalog, project), ...unifiedAttributes(catalog, project.id)].map(({ name }) => name);
}

/** Without the entries of attributes that are gone, which do nothing and could not be given to another project. */
export function portableSettings(catalog: Catalog, project: Project): ProjectSettings {
  const settings = settingsOf(catalog, project.id);
  const known = new Set(attributesNamedIn(settings).length > 0 ? nameableAttributes(catalog, project) : []);
  return {
    ...settings,
    ignore: settings.ignore.filter((name) => known.has(name)),
    comparisons: settings.comparisons.filter(({ attribute }) => known.has(attribute)),
    golden: settings.golden.filter(({ attribute }) => known.has(attribute)),
  };
}

/** What the unified dataset will have, or while a script is broken the unified attributes. */
export function settableAttributes(catalog: Catalog, project: Project): Omit<AttributeInfo, 'id'>[] {
  const { script, outputId } = requireProject(catalog, project.name);
  const { context, result, problems } = checkAgainst(catalog, { kind: 'script', script, project: project.name });
  // Only a run can tell the columns of a PIVOT, so the last one's stand for them.
  const output = context.isComplete || outputId === null ? undefined : findDataset(catalog, outputId);
  if (output)
    return output.attributes.filter(({ name }) => !isSystemAttribute(name)).map(({ name, type }) => ({ name, type }));
  if (result === null || problems.some(({ severity }) => severity === 'error'))
    return unifiedTypes(projectSchema(catalog, project)).map(({ name, type }) => ({ name, type }));
  return Array.from(result.columns, ([name, { type }]) => ({ name, type })).filter(
    ({ name }) => !isSystemAttribute(name),
  );
}

/** Makes an edit of the schema. Settings follow an attribute that is renamed, or whose mappings all move to one other. */
export function keepingSettings(catalog: Catalog, project: Project, edit: () => void): void {
  if (projectKinds[project.kind].settings.length === 0) return edit();
  const before = unifiedAttributes(catalog, project.id);
  edit();
  const after = unifiedAttributes(catalog, project.id);
  const successorOf = (name: string): string => {
    const old = before.find((unified) => unified.name === name);
    if (old === undefined || after.some((unified) => unified.name === name)) return name;
    const heir =
      after.find(({ id }) => id === old.id) ??
      after.find(({ mapped }) => old.mapped.size > 0 && [...old.mapped].every((id) => mapped.has(id)));
    return heir?.name ?? name;
  };
  store(catalog, project.id, withAttributes(settingsOf(catalog, project.id), successorOf));
}
