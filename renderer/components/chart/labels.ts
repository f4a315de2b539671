import { formatCount, plural } from '#renderer/ui/format.ts';
import { chartColumns, type Chart, type ChartData, type ChartPeriod, type ChartPoint } from '#shared/features/chart.ts';
import type { ResultColumn } from '#shared/view.ts';

export const aggregateLabels = { sum: 'Sum', mean: 'Mean', min: 'Lowest', max: 'Highest' } as const;

/** A chart with its points, and the words for them. */
export type Drawing = Readonly<{
  chart: Chart;
  data: ChartData;
  title: string;
  xLabel: string;
  yLabel: string;
  /** By index, with one for all other values if a point needs it. Empty without a series. */
  seriesNames: readonly string[];
  /** What is not drawn, or not exactly. */
  remarks: readonly string[];
  xText: (point: ChartPoint) => string;
  yText: (point: ChartPoint) => string;
}>;

export function valueLabel(value: string | null | undefined): string {
  return value === '' ? '(empty text)' : (value ?? '(null)');
}

function numberText(number: number): string {
  return number.toLocaleString('en', {
    maximumSignificantDigits: Math.abs(number) < 1000 ? 6 : 12,
    useGrouping: Math.abs(number) >= 1e4,
  });
}

function timeText(time: number, period: ChartPeriod | null): string {
  const text = new Date(time).toISOString().replace('T', ' ');
  if (period === 'quarter') return `${text.slice(0, 4)} Q${Math.ceil(Number(text.slice(5, 7)) / 3)}`;
  if (period === null) return text.slice(0, 19).replace(' 00:00:00', '');
  return text.slice(0, { minute: 16, hour: 16, day: 10, week: 10, month: 7, year: 4 }[period]);
}

export function describeChart(chart: Chart, data: ChartData, columns: readonly ResultColumn[]): Drawing {
  const { kind, aggregate = 'sum' } = chart;
  const { x, y, series } = chartColumns(chart);
  const { scale, points, categories, period } = data;
  const withUnit = (label: string, name: string | undefined): string => {
    const unit = columns.find((column) => column.name === name)?.unit;
    return unit ? `${label} (${unit})` : label;
  };
  const measure = y === undefined ? 'Rows' : kind === 'scatter' ? y : `${aggregateLabels[aggregate]} of ${y}`;
  const across = period ? `${period} of ${x}` : x;
  const position = (value: number): string => (scale === 'time' ? timeText(value, period) : numberText(value));
  const hasOthers = points.some((point) => point.series === data.series.length);
  return {
    chart,
    data,
    title: `${measure} ${kind === 'scatter' ? 'against' : 'by'} ${across}${series ? `, for each ${series}` : ''}`,
    xLabel: withUnit(x, x),
    yLabel: withUnit(measure, y),
    seriesNames: series ? [...data.series.map(valueLabel), ...(hasOthers ? ['All others'] : [])] : [],
    remarks: remarksOn(chart, data),
    xText: (point) =>
      scale === 'category'
        ? valueLabel(categories[point.x])
        : position(point.x) + (point.end === undefined ? '' : ` to ${position(point.end)}`),
    yText: ({ exact, y: height }) =>
      exact?.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en')) ?? numberText(height),
  };
}

function remarksOn({ kind, x }: Chart, { points, categories, categoryCount, isBinned, rowCount }: ChartData): string[] {
  const drawn = points.reduce((sum, { count }) => sum + count, 0);
  const isCut = categories.length < categoryCount;
  return [
    isCut && `The ${categories.length} largest of ${plural(categoryCount, 'value')}.`,
    drawn === rowCount
      ? `From all ${plural(rowCount, 'row')}.`
      : `From ${formatCount(drawn)} of ${plural(rowCount, 'row')}${isCut ? '' : '; the rest have no value to draw'}.`,
    isBinned &&
      (kind === 'scatter' ? 'Rows that lie close together are one larger dot.' : `Close values of ${x} are one point.`),
  ].filter((remark) => remark !== false);
}
