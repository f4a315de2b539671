import * as Plot from '@observablehq/plot';
import { textWidth } from '#renderer/ui/text-width.ts';
import type { ChartPeriod, ChartPoint } from '#shared/features/chart.ts';
import { valueLabel, type Drawing } from './labels.ts';

/** They can be told apart on both a light and a dark background. */
const COLOURS = ['#5470e0', '#e8912d', '#2fa98c', '#dd5a63', '#9b6bdb', '#48aede', '#d674b5', '#8faa3c'];
const OTHERS = '#969aa5';
const FONT_SIZE = 11.5;
const LINE_HEIGHT = 18;
const MAX_BAR_HEIGHT = 34;
const MIN_BAR_HEIGHT = 15;
const MAX_LABEL_LENGTH = 28;
/** A line with no more points than this shows each. */
const MAX_MARKED_POINTS = 60;
const SVG = 'http://www.w3.org/2000/svg';

type Size = Readonly<{ width: number; height: number }>;

/** One SVG element with its title, legend and remarks, so that an exported picture says as much as the screen. */
export function drawChart(drawing: Drawing, { width, height }: Size, hasTips: boolean): SVGSVGElement {
  const { data, title, seriesNames, remarks } = drawing;
  const colourOf = (series: number): string =>
    seriesNames.length > 0 && series === data.series.length ? OTHERS : (COLOURS[series] ?? OTHERS);
  const legend = layOutLegend(seriesNames, width);
  const top = 26 + (legend.at(-1)?.line ?? -1) * LINE_HEIGHT + LINE_HEIGHT;
  const size = { width, height: Math.max(110, height - top - LINE_HEIGHT) };
  const plot = Plot.plot({
    ...size,
    marginTop: 24,
    marginRight: 20,
    marginBottom: 42,
    marginLeft: 60,
    style: { fontSize: `${FONT_SIZE}px`, fontFamily: 'inherit' },
    color: { type: 'identity' },
    ...optionsOf(drawing, size, ({ series }) => colourOf(series), hasTips),
  });
  // A role of its own is what lets an element have a label, and these groups have none.
  for (const group of plot.querySelectorAll('[aria-label]')) group.removeAttribute('aria-label');

  // The rest goes above and below in Plot's own element, because a nested one would not get the pointer for its tips.
  const svg = plot as SVGSVGElement;
  const bottom = Number(svg.getAttribute('height')) + LINE_HEIGHT;
  setAttributes(svg, {
    height: top + bottom,
    viewBox: `0 ${-top} ${width} ${top + bottom}`,
    role: 'img',
    'aria-label': title,
  });
  const words = element('g', { transform: `translate(0 ${-top})`, 'text-anchor': 'start' });
  words.append(
    element('text', { y: 14, 'font-size': 14, 'font-weight': 600 }, title),
    ...legend.flatMap(({ label, left, line }, series) => [
      element('rect', { x: left, y: 26 + line * LINE_HEIGHT, width: 10, height: 10, rx: 2, fill: colourOf(series) }),
      element('text', { x: left + 15, y: 35 + line * LINE_HEIGHT }, label),
    ]),
    element('text', { y: top + bottom - 4, opacity: 0.72 }, remarks.join(' ')),
  );
  svg.prepend(words);
  return svg;
}

function setAttributes(target: Element, attributes: Readonly<Record<string, string | number>>): void {
  for (const [key, value] of Object.entries(attributes)) target.setAttribute(key, String(value));
}

function element(name: string, attributes: Readonly<Record<string, string | number>>, text = ''): SVGElement {
  const made = document.createElementNS(SVG, name);
  setAttributes(made, attributes);
  made.textContent = text;
  return made;
}

function widthOf(texts: readonly string[]): number {
  return Math.max(0, ...texts.map((text) => textWidth(text, `${FONT_SIZE}px`)));
}

function shortened(label: string): string {
  const letters = Array.from(label.replace(/\s+/g, ' '));
  return (
    letters.length > MAX_LABEL_LENGTH ? [...letters.slice(0, MAX_LABEL_LENGTH - 9), '…', ...letters.slice(-8)] : letters
  ).join('');
}

function layOutLegend(names: readonly string[], width: number): { label: string; left: number; line: number }[] {
  let [left, line] = [0, 0];
  return names.map(shortened).map((label) => {
    const room = widthOf([label]) + 32;
    if (left > 0 && left + room > width) [left, line] = [0, line + 1];
    left += room;
    return { label, left: left - room, line };
  });
}

/** All the ticks of an axis are short if its values are large. */
function tickFormat(values: readonly number[]): (value: number) => string {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // Ticks that lie close together for their size, as IDs do, need every digit.
  const size = Math.max(-low, high);
  const isShort = size >= 1e4 && (high === low || high - low > size / 1e3);
  const isWhole = values.every(Number.isInteger);
  const format = new Intl.NumberFormat('en', {
    notation: isShort ? 'compact' : 'standard',
    useGrouping: false,
    maximumSignificantDigits: 12,
  });
  return (value) => (isWhole && !Number.isInteger(value) ? '' : format.format(value));
}

function periodEnd(start: number, period: ChartPeriod): number {
  const date = new Date(start);
  if (period === 'month' || period === 'quarter' || period === 'year')
    return date.setUTCMonth(date.getUTCMonth() + { month: 1, quarter: 3, year: 12 }[period]);
  return start + { minute: 1, hour: 60, day: 1_440, week: 10_080 }[period] * 60_000;
}

function optionsOf(
  drawing: Drawing,
  size: Size,
  colour: (point: ChartPoint) => string,
  hasTips: boolean,
): Plot.PlotOptions {
  const { chart, data, xLabel, yLabel, seriesNames, xText, yText } = drawing;
  const { points, scale, categories, period } = data;
  const title = (point: ChartPoint): string =>
    [
      `${xLabel}: ${xText(point)}`,
      `${yLabel}: ${yText(point)}`,
      ...(seriesNames.length > 0 ? [`${chart.series}: ${seriesNames[point.series]}`] : []),
      ...(chart.kind === 'scatter' && point.count > 1 ? [`Rows: ${point.count.toLocaleString('en')}`] : []),
    ].join('\n');
  const tips = hasTips ? { title, tip: { lineHeight: 1.35, strokeOpacity: 0.3 } } : {};
  const labels = categories.map((category) => shortened(valueLabel(category)));
  const categoryAxis = { domain: [...labels.keys()], tickFormat: (index: number) => labels[index], tickSize: 0 };
  const longestLabel = widthOf(labels);
  const heights = points.map(({ y }) => y);
  const startsAtZero =
    chart.kind === 'lines' ? chart.y === undefined || (chart.aggregate ?? 'sum') === 'sum' : chart.kind !== 'scatter';
  const valueAxis: Plot.ScaleOptions = {
    label: yLabel,
    labelArrow: 'none',
    nice: true,
    grid: true,
    tickSize: 0,
    tickSpacing: 48,
    tickFormat: tickFormat(startsAtZero ? [0, ...heights] : heights),
  };
  const across: Plot.ScaleOptions = {
    label: xLabel,
    labelArrow: 'none',
    labelAnchor: 'center',
    ...(scale === 'time' ? { type: 'utc' } : { type: 'linear', tickFormat: tickFormat(points.map(({ x }) => x)) }),
  };
  const baseline = { strokeOpacity: 0.35 };

  if (chart.kind === 'scatter') {
    const most = Math.max(...points.map(({ count }) => count));
    const r = ({ count }: ChartPoint): number => (most === 1 ? 3 : 2.2 + 3.3 * Math.sqrt(count / most));
    return {
      x: { ...across, grid: true, inset: 8 },
      y: { ...valueAxis, inset: 8 },
      r: { type: 'identity' },
      marks: [Plot.dot(points, { x: 'x', y: 'y', r, fill: colour, fillOpacity: 0.65, ...tips })],
    };
  }
  if (chart.kind === 'lines') {
    const every = Math.ceil((labels.length * (longestLabel + 12)) / size.width);
    const isSparse = points.length <= MAX_MARKED_POINTS * Math.max(1, seriesNames.length);
    return {
      x:
        scale === 'category'
          ? {
              ...across,
              ...categoryAxis,
              type: 'point',
              ticks: categoryAxis.domain.filter((index) => index % every === 0),
            }
          : { ...across, inset: 8 },
      y: valueAxis,
      marks: [
        startsAtZero && Plot.ruleY([0], baseline),
        Plot.line(points, { x: 'x', y: 'y', z: 'series', stroke: colour, strokeWidth: 1.75, ...tips }),
        isSparse && Plot.dot(points, { x: 'x', y: 'y', r: 2.25, fill: colour }),
      ].filter((mark) => mark !== false),
    };
  }
  if (scale !== 'category') {
    const x2 = (point: ChartPoint): number => point.end ?? periodEnd(point.x, period ?? 'day');
    const inset = new Set(points.map(({ x }) => x)).size * 4 < size.width ? 0.5 : 0;
    return {
      x: across,
      y: valueAxis,
      marks: [
        Plot.rectY(points, { x1: 'x', x2, y: 'y', fill: colour, insetLeft: inset, insetRight: inset, ...tips }),
        Plot.ruleY([0], baseline),
      ],
    };
  }
  // Bars lie on their sides, where their labels have room.
  const margins = 50;
  const barHeight = Math.max(MIN_BAR_HEIGHT, Math.min(MAX_BAR_HEIGHT, (size.height - margins) / labels.length));
  const figures = seriesNames.length === 0 ? points : [];
  return {
    height: barHeight * labels.length + margins,
    marginTop: margins - 42,
    marginLeft: Math.min(size.width / 3, longestLabel + 16),
    marginRight: 20 + widthOf(figures.map(yText)),
    x: { ...valueAxis, labelAnchor: 'center', tickSpacing: 90 },
    y: { ...categoryAxis, type: 'band', label: null, padding: 0.22 },
    marks: [
      Plot.barX(points, { x: 'y', y: 'x', fill: colour, ...tips }),
      Plot.ruleX([0], baseline),
      Plot.text(figures, {
        x: ({ y }: ChartPoint) => Math.max(0, y),
        y: 'x',
        text: yText,
        textAnchor: 'start',
        dx: 5,
        fillOpacity: 0.8,
      }),
    ],
  };
}
