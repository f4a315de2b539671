import { ChartBar, ChartColumn, ChartLine, ChartScatter, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { choicesOf, Select, type Choice } from '#renderer/ui/fields.tsx';
import { canHaveSeries, chartAggregate, chartKind, chartPeriod } from '#shared/features/chart.ts';
import type { Chart, ChartKind } from '#shared/features/chart.ts';
import type { ResultColumn } from '#shared/view.ts';
import { isMoment } from '#shared/widen.ts';
import styles from './chart.module.css';
import { aggregateLabels } from './labels.ts';
import { asKind, fitsAcross, measuresOf } from './suggest-chart.ts';

const kinds: Readonly<Record<ChartKind, Readonly<{ label: string; icon: LucideIcon }>>> = {
  bars: { label: 'Bars', icon: ChartBar },
  lines: { label: 'Lines', icon: ChartLine },
  scatter: { label: 'Scatter', icon: ChartScatter },
  histogram: { label: 'Histogram', icon: ChartColumn },
};

type ChartControlsProps = Readonly<{
  chart: Chart;
  columns: readonly ResultColumn[];
  onChange: (chart: Chart) => void;
}>;

export function ChartControls({ chart, columns, onChange }: ChartControlsProps): ReactNode {
  const { kind } = chart;
  const isGrouped = kind === 'bars' || kind === 'lines';
  const across = columns.find(({ name }) => name === chart.x);
  const namesOf = (some: readonly ResultColumn[]): Choice<string>[] => choicesOf(some.map(({ name }) => name));
  const periods = chartPeriod.options.slice(across?.type.kind === 'date' ? chartPeriod.options.indexOf('day') : 0);

  function choice<Key extends keyof Chart>(label: string, key: Key, choices: readonly Choice<Chart[Key]>[]): ReactNode {
    const value = key === 'aggregate' ? (chart[key] ?? choices[0]?.value) : chart[key];
    return (
      <label>
        <span>{label}</span>
        <Select
          aria-label={label}
          value={value}
          choices={choices}
          placeholder={value ?? 'Choose'}
          onChange={(chosen) => onChange({ ...chart, [key]: chosen })}
        />
      </label>
    );
  }

  return (
    <>
      <span className={styles.kinds} role="group" aria-label="Kind of chart">
        {chartKind.options.map((one) => (
          <IconButton
            key={one}
            {...kinds[one]}
            aria-pressed={one === kind}
            onClick={() => onChange(asKind(chart, one, columns))}
          />
        ))}
      </span>
      {isGrouped &&
        choice('Show', 'y', [{ value: undefined, label: 'Number of rows' }, ...namesOf(measuresOf(columns))])}
      {isGrouped &&
        chart.y !== undefined &&
        choice(
          'As',
          'aggregate',
          chartAggregate.options.map((value) => ({ value, label: aggregateLabels[value] })),
        )}
      {kind === 'scatter' && choice('Show', 'y', namesOf(measuresOf(columns)))}
      {choice(
        isGrouped ? 'By' : kind === 'scatter' ? 'Against' : 'Of',
        'x',
        namesOf(columns.filter((column) => fitsAcross(kind, column))),
      )}
      {isGrouped &&
        across &&
        isMoment(across.type) &&
        choice('Per', 'period', [{ value: undefined, label: 'Auto' }, ...choicesOf(periods)])}
      {canHaveSeries(chart) && choice('Colour', 'series', [{ value: undefined, label: 'None' }, ...namesOf(columns)])}
    </>
  );
}
