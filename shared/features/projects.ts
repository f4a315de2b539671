import { z } from 'zod';
import type { State } from './refresh.ts';
import type { Finding } from '../view.ts';

/** What several attributes of one input become: the first that is not empty, joined text, or an array. */
export const mappingRule = z.enum(['first', 'join', 'array']);
export type MappingRule = z.infer<typeof mappingRule>;

export const MAX_SEPARATOR_LENGTH = 100;
export const MAX_DEFINITION_LENGTH = 4_000_000;
export const DEFAULT_SEPARATOR = ' ';

export const unifiedDefinition = z.object({
  name: z.string(),
  rule: mappingRule,
  separator: z.string().max(MAX_SEPARATOR_LENGTH),
  /** It stays while nothing is mapped to it, as one made by hand does. */
  keep: z.boolean(),
});
export type UnifiedDefinition = z.infer<typeof unifiedDefinition>;

export const mappingChoice = z.object({ dataset: z.string(), attribute: z.string(), unified: z.string().nullable() });
export type MappingChoice = z.infer<typeof mappingChoice>;

/** A project's unified attributes and mappings, as `project.setSchema` takes them. */
export function schemaOf(
  project: Readonly<{ unifiedAttributes: readonly UnifiedDefinition[]; mappings: readonly MappingChoice[] }>,
): { attributes: UnifiedDefinition[]; mappings: MappingChoice[] } {
  return {
    attributes: project.unifiedAttributes.map(({ name, rule, separator, keep }) => ({ name, rule, separator, keep })),
    mappings: project.mappings.map(({ dataset, attribute, unified }) => ({ dataset, attribute, unified })),
  };
}

/** Whatever is mapped to the unified attribute `from` goes to `to`. */
export const merge = z.object({ from: z.string(), to: z.string() });
export type Merge = z.infer<typeof merge>;

export type Suggestion = Merge &
  Readonly<{
    /** The inputs that fill `from`. */
    inputs: readonly string[];
    evidence: readonly string[];
  }>;

export type InputScriptInfo = Readonly<{
  id: number;
  script: string;
  /** Null for every input, later ones included. Empty once its inputs have all left the project. */
  inputs: readonly string[] | null;
}>;

export type StaleReason = Readonly<{
  kind: 'data' | 'inputs' | 'name' | 'property' | 'mapping' | 'script' | 'upstream' | 'stage' | 'blocked' | 'failed';
  message: string;
}>;

export function statusOf(
  project: Readonly<{ output: object | null; outOfDate: readonly StaleReason[] }>,
): State | 'Not run yet' {
  if (project.outOfDate.some(({ kind }) => kind === 'blocked')) return 'Blocked';
  if (project.outOfDate.some(({ kind }) => kind === 'failed')) return 'Failing';
  if (project.output === null) return 'Not run yet';
  return project.outOfDate.length > 0 ? 'Out of date' : 'Up to date';
}

export type ProjectRun = Readonly<{
  project: string;
  /** The unified dataset. */
  dataset: string;
  rowCount: number;
  /** What the project's kind wrote after it. */
  outputs: readonly Readonly<{ dataset: string; rowCount: number }>[];
  findings: Finding[];
}>;

export type PropertyChange = Readonly<{
  dataset: string;
  attribute: string | null;
  key: string;
  before: string | null;
  value: string;
}>;

export type AppliedDefinition = Readonly<{
  project: string;
  outcome: 'created' | 'changed' | 'unchanged';
  /** The definition that it replaced. */
  previous: string | null;
  properties: readonly PropertyChange[];
  /** Where the workspace has more than the file says. */
  notes: readonly string[];
}>;

/** `"key" of "attribute" in "dataset"`, for messages. */
export function propertyLabel({ dataset, attribute, key }: Omit<PropertyChange, 'before' | 'value'>): string {
  return `"${key}" of ${attribute === null ? '' : `"${attribute}" in `}"${dataset}"`;
}

export function describePropertyChange(change: PropertyChange): string {
  const before = change.before === null ? '' : `, in place of "${change.before}"`;
  return `The property ${propertyLabel(change)} is set to "${change.value}"${before}.`;
}
