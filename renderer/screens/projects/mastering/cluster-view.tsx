import { CircleHelp, Clock, Lock, LockOpen, Split } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { describeGoldenRule } from '#shared/features/golden-rules.ts';
import { formatChance, type ClusterDetail, type ClusterSummary } from '#shared/features/mastering.ts';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Banner } from '#renderer/ui/banner.tsx';
import { Loaded, EmptyState } from '#renderer/ui/feedback.tsx';
import { Checkbox } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { KeyButton } from '#renderer/ui/key-button.tsx';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import { toggled } from '#renderer/ui/toggled.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { decideWithUndo } from './decisions.ts';
import { Origin, Value } from './parts.tsx';
import { PairView } from './pair-view.tsx';
import styles from './mastering.module.css';

type ClusterViewProps = Readonly<{ project: string; ignored: readonly string[]; cluster: ClusterSummary }>;

export function ClusterView({ project, ignored, cluster }: ClusterViewProps): ReactNode {
  const { id, size, lock, isChanging } = cluster;
  const detail = useCommand('mastering.cluster', { project, cluster: id }, { live: true });
  const [ticked, setTicked] = useState<readonly string[]>([]);
  const [asksWhy, setAsksWhy] = useState(false);
  const records = detail.data?.id === id ? detail.data.records : [];
  const leaving = records.map((record) => record.id).filter((record) => ticked.includes(record));

  async function split(): Promise<void> {
    const message = `The next run splits ${plural(leaving.length, 'record')} off cluster ${id}`;
    await decideWithUndo(project, { kind: 'split', records: leaving }, message);
    setTicked([]);
  }

  async function toggleLock(): Promise<void> {
    const locking = { kind: 'lock', cluster: id } as const;
    if (lock === null) return decideWithUndo(project, locking, `Locked cluster ${id}`);
    await call('mastering.undo', { project, id: lock });
    offerUndo(`Unlocked cluster ${id}`, () => call('mastering.decide', { project, decision: locking }));
  }

  return (
    <section className={styles.cluster} aria-label={`Cluster ${id}`}>
      <Toolbar>
        <h2>Cluster {id}</h2>
        <span className={styles.quiet}>{plural(size, 'record')}</span>
        <Spacer />
        <KeyButton
          letter="W"
          variant="ghost"
          icon={CircleHelp}
          title="The evidence that put these records together"
          disabled={size === 1}
          onClick={() => setAsksWhy(true)}
        >
          Why
        </KeyButton>
        <KeyButton
          letter="S"
          needs="curator"
          variant="ghost"
          icon={Split}
          title="Tick the records that do not belong here, to split them off"
          disabled={leaving.length === 0 || leaving.length === size}
          onClick={() => attempt(split())}
        >
          Split
        </KeyButton>
        <KeyButton
          letter="L"
          needs="curator"
          variant="ghost"
          icon={lock === null ? Lock : LockOpen}
          title="No record joins or leaves a locked cluster"
          onClick={() => attempt(toggleLock())}
        >
          {lock === null ? 'Lock' : 'Unlock'}
        </KeyButton>
      </Toolbar>
      {asksWhy && <ReasonsDialog project={project} cluster={id} onClose={() => setAsksWhy(false)} />}
      {isChanging && (
        <Banner tone="quiet" icon={Clock} label="Waiting decision">
          A decision changes this cluster at the next run.
        </Banner>
      )}
      <Loaded query={detail}>
        {(shown) => (
          <div className={styles.sections} role="group" aria-label="Records and golden record" tabIndex={0}>
            <Records cluster={shown} ignored={ignored} ticked={leaving} onTick={setTicked} />
            {shown.golden.length > 0 && <GoldenRecord cluster={shown} />}
          </div>
        )}
      </Loaded>
    </section>
  );
}

type RecordsProps = Readonly<{
  cluster: ClusterDetail;
  ignored: readonly string[];
  ticked: readonly string[];
  onTick: (ticked: string[]) => void;
}>;

function Records({ cluster: { size, attributes, records, golden }, ignored, ticked, onTick }: RecordsProps): ReactNode {
  const compared = golden.filter(({ attribute }) => !ignored.includes(attribute));
  const goldenValues = attributes.map((name) => compared.find(({ attribute }) => attribute === name)?.value);
  return (
    <div className={styles.records} role="group" aria-label="Records" tabIndex={0}>
      <table className={styles.table}>
        <thead>
          <tr>
            <th>{records.length < size ? `First ${formatCount(records.length)} records` : 'Record'}</th>
            {attributes.map((name) => (
              <th key={name}>{name}</th>
            ))}
            <th>Confidence</th>
          </tr>
        </thead>
        <tbody>
          {records.map((record) => (
            <tr key={record.id}>
              <th scope="row">
                <Checkbox
                  checked={ticked.includes(record.id)}
                  disabled={size === 1}
                  onChange={() => onTick(toggled(ticked, record.id))}
                >
                  <Origin record={record} />
                </Checkbox>
              </th>
              {record.values.map((value, index) => (
                <td key={index} title={value ?? undefined}>
                  <Value value={value} against={goldenValues[index]} />
                </td>
              ))}
              <td>{formatChance(record.confidence)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function GoldenRecord({ cluster }: { cluster: ClusterDetail }): ReactNode {
  return (
    <table className={styles.table}>
      <caption>Golden record</caption>
      <thead>
        <tr>
          <th>Attribute</th>
          <th>Value</th>
          <th>From</th>
          <th>Rule</th>
        </tr>
      </thead>
      <tbody>
        {cluster.golden.map(({ attribute, value, from, rule }) => (
          <tr key={attribute}>
            <th scope="row">{attribute}</th>
            <td>
              <Value value={value} />
            </td>
            <td>{from && <Origin record={from} />}</td>
            <td className={styles.quiet}>{describeGoldenRule(rule)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function ReasonsDialog({
  project,
  cluster,
  onClose,
}: {
  project: string;
  cluster: number;
  onClose: () => void;
}): ReactNode {
  return (
    <Dialog title={`Scored pairs in cluster ${cluster}, the weakest first`} shape="wide" onClose={onClose}>
      <div className={styles.sections} role="group" aria-label="Pairs" tabIndex={0}>
        <Loaded query={useCommand('mastering.pairs', { project, cluster })}>
          {(review) =>
            review.pairs.length === 0 ? (
              <EmptyState
                icon={CircleHelp}
                title="The model scored no pair here"
                text="A decision put these records together."
              />
            ) : (
              review.pairs.map((pair, index) => <PairView key={index} review={review} pair={pair} />)
            )
          }
        </Loaded>
      </div>
    </Dialog>
  );
}
