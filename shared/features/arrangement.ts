import { z } from 'zod';
import { sameType } from '../data-type.ts';
import { groupBy } from '../group-by.ts';
import { view, type ResultColumn } from '../view.ts';
import { chart as chartSchema } from './chart.ts';

/** What a user has done to a grid that names its columns. */
export const arrangement = z.object({
  filters: view.shape.filters.unwrap().readonly(),
  sort: view.shape.sort.unwrap(),
  hidden: z.array(z.string()).readonly(),
  chart: chartSchema.optional(),
});
export type Arrangement = Readonly<z.infer<typeof arrangement>>;

/** A grid whose arrangement is remembered: that of a dataset, or the preview of a project's script. By their IDs. */
export const gridAddress = z.union([
  z.strictObject({ dataset: z.int() }),
  z.strictObject({ project: z.int(), inputScript: z.int().optional() }),
]);
export type GridAddress = z.infer<typeof gridAddress>;

/** A dataset's arrangement is stored with these names, which survive a rename. */
export function storedName(column: Readonly<{ id: number }> | string): string {
  return typeof column === 'string' ? `:${column}` : `#${column.id}`;
}

/** The name of a column of row metadata, or undefined for an attribute. */
export function metadataName(stored: string): string | undefined {
  return stored.startsWith(':') ? stored.slice(1) : undefined;
}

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
