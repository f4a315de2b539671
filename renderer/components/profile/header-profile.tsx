import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import pLimit from 'p-limit';
import { memo, type ComponentProps, type ReactNode } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { call, WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { formatCount } from '#renderer/ui/format.ts';
import { COMMON_SHARE, type ColumnProfile, type ProfileBar } from '#shared/features/profile.ts';
import type { RowFilter, View } from '#shared/view.ts';
import { isMoment } from '#shared/widen.ts';
import { colourOf, describeBar, formatShare, qualityBars, shareStyle } from './bars.ts';
import styles from './header-profile.module.css';

const SHOWN_VALUES = 3;

export const useProfilesShown = create(persist(() => ({ shown: true }), { name: 'header-profiles' }));

/** The engine runs three queries at once. One is left for the rows that the user is waiting for. */
const inTurn = pLimit(2);

export type Profiling = Readonly<{
  /** Null while nothing should be computed. */
  view: View | null;
  onFilter: (filters: readonly RowFilter[]) => void;
}>;

type HeaderProfileProps = Profiling & Readonly<{ column: string; inSight: boolean }>;
type BarProps = (bar: ProfileBar) => ComponentProps<'span'>;

/** For the eye and the pointer. The column's Profile has the same bars as buttons. */
export const HeaderProfile = memo(function HeaderProfile(props: HeaderProfileProps): ReactNode {
  const { view, column, inSight, onFilter } = props;
  const input = view && inSight ? { view, column, brief: true } : null;
  // A new key cancels the request under the old one.
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: [WORKSPACE_KEY, 'rows.profile', input],
    queryFn: input
      ? ({ signal }) => inTurn(() => (signal.aborted ? null : call('rows.profile', input, { signal })))
      : skipToken,
    placeholderData: keepPreviousData,
  });
  if (error)
    return (
      <div className={styles.profile} title={failureOf(error).message}>
        <Remark text="No picture" />
      </div>
    );
  if (!data) return <div className={styles.profile} data-state="loading" />;

  const { rowCount } = data;
  const quality = qualityBars(column, data);
  const barProps: BarProps = (bar) => ({
    title: `${describeBar(bar)} (${formatShare(bar.count, rowCount)})`,
    onClick: () => bar.count > 0 && !isPlaceholderData && onFilter(bar.filters),
  });
  const summary = [
    ...quality.map(describeBar),
    ...(data.chart === 'histogram'
      ? [`from ${data.min} to ${data.max}`]
      : data.bars.slice(0, SHOWN_VALUES).map(describeBar)),
  ];
  return (
    <div
      className={styles.profile}
      role="img"
      aria-label={summary.join('; ') || 'No rows'}
      data-state={isPlaceholderData ? 'stale' : 'ready'}
    >
      <div className={styles.quality}>
        {quality.map((bar) => (
          <span
            key={bar.label}
            data-quality={bar.label}
            style={{ flexGrow: bar.count, color: colourOf(bar) }}
            {...barProps(bar)}
          />
        ))}
      </div>
      {data.chart === 'histogram' ? (
        <Histogram profile={data} barProps={barProps} />
      ) : (
        <TopValues profile={data} barProps={barProps} />
      )}
    </div>
  );
});

type PictureProps = Readonly<{ profile: ColumnProfile; barProps: BarProps }>;

function Histogram({ profile, barProps }: PictureProps): ReactNode {
  const tallest = Math.max(...profile.bars.map(({ count }) => count));
  const [low, high] = shortRange(profile);
  return (
    <>
      <div className={styles.histogram}>
        {profile.bars.map((bar, index) => (
          <span key={index} style={shareStyle(bar.count, tallest)} {...barProps(bar)} />
        ))}
      </div>
      <div className={styles.range} data-low={low} data-high={high} title={`${profile.min} to ${profile.max}`} />
    </>
  );
}

function TopValues({ profile: { bars, rowCount, nullCount, distinctCount }, barProps }: PictureProps): ReactNode {
  const [first] = bars;
  if (nullCount === rowCount) return <Remark text="No values" />;
  if (first === undefined) return <Remark text={`No value in ${formatShare(COMMON_SHARE, 1)} of the rows`} />;
  if (first.count === 1 && (distinctCount ?? 0) > SHOWN_VALUES)
    return <Remark text={`${formatCount(distinctCount ?? 0)} values, all different`} />;
  return (
    <div className={styles.values}>
      {bars.slice(0, SHOWN_VALUES).map((bar, index) => (
        <span
          key={index}
          data-label={bar.label.slice(0, 100) || 'empty text'}
          data-share={formatShare(bar.count, rowCount).replace(
            /^(\d\d)\.\d/,
            (share) => `${Math.min(99, Math.round(Number(share)))}`,
          )}
          style={shareStyle(bar.count, rowCount)}
          {...barProps(bar)}
        />
      ))}
    </div>
  );
}

function Remark({ text }: { text: string }): ReactNode {
  return <div className={styles.remark} data-label={text} />;
}

/** The ends of the range, in the little room that a header has. */
function shortRange({ type, min, max }: ColumnProfile): string[] {
  const ends = [min ?? '', max ?? ''];
  if (isMoment(type)) {
    const isOneYear = min?.slice(0, 4) === max?.slice(0, 4);
    const format: Intl.DateTimeFormatOptions = isOneYear ? { month: 'short', day: 'numeric' } : { year: 'numeric' };
    return ends.map((end) => new Date(end.slice(0, 10)).toLocaleDateString('en', { ...format, timeZone: 'UTC' }));
  }
  const shorten = (moreDigits: number): string[] =>
    ends.map(Number).map((end) =>
      end.toLocaleString('en', {
        useGrouping: false,
        notation: Math.abs(end) >= 1e5 ? 'compact' : 'standard',
        maximumSignificantDigits: moreDigits + (Math.abs(end) >= 1e5 ? 3 : Math.abs(end) >= 1e4 ? 5 : 4),
      }),
    );
  // Ends that read alike would say that all values are.
  return [0, 1, 2].map(shorten).find(([low, high]) => low !== high) ?? ends.map((end) => `…${end.slice(-4)}`);
}
