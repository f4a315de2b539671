import type { ColumnMapping } from '#shared/features/dataflows.ts';
import { looseName } from '#shared/names.ts';

/** What the user has decided. Any other column goes to the attribute of its name, or becomes a new attribute. */
export type Mapping = Readonly<{ mapping: ColumnMapping[]; ignore: string[] }>;

export function columnOf(entry: ColumnMapping | undefined): string | undefined {
  return entry && 'column' in entry ? entry.column : undefined;
}

/** Fills an attribute as `next` says, or from nothing. `released` is a column that then has nothing to fill. */
export function withFeed(
  { mapping, ignore }: Mapping,
  attribute: string,
  next: ColumnMapping | undefined,
  released?: string,
): Mapping {
  const index = mapping.findIndex((entry) => entry.attribute === attribute);
  return {
    mapping: mapping.toSpliced(index < 0 ? mapping.length : index, 1, ...(next ? [next] : [])),
    // It would otherwise come back by its name.
    ignore: [...new Set(released === undefined ? ignore : [...ignore, released])].filter(
      (column) => column !== columnOf(next),
    ),
  };
}

/** The column that only this attribute takes, or would take by its name were it not for a formula. */
export function ownColumn(
  attribute: string,
  inEffect: readonly ColumnMapping[],
  columns: readonly string[],
): string | undefined {
  const column =
    columnOf(inEffect.find((entry) => entry.attribute === attribute)) ??
    columns.find((name) => looseName(name) === looseName(attribute));
  return inEffect.some((entry) => entry.attribute !== attribute && columnOf(entry) === column) ? undefined : column;
}

export function withIgnored({ mapping, ignore }: Mapping, column: string, ignored: boolean): Mapping {
  const others = ignore.filter((name) => name !== column);
  if (!ignored) return { mapping, ignore: others };
  return { mapping: mapping.filter((entry) => columnOf(entry) !== column), ignore: [...others, column] };
}
