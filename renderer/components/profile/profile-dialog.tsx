import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { typeName } from '#shared/data-type.ts';
import type { ColumnProfile, ProfileBar } from '#shared/features/profile.ts';
import type { RowFilter, View } from '#shared/view.ts';
import { colourOf, describeBar, formatShare, qualityBars, shareStyle } from './bars.ts';
import styles from './profile.module.css';

type ProfileDialogProps = Readonly<{
  view: View;
  column: string;
  onFilter: (filters: readonly RowFilter[]) => void;
  onClose: () => void;
}>;

export function ProfileDialog({ view, column, onFilter, onClose }: ProfileDialogProps): ReactNode {
  const query = useCommand('rows.profile', { view: { ...view, sort: undefined }, column });
  const narrowed = Boolean(view.search) || Boolean(view.filters?.length);
  function choose({ filters }: ProfileBar): void {
    onFilter(filters);
    onClose();
  }
  return (
    <Dialog title={`Profile of ${column}`} onClose={onClose}>
      <div className={styles.profile}>
        <Loaded query={query}>
          {(profile) => {
            const { rowCount, bars } = profile;
            return (
              <>
                <Figures profile={profile} narrowed={narrowed} />
                <div className={styles.quality} role="group" aria-label="Quality">
                  {qualityBars(column, profile).map((bar) => (
                    <button key={bar.label} type="button" aria-label={describeBar(bar)} onClick={() => choose(bar)}>
                      <i style={{ background: colourOf(bar) }} />
                      {bar.label} <b>{formatCount(bar.count)}</b> <small>{formatShare(bar.count, rowCount)}</small>
                    </button>
                  ))}
                </div>
                {profile.failingCount > 0 && (
                  <p className={styles.hint}>
                    A failing value breaks a rule, or does not fit the type and reads as null. Inspect its row to see
                    what the file says.
                  </p>
                )}
                {profile.chart === 'histogram' ? (
                  <Histogram profile={profile} onChoose={choose} />
                ) : (
                  <TopValues bars={bars} rowCount={rowCount} onChoose={choose} />
                )}
                {rowCount > 0 && <p className={styles.hint}>Click a bar to see its rows.</p>}
              </>
            );
          }}
        </Loaded>
      </div>
    </Dialog>
  );
}

function Figures({ profile, narrowed }: { profile: ColumnProfile; narrowed: boolean }): ReactNode {
  const { type, rowCount, nullCount, distinctCount, min, max } = profile;
  const figures = [
    [narrowed ? 'Matching rows' : 'Rows', formatCount(rowCount)],
    ['Nulls', formatCount(nullCount)],
    ['Distinct values', distinctCount === null ? '–' : formatCount(distinctCount)],
    ['Type', typeName(type)],
    ['Lowest', min ?? '–'],
    ['Highest', max ?? '–'],
  ];
  return (
    <dl className={styles.figures}>
      {figures.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd title={value}>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

type OnChoose = (bar: ProfileBar) => void;

function Histogram({ profile: { bars }, onChoose }: { profile: ColumnProfile; onChoose: OnChoose }): ReactNode {
  const tallest = bars.reduce((most, bar) => (bar.count > most.count ? bar : most));
  // By position, since the bars are new objects whenever the dataset changes.
  const [position, setPosition] = useState(-1);
  const pointed = bars[position] ?? tallest;
  return (
    <div>
      <div className={styles.histogram} role="group" aria-label="Histogram">
        {bars.map((bar, index) => (
          <button
            key={index}
            type="button"
            aria-label={describeBar(bar)}
            data-pointed={bar === pointed || undefined}
            style={shareStyle(bar.count, tallest.count)}
            onMouseEnter={() => setPosition(index)}
            onFocus={() => setPosition(index)}
            onClick={() => onChoose(bar)}
          />
        ))}
      </div>
      <p className={styles.reading}>{describeBar(pointed)}</p>
    </div>
  );
}

type TopValuesProps = Readonly<{
  bars: readonly ProfileBar[];
  rowCount: number;
  onChoose: OnChoose;
}>;

function TopValues({ bars, rowCount, onChoose }: TopValuesProps): ReactNode {
  if (bars.length === 0) return null;
  return (
    <div className={styles.values} role="group" aria-label="Most frequent values">
      {bars.map((bar, index) => (
        <button
          key={index}
          type="button"
          aria-label={describeBar(bar)}
          style={shareStyle(bar.count, rowCount)}
          onClick={() => onChoose(bar)}
        >
          {bar.label === '' ? <i>empty text</i> : <span title={bar.label}>{bar.label}</span>}
          <b>{formatCount(bar.count)}</b>
          <small>{formatShare(bar.count, rowCount)}</small>
        </button>
      ))}
    </div>
  );
}
