import type { ReadOptions } from '#shared/features/import.ts';
import type { PlannedFile } from './request/use-files.ts';

export type DateReading = NonNullable<ReadOptions['dateOrder']> | 'text';
type Dated = Pick<PlannedFile, 'options' | 'ambiguousDates'>;

/** What the user has said about a file's ambiguous dates, if anything. */
export function dateReadingOf({ options: { dateOrder, types = [] }, ambiguousDates }: Dated): DateReading | undefined {
  const isText = (name: string): boolean => types.some(({ column, type }) => column === name && type === 'string');
  return ambiguousDates.length > 0 && ambiguousDates.every(isText) ? 'text' : dateOrder;
}

export function withDateReading({ options, ambiguousDates }: Dated, reading: DateReading): ReadOptions {
  const types = options.types?.filter(({ column }) => !ambiguousDates.includes(column)) ?? [];
  if (reading !== 'text') return { ...options, types, dateOrder: reading };
  const asText = ambiguousDates.map((column) => ({ column, type: 'string' as const }));
  return { ...options, types: [...types, ...asText], dateOrder: undefined };
}
