import { useState, type CSSProperties, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { typeName } from '#shared/data-type.ts';
import type { ColumnProfile, ProfileBar } from '#shared/features/history.ts';
import type { RowFilter, View } from '#shared/view.ts';
import styles from './profile.module.css';

const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 });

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
            const { rowCount, nullCount, bars } = profile;
            const nulls: ProfileBar = { label: 'null', count: nullCount, filters: [{ column, operator: 'is-null' }] };
            return (
              <>
                <Figures profile={profile} narrowed={narrowed} />
                {profile.chart === 'histogram' && bars.length > 0 && <Histogram profile={profile} onChoose={choose} />}
                <TopValues
                  bars={[...(profile.chart === 'histogram' ? [] : bars), ...(nullCount > 0 ? [nulls] : [])]}
                  nulls={nulls}
                  rowCount={rowCount}
                  onChoose={choose}
                />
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
    ['Distinct values', formatCount(distinctCount)],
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

function share(count: number, whole: number): CSSProperties & { '--share': string } {
  // A bar of a few rows among millions must still be seen.
  return { '--share': count === 0 ? '0%' : `max(2px, ${(count / whole) * 100}%)` };
}

type OnChoose = (bar: ProfileBar) => void;

function describe({ label, count }: ProfileBar): string {
  return `${label}: ${plural(count, 'row')}`;
}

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
            aria-label={describe(bar)}
            data-pointed={bar === pointed || undefined}
            style={share(bar.count, tallest.count)}
            onMouseEnter={() => setPosition(index)}
            onFocus={() => setPosition(index)}
            onClick={() => onChoose(bar)}
          />
        ))}
      </div>
      <p className={styles.reading}>{describe(pointed)}</p>
    </div>
  );
}

type TopValuesProps = Readonly<{
  bars: readonly ProfileBar[];
  nulls: ProfileBar;
  rowCount: number;
  onChoose: OnChoose;
}>;

function TopValues({ bars, nulls, rowCount, onChoose }: TopValuesProps): ReactNode {
  if (bars.length === 0) return null;
  return (
    <div className={styles.values} role="group" aria-label="Most frequent values">
      {bars.map((bar, index) => (
        <button
          key={index}
          type="button"
          aria-label={describe(bar)}
          style={share(bar.count, rowCount)}
          onClick={() => onChoose(bar)}
        >
          {bar === nulls || bar.label === '' ? (
            <i>{bar.label || 'empty text'}</i>
          ) : (
            <span title={bar.label}>{bar.label}</span>
          )}
          <b>{formatCount(bar.count)}</b>
          <small>
            {bar.count > 0 && bar.count / rowCount < 0.001 ? '<0.1%' : percent.format(bar.count / rowCount)}
          </small>
        </button>
      ))}
    </div>
  );
}
