import { z } from 'zod';
import type { View } from '../view.ts';

export const chartKind = z.enum(['bars', 'lines', 'scatter', 'histogram']);
export type ChartKind = z.infer<typeof chartKind>;

export const chartAggregate = z.enum(['sum', 'mean', 'min', 'max']);

/** Shortest first. Weeks start on Monday. */
export const chartPeriod = z.enum(['minute', 'hour', 'day', 'week', 'month', 'quarter', 'year']);
export type ChartPeriod = z.infer<typeof chartPeriod>;

export const chart = z.object({
  kind: chartKind,
  x: z.string(),
  /** Without it, bars and lines count rows. A scatter needs it. */
  y: z.string().optional(),
  /** Of `y` in bars and lines; by default the sum. */
  aggregate: chartAggregate.optional(),
  /** The column whose values get a colour each. */
  series: z.string().optional(),
  /** What dates are grouped by in bars and lines. A longer one is taken if this would give too many points. */
  period: chartPeriod.optional(),
});
export type Chart = z.infer<typeof chart>;

export type ChartPoint = Readonly<{
  /** A number, milliseconds since 1970 in UTC, or an index into `categories`. */
  x: number;
  /** Where a histogram's bar ends. */
  end?: number;
  y: number;
  /** `y` with every digit, where it is an exact total. */
  exact?: string;
  /** An index into `series`; one past its end for all other values together. */
  series: number;
  /** How many rows it stands for. */
  count: number;
}>;

export type ChartData = Readonly<{
  scale: 'category' | 'number' | 'time';
  /** In the order of their series, and then of `x`. */
  points: readonly ChartPoint[];
  categories: readonly (string | null)[];
  /** With those that were too many to draw. */
  categoryCount: number;
  series: readonly (string | null)[];
  period: ChartPeriod | null;
  /** Whether a point may stand for rows at slightly different places. */
  isBinned: boolean;
  /** Of the view. Those that no point counts have a null, or a category that is not drawn. */
  rowCount: number;
}>;

/** Bars are stacked by series, which only counts and sums can be. */
export function canHaveSeries({ kind, y, aggregate = 'sum' }: Chart): boolean {
  return kind !== 'histogram' && (kind !== 'bars' || y === undefined || aggregate === 'sum');
}

/** The columns that a chart reads. It keeps the others for when its kind changes back. */
export function chartColumns(spec: Chart): Pick<Chart, 'x' | 'y' | 'series'> {
  const { kind, x, y, series } = spec;
  return { x, y: kind === 'histogram' ? undefined : y, series: canHaveSeries(spec) ? series : undefined };
}

export function namesIn(spec: Chart): string[] {
  return [...new Set(Object.values(chartColumns(spec)).filter((name) => name !== undefined))];
}

/** The part of a view that a chart shows, and so what its privacy level is that of. A search reads every column. */
export function chartView(view: View, spec: Chart): View {
  return { ...view, sort: undefined, columns: view.search ? view.columns : namesIn(spec) };
}
