import { createContext } from 'react';
import type { Chart } from '#shared/features/chart.ts';

type KeptChart = Readonly<{
  chart: Chart | undefined;
  setChart: (chart: Chart | undefined) => void;
  /** The one that the query was last saved with. */
  saved?: Chart;
}>;

/** A screen that saves queries keeps the chart of their result, to save it with them. */
export const QueryChart = createContext<KeptChart | null>(null);
