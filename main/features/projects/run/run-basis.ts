import type { Context } from '#shared/language/check/context.ts';
import { localDay } from '#shared/language/functions/dates.ts';
import type { ProjectSchema } from '#shared/language/schema.ts';
import type { Property } from '#shared/model.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Dataset } from '#main/store/catalog/datasets.ts';
import { digestOf } from '#main/system/digest.ts';

/** A project's definition, reduced to what decides its output. */
export type DefinitionDigest = Readonly<{
  name: string;
  inputs: readonly number[];
  /** The highest ID among the inputs' attributes, by which later ones are known. */
  lastAttribute: number;
  unified: readonly Readonly<{ name: string; rule: string; mapped: readonly number[] }>[];
  inputScripts: readonly Readonly<{ number: number; digest: string }>[];
  script: string;
}>;

/** The properties of one dataset that scripts could see, and what they held. */
export type SeenProperties = Readonly<{
  /** Each is a `scopeOf`. */
  scopes: readonly string[];
  found: readonly Omit<Property, 'dataset'>[];
}>;

/** The inputs of a run, stored to tell later whether its output is out of date. */
export type RunBasis = DefinitionDigest &
  Readonly<{
    /** `writeIndex` is null for a dataset of which only properties were read. */
    datasets: readonly Readonly<{ id: number; name: string; writeIndex: number | null; properties: SeenProperties }>[];
    /** Fingerprints of the checks that found nothing to report. */
    passedChecks: readonly string[];
    /** The day of the run, if the script read the clock, and otherwise null. Release 0.1.0 did not store it. */
    clockDay?: string | null;
  }>;

export function definitionDigestOf(
  { name, inputs, unified, inputScripts }: ProjectSchema,
  script: string,
): DefinitionDigest {
  return {
    name,
    inputs: inputs.map(({ id }) => id),
    lastAttribute: inputs.flatMap(({ attributes }) => attributes).reduce((last, { id }) => Math.max(last, id), 0),
    unified: unified.map((one) => ({
      name: one.name,
      rule: one.rule === 'join' ? `join ${one.separator}` : one.rule,
      mapped: [...one.mapped],
    })),
    inputScripts: inputScripts.flatMap((one, index) =>
      one.script.trim() === '' ? [] : [{ number: index + 1, digest: digestOf([one.inputs, one.script.trim()]) }],
    ),
    script: digestOf(script.trim()),
  };
}

/** Encodes which properties a script read. An omitted argument is a wildcard. */
function scopeOf(attribute?: string | null, key?: string | null): string {
  return JSON.stringify([attribute === undefined ? 0 : attribute, key === undefined ? 0 : key]);
}

export function propertiesWithin(scopes: readonly string[], properties: readonly Property[]): SeenProperties['found'] {
  const seen = new Set(scopes);
  return properties
    .filter(({ attribute, key }) =>
      [scopeOf(), scopeOf(attribute), scopeOf(undefined, key), scopeOf(attribute, key)].some((one) => seen.has(one)),
    )
    .map(({ attribute, key, value }) => ({ attribute, key, value }));
}

/** `before` is the datasets as they were before the run read any, so a write during the run makes it out of date. */
export function saveBasis(
  catalog: Catalog,
  project: number,
  context: Context,
  before: readonly Dataset[],
  passedChecks: Iterable<string>,
): void {
  if (context.project === null) throw new Error('A run has a project.');
  const scopes = new Map<string, Set<string>>();
  for (const { datasets, attribute, key } of context.propertyReads) {
    for (const name of datasets) scopes.set(name, (scopes.get(name) ?? new Set<string>()).add(scopeOf(attribute, key)));
  }
  const properties = scopes.size === 0 ? [] : context.properties;
  const writes = new Map(before.map(({ id, writeIndex }) => [id, writeIndex]));
  const read = [
    ...context.datasets.values(),
    ...before.filter(({ id, name }) => scopes.has(name) && !context.datasets.has(id)),
  ];
  const basis: RunBasis = {
    ...definitionDigestOf(context.project, context.source),
    passedChecks: [...passedChecks],
    clockDay: context.readsClock ? localDay(context.now) : null,
    datasets: read.map(({ id, name }) => {
      const own = [...(scopes.get(name) ?? [])];
      const found = propertiesWithin(
        own,
        properties.filter(({ dataset }) => dataset === name),
      );
      return {
        id,
        name,
        writeIndex: context.datasets.has(id) ? (writes.get(id) ?? 0) : null,
        properties: { scopes: own, found },
      };
    }),
  };
  catalog.run('UPDATE projects SET run_basis = ? WHERE id = ?', JSON.stringify(basis), project);
}

export function loadBasis(catalog: Catalog, project: number): RunBasis | null {
  const row = catalog.first<{ json: string | null }>('SELECT run_basis AS json FROM projects WHERE id = ?', project);
  return JSON.parse(row?.json ?? 'null') as RunBasis | null;
}
