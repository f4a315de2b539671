import type { ComponentProps, ReactNode } from 'react';
import { QueryChart } from '#renderer/components/chart/query-chart.ts';
import { Page } from '#renderer/ui/layout.tsx';
import { useUnsaved } from '#renderer/ui/use-unsaved.ts';
import { chart as chartSchema, type Chart } from '#shared/features/chart.ts';

type QueryPageProps = ComponentProps<typeof Page> &
  Readonly<{
    /** Tells this query's unsaved chart from the others'. */
    id: string;
    savedChart?: Chart;
  }>;

/** Stands for no chart, where undefined would mean no unsaved change. */
const NONE = 'null';

const textOf = (chart: Chart | undefined): string => (chart ? JSON.stringify(chartSchema.parse(chart)) : NONE);

/** A page that keeps the chart of its query's result until the query is saved with it. */
export function QueryPage({ id, savedChart, ...page }: QueryPageProps): ReactNode {
  const stored = textOf(savedChart);
  const [unsaved, setUnsaved] = useUnsaved(`chart ${id} ${stored}`);
  const chart = unsaved === undefined ? savedChart : chartSchema.safeParse(JSON.parse(unsaved)).data;
  const setChart = (next: Chart | undefined): void => setUnsaved(textOf(next) === stored ? undefined : textOf(next));
  return (
    <QueryChart value={{ chart, setChart, saved: savedChart }}>
      <Page {...page} />
    </QueryChart>
  );
}
