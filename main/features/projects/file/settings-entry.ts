import { goldenRuleName, MAX_PREFERRED_VALUES, type GoldenRule } from '#shared/features/golden-rules.ts';
import {
  blockingPart,
  comparisonKind,
  MAX_BLOCKING_RULES,
  MAX_BLOCKING_TERMS,
  type BlockingRule,
} from '#shared/features/matching.ts';
import { defaultSettings, type ProjectSettings } from '#shared/features/project-kinds.ts';
import type { YamlValue } from '#main/features/yaml-value.ts';

export function unlessEmpty<Items extends Iterable<unknown>>(items: Items): Items | undefined {
  return Array.from(items).length > 0 ? items : undefined;
}

/** The `settings:` of a definition. */
export function readSettings(settings: YamlValue | undefined): ProjectSettings {
  if (settings === undefined) return defaultSettings;
  const own = settings.fields(
    'ignore',
    'across_sources',
    'comparisons',
    'blocking',
    'threshold',
    'golden_records',
    'label_attribute',
  );
  const threshold = Number(own.threshold?.text());
  if (own.threshold && !(threshold > 0 && threshold < 1))
    throw own.threshold.error('"threshold" must be a number between 0 and 1.');
  return {
    ignore: own.ignore?.texts() ?? [],
    acrossSources: own.across_sources?.flag() ?? false,
    comparisons: (own.comparisons?.items() ?? []).map((item) => {
      const { attribute = item.missing('attribute'), kind = item.missing('kind') } = item.fields('attribute', 'kind');
      return { attribute: attribute.text(), kind: kind.choice(...comparisonKind.options) };
    }),
    blocking: unlessEmpty(own.blocking?.items(MAX_BLOCKING_RULES).map(readBlockingRule) ?? []) ?? null,
    threshold: own.threshold ? threshold : null,
    golden: own.golden_records?.items().map(readGoldenRule) ?? [],
    labelAttribute: own.label_attribute?.text() ?? null,
  };
}

function readBlockingRule(rule: YamlValue): BlockingRule {
  if (rule.items().length === 0) throw rule.error('A blocking rule needs at least one term.');
  return rule.items(MAX_BLOCKING_TERMS).map((term) => {
    const { attribute = term.missing('attribute'), part = term.missing('part') } = term.fields('attribute', 'part');
    return { attribute: attribute.text(), part: part.choice(...blockingPart.options) };
  });
}

function readGoldenRule(item: YamlValue): GoldenRule {
  const own = item.fields('attribute', 'rule', 'by', 'property', 'values');
  const attribute = own.attribute?.text() ?? item.missing('attribute');
  const rule = own.rule?.choice(...goldenRuleName.options) ?? item.missing('rule');
  if (rule === 'newest') return { attribute, rule, ...(own.by && { by: own.by.text() }) };
  if (rule !== 'preferred-source') return { attribute, rule };
  const property = own.property?.text() || item.missing('property');
  return { attribute, rule, property, ...(own.values && { values: own.values.texts(MAX_PREFERRED_VALUES) }) };
}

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
