import { ArrowRight, Equal } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { Badge, EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { formatCount, formatTime, plural } from '#renderer/ui/format.ts';
import { Scroll, Spacer, StatusBar, Toolbar } from '#renderer/ui/layout.tsx';
import { Pager } from '#renderer/ui/pager.tsx';
import type { Difference, RowDifference, WriteEntry } from '#shared/features/history.ts';
import styles from './compare.module.css';
import { Value } from './write-text.tsx';

const PAGE = 100;
const tones = { inserted: 'good', changed: 'warn', deleted: 'bad' } as const;

type Pair = Readonly<{ from: number; to: number }>;
type CompareDialogProps = Readonly<{
  dataset: string;
  writes: readonly WriteEntry[];
  first: Pair;
  onClose: () => void;
}>;

export function CompareDialog({ dataset, writes, first, onClose }: CompareDialogProps): ReactNode {
  const [{ from, to, offset }, setAsked] = useState({ ...first, offset: 0 });
  const difference = useCommand('history.diff', { dataset, from, to, offset, limit: PAGE });
  const choices = writes.map(({ writeIndex, summary, at }) => ({
    value: writeIndex,
    label: `${writeIndex} · ${summary} · ${formatTime(at)}`,
  }));
  return (
    <Dialog title={`Compare writes to ${dataset}`} shape="wide" onClose={onClose}>
      <Toolbar>
        <div className={styles.pair}>
          <Select
            aria-label="From write"
            value={from}
            choices={choices}
            onChange={(write) => setAsked({ from: write, to, offset: 0 })}
          />
          <ArrowRight />
          <Select
            aria-label="To write"
            value={to}
            choices={choices}
            onChange={(write) => setAsked({ from, to: write, offset: 0 })}
          />
        </div>
      </Toolbar>
      <Loaded query={difference}>
        {(found) => (
          <Differences difference={found} offset={offset} onPage={(next) => setAsked({ from, to, offset: next })} />
        )}
      </Loaded>
    </Dialog>
  );
}

type DifferencesProps = Readonly<{ difference: Difference; offset: number; onPage: (offset: number) => void }>;

function Differences({ difference, offset, onPage }: DifferencesProps): ReactNode {
  const { inserted, changed, deleted, changedCells, schema, rows } = difference;
  const total = inserted + changed + deleted;
  if (total === 0 && schema.length === 0)
    return <EmptyState icon={Equal} title="No differences" text="Every cell is the same as of both writes." />;
  return (
    <>
      <Scroll>
        <div tabIndex={0} role="group" aria-label="Differences" className={styles.differences}>
          {schema.length > 0 && <p className={styles.schema}>{schema.join(' ')}</p>}
          {total > 0 && (
            <table className={styles.table}>
              <thead>
                <tr>
                  <th>Row</th>
                  <th>Attribute</th>
                  <th>Before</th>
                  <th>After</th>
                </tr>
              </thead>
              {rows.map((row) => (
                <RowCells key={`${row.kind} ${row.rowKey}`} row={row} />
              ))}
            </table>
          )}
        </div>
      </Scroll>
      <StatusBar>
        <span role="status">
          {plural(inserted, 'row')} inserted, {formatCount(changed)} changed ({plural(changedCells, 'cell')}),{' '}
          {formatCount(deleted)} deleted
        </span>
        <Spacer />
        {total > PAGE && <Pager offset={offset} size={PAGE} total={total} onChange={onPage} />}
      </StatusBar>
    </>
  );
}

function RowCells({ row: { kind, label, cells } }: { row: RowDifference }): ReactNode {
  const heading = (
    <th scope="rowgroup" rowSpan={Math.max(1, cells.length)}>
      <Badge tone={tones[kind]}>{kind}</Badge>&ensp;{label}
    </th>
  );
  return (
    <tbody>
      {cells.length === 0 && (
        <tr>
          {heading}
          <td colSpan={3}>Every cell is null</td>
        </tr>
      )}
      {cells.map(({ attribute, before, after }, index) => (
        <tr key={attribute}>
          {index === 0 && heading}
          <td>{attribute}</td>
          {kind === 'inserted' ? (
            <td />
          ) : (
            <td className={styles.before}>
              <Value text={before} />
            </td>
          )}
          {kind === 'deleted' ? (
            <td />
          ) : (
            <td className={styles.after}>
              <Value text={after} />
            </td>
          )}
        </tr>
      ))}
    </tbody>
  );
}
