import { z } from 'zod';

export const MAX_LISTED_VALUES = 10_000;
export const MAX_CLUSTERS = 1_000;
export const MAX_CLUSTER_VALUES = 100;

export const valueOrder = z.object({ by: z.enum(['count', 'value']), descending: z.boolean() });
export type ValueOrder = z.infer<typeof valueOrder>;

export const clusterMethod = z.enum(['fingerprint', 'ngram', 'edit-distance']);
export type ClusterMethod = z.infer<typeof clusterMethod>;

/** The most different values that a column may have. */
export const clusterLimits: Readonly<Record<ClusterMethod, number>> = {
  fingerprint: 1_000_000,
  ngram: 1_000_000,
  'edit-distance': 200_000,
};

/** `value` is spelt as the grid shows it. */
export type ValueCount<Value = string | null> = Readonly<{ value: Value; count: number }>;

export type ValueList = Readonly<{
  /** How many different values match the search, null among them. */
  valueCount: number;
  values: readonly ValueCount[];
}>;

/** Values that may be spellings of one thing, the most frequent first. */
export type Cluster = Readonly<{ rowCount: number; valueCount: number; values: readonly ValueCount<string>[] }>;

/** The clusters that cover the most rows come first. */
export type ClusterList = Readonly<{ clusterCount: number; clusters: readonly Cluster[] }>;

/** New values by old. */
export type Recodings = ReadonlyMap<string | null, string | null>;

/** Each cluster's values become its most frequent one. */
export function mergeClusters(clusters: readonly Cluster[]): Recodings {
  return new Map(
    clusters.flatMap(({ values: [first, ...others] }) => others.map(({ value }) => [value, first?.value ?? value])),
  );
}
