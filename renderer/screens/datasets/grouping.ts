import type { Choice } from '#renderer/ui/fields.tsx';
import { compareNames } from '#renderer/ui/format.ts';
import { isPrivacyKey, PRIVACY_KEY, strictness } from '#shared/features/privacy.ts';
import { groupBy } from '#shared/group-by.ts';
import type { DatasetSummary } from '#shared/model.ts';
import type { DatasetRow } from './dataset-table.ts';

/** The key of a property to group datasets by. `privacy` goes by the strictest level. */
export type Grouping = string | null;

export function groupingChoices(datasets: readonly DatasetSummary[]): Choice<Grouping>[] {
  const keys = new Set([PRIVACY_KEY, ...datasets.flatMap(({ properties }) => properties.map(({ key }) => key))]);
  keys.delete('description');
  return [
    { value: null, label: 'No groups' },
    ...[...keys].sort(compareNames).map((key) => ({ value: key, label: `Group by ${key}` })),
  ];
}

function valueOf({ privacy, properties }: DatasetSummary, key: string): string | undefined {
  return isPrivacyKey(key) ? privacy : properties.find((property) => property.key === key)?.value;
}

export function headingOf({ original }: DatasetRow, key: string): string {
  return valueOf(original, key) ?? `No ${key}`;
}

/** Each group keeps its rows' order. Those without the property come last. */
export function inGroups(rows: readonly DatasetRow[], key: string): DatasetRow[] {
  const groups = groupBy(rows, ({ original }) => valueOf(original, key));
  const values = isPrivacyKey(key)
    ? strictness.toReversed()
    : [...groups.keys()].filter((value) => value !== undefined).sort(compareNames);
  return [...values, undefined].flatMap((value) => groups.get(value) ?? []);
}
