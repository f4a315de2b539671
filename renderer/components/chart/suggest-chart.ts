import type { RowBlock } from '#renderer/api/row-block.ts';
import { isNumeric } from '#shared/data-type.ts';
import type { Chart, ChartKind } from '#shared/features/chart.ts';
import { isSystemAttribute } from '#shared/language/hidden-columns.ts';
import type { ResultColumn } from '#shared/view.ts';
import { isMoment } from '#shared/widen.ts';

const SAMPLE_ROWS = 100;
const IDENTIFIER = /(^|[\s_])(id|no|number|code|key|year)$/i;

export function fitsAcross(kind: ChartKind, { type }: ResultColumn): boolean {
  return kind === 'bars' || kind === 'lines' || isNumeric(type) || isMoment(type);
}

/** The numbers, with those last that it makes no sense to add up. */
export function measuresOf(columns: readonly ResultColumn[]): ResultColumn[] {
  const numbers = columns.filter(({ type }) => isNumeric(type));
  return numbers.toSorted((a, b) => Number(!isMeasure(a)) - Number(!isMeasure(b)));
}

function isMeasure({ name, type, metadata }: ResultColumn): boolean {
  return isNumeric(type) && !metadata && !IDENTIFIER.test(name);
}

/** A first chart: an amount over time or else by the text that varies least in the first rows, or a histogram. */
export function suggestChart(all: readonly ResultColumn[], { cell }: Pick<RowBlock, 'cell'>): Chart | undefined {
  const columns = all.filter(({ name, metadata }) => !metadata && !isSystemAttribute(name));
  const y = (columns.find((column) => isMeasure(column) && column.type.kind === 'decimal') ?? columns.find(isMeasure))
    ?.name;
  const date = columns.find(({ type }) => isMoment(type));
  if (date) return { kind: 'lines', x: date.name, y };
  const [text] = columns
    .filter((column) => !isMeasure(column))
    .map(({ name }) => {
      const values = new Set(Array.from({ length: SAMPLE_ROWS }, (_, row) => cell(row, name)).filter(Boolean));
      return { name, variety: values.size > 1 ? values.size : SAMPLE_ROWS + 1 };
    })
    .toSorted((a, b) => a.variety - b.variety);
  if (text) return { kind: 'bars', x: text.name, y };
  if (y !== undefined) return { kind: 'histogram', x: y };
  return all[0] && { kind: 'bars', x: all[0].name };
}

/** The chart as another kind, on the same columns where they suit it. */
export function asKind(chart: Chart, kind: ChartKind, columns: readonly ResultColumn[]): Chart {
  if (kind === 'bars' || kind === 'lines') return { ...chart, kind };
  const measures = measuresOf(columns).map(({ name }) => name);
  const fitting = columns.filter((column) => fitsAcross(kind, column)).map(({ name }) => name);
  const y = kind === 'scatter' ? (chart.y ?? measures[0]) : chart.y;
  const preferred = kind === 'scatter' ? [chart.x, ...measures].filter((name) => name !== y) : [chart.y, chart.x];
  const x = [...preferred, ...measures, ...fitting].find((name) => name !== undefined && fitting.includes(name));
  return { ...chart, kind, x: x ?? chart.x, y };
}
