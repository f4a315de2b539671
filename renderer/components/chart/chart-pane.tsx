import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { ChartColumnBig, Table2, Trash2 } from 'lucide-react';
import { useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { call, WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, FailureState, Loading } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import type { Chart } from '#shared/features/chart.ts';
import type { ResultColumn, View } from '#shared/view.ts';
import { ChartControls } from './chart-controls.tsx';
import styles from './chart.module.css';
import { ExportChart, type Shown } from './export-chart.tsx';
import { describeChart, type Drawing } from './labels.ts';

type ChartPaneProps = Readonly<{
  /** Null while the rows are changing. The last chart stays until then. */
  view: View | null;
  chart: Chart;
  columns: readonly ResultColumn[];
  /** The name that an export is offered. */
  name: string;
  onChange: (chart: Chart | undefined) => void;
}>;

/** Plot loads while the engine works. */
async function prepare(
  view: View,
  chart: Chart,
  columns: readonly ResultColumn[],
  signal: AbortSignal,
): Promise<Shown> {
  const [data, { drawChart }] = await Promise.all([
    call('rows.chart', { view, chart }, { signal }),
    import('./draw-chart.ts'),
  ]);
  return { view, drawing: describeChart(chart, data, columns), drawChart };
}

export function ChartPane({ view, chart, columns, name, onChange }: ChartPaneProps): ReactNode {
  const [isTable, setTable] = useState(false);
  // The answer holds its own question, since it stays on screen while the next one is worked out.
  const {
    data: shown,
    error,
    isPlaceholderData,
  } = useQuery({
    queryKey: [WORKSPACE_KEY, 'chart', view, chart, columns.map(({ unit }) => unit)],
    queryFn: view ? ({ signal }) => prepare(view, chart, columns, signal) : skipToken,
    placeholderData: keepPreviousData,
  });
  const isDrawn = !error && shown !== undefined && shown.drawing.data.points.length > 0;
  return (
    <div className={styles.pane} role="group" aria-label="Chart">
      <div className={styles.controls}>
        <ChartControls chart={chart} columns={columns} onChange={onChange} />
        <span className={styles.tools}>
          <IconButton
            icon={Table2}
            label="Show the numbers"
            aria-pressed={isTable}
            onClick={() => setTable(!isTable)}
          />
          <ExportChart shown={isDrawn && !isPlaceholderData ? shown : null} name={name} />
          <IconButton icon={Trash2} label="Remove the chart" onClick={() => onChange(undefined)} />
        </span>
      </div>
      {error ? (
        <FailureState failure={failureOf(error)} />
      ) : !shown ? (
        <Loading />
      ) : !isDrawn ? (
        <EmptyState icon={ChartColumnBig} title="Nothing to draw" text="No row has a value in these columns." />
      ) : (
        <div
          className={styles.canvas}
          role="group"
          aria-label={shown.drawing.title}
          aria-busy={isPlaceholderData}
          tabIndex={0}
        >
          {isTable ? <Numbers drawing={shown.drawing} /> : <Picture {...shown} />}
        </div>
      )}
    </div>
  );
}

function Picture({ drawing, drawChart }: Shown): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return undefined;
    // An observer also reports the first size.
    const observer = new ResizeObserver(() =>
      element.replaceChildren(drawChart(drawing, { width: element.clientWidth, height: element.clientHeight }, true)),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [drawing, drawChart]);
  return <div ref={frame} className={styles.picture} />;
}

function Numbers({ drawing }: { drawing: Drawing }): ReactNode {
  const { chart, data, xLabel, yLabel, seriesNames, xText, yText } = drawing;
  const [hasSeries, hasCounts] = [seriesNames.length > 0, chart.y !== undefined && chart.kind !== 'histogram'];
  return (
    <table className={styles.numbers}>
      <caption>{drawing.remarks.join(' ')}</caption>
      <thead>
        <tr>
          <th scope="col">{xLabel}</th>
          {hasSeries && <th scope="col">{chart.series}</th>}
          <th scope="col" data-numeric>
            {yLabel}
          </th>
          {hasCounts && (
            <th scope="col" data-numeric>
              Rows
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {data.points
          .toSorted((a, b) => a.x - b.x)
          .map((point, index) => (
            <tr key={index}>
              <td>{xText(point)}</td>
              {hasSeries && <td>{seriesNames[point.series]}</td>}
              <td data-numeric>{yText(point)}</td>
              {hasCounts && <td data-numeric>{formatCount(point.count)}</td>}
            </tr>
          ))}
      </tbody>
    </table>
  );
}
