import { createContext } from 'react';
import type { Chart } from '#shared/features/chart.ts';

type KeptChart = Readonly<{
  chart: Chart | undefined;
  setChart: (chart: Chart | undefined) => void;
  /** The one that the query was last saved with. */
  saved?: Chart;
}>;

/** A screen that keeps the chart of its script's result: with a saved query, or for a project. */
export const QueryChart = createContext<KeptChart | null>(null);
