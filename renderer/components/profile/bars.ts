import type { CSSProperties } from 'react';
import { plural } from '#renderer/ui/format.ts';
import type { ColumnProfile, ProfileBar } from '#shared/features/profile.ts';

const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 });

type QualityBar = ProfileBar & Readonly<{ label: 'Valid' | 'Missing' | 'Failing' }>;

/** Those of the three that have rows. */
export function qualityBars(column: string, { rowCount, missingCount, failingCount }: ColumnProfile): QualityBar[] {
  const bars: QualityBar[] = [
    {
      label: 'Valid',
      count: rowCount - missingCount - failingCount,
      filters: [{ column, operator: failingCount > 0 ? 'is-valid' : 'is-not-null' }],
    },
    {
      label: 'Missing',
      count: missingCount,
      filters: [{ column, operator: failingCount > 0 ? 'is-missing' : 'is-null' }],
    },
    { label: 'Failing', count: failingCount, filters: [{ column, operator: 'is-failing' }] },
  ];
  return bars.filter(({ count }) => count > 0);
}

export function colourOf({ label }: QualityBar): string {
  return `var(--${label.toLowerCase()})`;
}

export function describeBar({ label, count }: ProfileBar): string {
  return `${label || 'empty text'}: ${plural(count, 'row')}`;
}

/** Never rounds a few rows to none, or nearly all to all. */
export function formatShare(count: number, whole: number): string {
  const share = count / whole;
  if (count > 0 && share < 0.001) return '<0.1%';
  return count < whole && share > 0.999 ? '>99.9%' : percent.format(share);
}

export function shareStyle(count: number, whole: number): CSSProperties & { '--share': string } {
  // A bar of a few rows among millions must still be seen.
  return { '--share': count === 0 ? '0%' : `max(2px, ${(count / whole) * 100}%)` };
}
