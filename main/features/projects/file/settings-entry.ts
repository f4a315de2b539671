import { z } from 'zod';
import { goldenRule } from '#shared/features/golden-rules.ts';
import { blockingRule, matchSettings } from '#shared/features/matching.ts';
import { projectSettings, type ProjectSettings } from '#shared/features/project-kinds.ts';
import { fields, listOf, orNone, plain, unlessEmpty } from './yaml-shapes.ts';

const { comparisons, threshold } = projectSettings.shape;
const isFraction = (text: string): boolean => threshold.safeParse(Number(text)).success;

/** The `settings:` of a definition. */
export const settingsEntry: z.ZodType<ProjectSettings> = orNone(
  fields({
    ignore: listOf(z.string()),
    across_sources: z.enum(['true', 'false']).default('false'),
    comparisons: listOf(plain(comparisons.element)),
    blocking: listOf(z.array(plain(blockingRule.element))).pipe(
      z.union([z.tuple([]), matchSettings.shape.blocking.unwrap()], 'There are too many rules, or too many terms.'),
    ),
    threshold: z.string().refine(isFraction, '"threshold" must be a number between 0 and 1.').optional(),
    golden_records: listOf(plain(goldenRule)),
    label_attribute: z.string().optional(),
  }),
  () => new Map(),
).transform((entry) => ({
  ignore: entry.ignore,
  acrossSources: entry.across_sources === 'true',
  comparisons: entry.comparisons,
  blocking: unlessEmpty(entry.blocking) ?? null,
  threshold: entry.threshold === undefined ? null : Number(entry.threshold),
  golden: entry.golden_records,
  labelAttribute: entry.label_attribute ?? null,
}));

/** Without the defaults. */
export function writeSettings(settings: ProjectSettings): object | undefined {
  const entry = {
    ignore: unlessEmpty(settings.ignore),
    across_sources: settings.acrossSources || undefined,
    comparisons: unlessEmpty(settings.comparisons),
    blocking: settings.blocking ?? undefined,
    threshold: settings.threshold ?? undefined,
    golden_records: unlessEmpty(settings.golden),
    label_attribute: settings.labelAttribute ?? undefined,
  };
  return Object.values(entry).some((value) => value !== undefined) ? entry : undefined;
}
