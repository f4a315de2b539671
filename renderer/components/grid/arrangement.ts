import { sameType } from '#shared/data-type.ts';
import type { Chart } from '#shared/features/chart.ts';
import { groupBy } from '#shared/group-by.ts';
import type { ResultColumn, RowFilter, View } from '#shared/view.ts';

/** What a user has done to a grid that names its columns. */
export type Arrangement = Readonly<{
  filters: readonly RowFilter[];
  sort: NonNullable<View['sort']>;
  hidden: readonly string[];
  chart?: Chart;
}>;

export type KeptArrangement = readonly [Arrangement, (change: (now: Arrangement) => Arrangement) => void];

export const UNARRANGED: Arrangement = { filters: [], sort: [], hidden: [] };

type Rename = (column: string) => string | undefined;

/** The same with other names for its columns. Whatever is about a column that gets no name is left out. */
export function withNames({ filters, sort, hidden, chart }: Arrangement, rename: Rename): Arrangement {
  const renamed = <Item extends { column: string }>(items: readonly Item[]): Item[] =>
    items.flatMap((item) => {
      const column = rename(item.column);
      return column === undefined ? [] : [{ ...item, column }];
    });
  const [x, y, series] = [chart?.x, chart?.y, chart?.series].map((name) => name && rename(name));
  return {
    filters: renamed(filters),
    sort: renamed(sort),
    hidden: hidden.flatMap((name) => rename(name) ?? []),
    ...(chart && x !== undefined && { chart: { ...chart, x, y, series } }),
  };
}

/**
 * New names by old, between two results of a script. A column was renamed if its name has gone and a new one has its
 * type and sources, in its place or as the only such.
 */
export function renamesBetween(before: readonly ResultColumn[], after: readonly ResultColumn[]): Map<string, string> {
  const onlyIn = (one: readonly ResultColumn[], other: readonly ResultColumn[]): ResultColumn[] => {
    const names = new Set(other.map(({ name }) => name));
    return one.filter(({ name }) => !names.has(name));
  };
  const bySources = groupBy(onlyIn(after, before), ({ sources }) => JSON.stringify(sources));
  return new Map(
    onlyIn(before, after).flatMap((old) => {
      const alike = bySources.get(JSON.stringify(old.sources))?.filter(({ type }) => sameType(type, old.type)) ?? [];
      const now = alike.length === 1 ? alike[0] : alike.find((one) => one === after[before.indexOf(old)]);
      return now ? [[old.name, now.name]] : [];
    }),
  );
}
