import { typeName, type DataType } from '#shared/data-type.ts';
import { printable, widthOf } from './text.ts';

export type Heading = Readonly<{ title: string; alignRight?: boolean }>;
export type Row = readonly (string | null)[];

/** A longer value pushes the rest of its own row aside. Nothing is ever cut off. */
const MAX_COLUMN_WIDTH = 60;
const PREVIEW_ROWS = 10;

const cellText = (value: string | null): string => (value === null ? 'null' : printable(value));

/** Columns sized for the rows given, which can also lay out later ones. */
export class TableLayout {
  readonly #columns: readonly (Heading & { width: number })[];

  constructor(headings: readonly Heading[], sample: readonly Row[]) {
    this.#columns = headings.map((heading, index) => {
      const widest = sample.reduce((width, row) => Math.max(width, widthOf(cellText(row[index] ?? null))), 0);
      return { ...heading, width: Math.max(widthOf(cellText(heading.title)), Math.min(widest, MAX_COLUMN_WIDTH)) };
    });
  }

  header(): string {
    return this.lines([this.#columns.map(({ title }) => title), this.#columns.map(({ width }) => '-'.repeat(width))]);
  }

  lines(rows: readonly Row[]): string {
    return rows.map((row) => `${this.#cells(row).join('  ').trimEnd()}\n`).join('');
  }

  #cells(row: Row): string[] {
    return this.#columns.map(({ width, alignRight }, index) => {
      const text = cellText(row[index] ?? null);
      const padding = ' '.repeat(Math.max(0, width - widthOf(text)));
      return alignRight ? padding + text : text + padding;
    });
  }
}

export function formatTable(headings: readonly (string | Heading)[], rows: readonly Row[]): string {
  const layout = new TableLayout(
    headings.map((heading) => (typeof heading === 'string' ? { title: heading } : heading)),
    rows,
  );
  return layout.header() + layout.lines(rows);
}

type Sample = Readonly<{
  columns: readonly Readonly<{ name: string; type: DataType }>[];
  rows: readonly Row[];
  notes: readonly string[];
}>;

/** A preview's notes, and its first rows under their types. */
export function formatSample({ columns, rows, notes }: Sample): string {
  const headings = columns.map(({ name, type }) => `${name} (${typeName(type)})`);
  const remarks = notes.map((note) => `Note: ${printable(note)}\n`).join('');
  return `${remarks}\n${formatTable(headings, rows.slice(0, PREVIEW_ROWS))}`;
}

export const numberHeading = (title: string): Heading => ({ title, alignRight: true });

/** One `Label: value` a line, leaving out those that have no value. */
export function formatFacts(facts: Readonly<Record<string, string | null | undefined>>): string {
  return Object.entries(facts)
    .map(([label, value]) => (value ? `${label}: ${printable(value)}\n` : ''))
    .join('');
}
