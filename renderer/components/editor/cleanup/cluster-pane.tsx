import { CircleCheck, CirclePause } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded, ProgressBar } from '#renderer/ui/feedback.tsx';
import { Select, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { Scroll, Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import type { Cluster, ClusterList, ClusterMethod, ValueCount } from '#shared/features/cleanup.ts';
import type { Change, Changes, Subject } from './changes.ts';
import styles from './cleanup.module.css';
import { ValueText } from './value-text.tsx';

const PAGE = 50;

const methods: readonly (Choice<ClusterMethod> & { finds: string })[] = [
  {
    value: 'fingerprint',
    label: 'Fingerprint',
    finds: 'The same words, whatever their case, accents, punctuation and order.',
  },
  { value: 'ngram', label: 'N-gram', finds: 'The same pairs of letters, whatever the spaces.' },
  { value: 'edit-distance', label: 'Edit distance', finds: 'One or two letters apart. Check each: Iran is near Iraq.' },
];

type PaneProps = Readonly<{ subject: Subject; changes: Changes }>;

export function ClusterPane(props: PaneProps): ReactNode {
  const [method, setMethod] = useState<ClusterMethod>('fingerprint');
  const [stopped, setStopped] = useState(false);
  return (
    <section className={styles.pane} aria-label="Clusters">
      <Toolbar>
        <h3>Clusters</h3>
        <span className={styles.method}>
          <Select
            aria-label="Method"
            value={method}
            choices={methods}
            onChange={(chosen) => {
              setMethod(chosen);
              setStopped(false);
            }}
          />
        </span>
        <span className={styles.finds}>{methods.find(({ value }) => value === method)?.finds}</span>
      </Toolbar>
      {stopped ? (
        <EmptyState icon={CirclePause} title="The search was cancelled">
          <Button onClick={() => setStopped(false)}>Search again</Button>
        </EmptyState>
      ) : (
        <ClusterSearch key={method} {...props} method={method} onCancel={() => setStopped(true)} />
      )}
    </section>
  );
}

/** Unmounting it cancels the search. */
function ClusterSearch({
  subject,
  changes,
  method,
  onCancel,
}: PaneProps & { method: ClusterMethod; onCancel: () => void }): ReactNode {
  const query = useCommand('values.cluster', { ...subject, method });
  if (!query.isPending) return <Loaded query={query}>{(list) => <Clusters list={list} changes={changes} />}</Loaded>;
  return (
    <div className={styles.searching}>
      <ProgressBar progress={{ stage: 'Comparing values', fraction: null }} onCancel={onCancel} />
    </div>
  );
}

function Clusters({ list, changes }: Readonly<{ list: ClusterList; changes: Changes }>): ReactNode {
  const { clusters, clusterCount } = list;
  const [shown, setShown] = useState(PAGE);
  const [typed, setTyped] = useState<ReadonlyMap<Cluster, string>>(new Map());
  if (clusterCount === 0) {
    return <EmptyState icon={CircleCheck} title="No values are alike" text="Another method may find more." />;
  }
  // If the most frequent spelling has been recoded already, its new value is the default target.
  const targetOf = (cluster: Cluster): string =>
    typed.get(cluster) ?? changes.outcome(cluster.values[0]?.value ?? null) ?? '';
  const isAllMerged = clusters.every((cluster) => isMerged(cluster, targetOf(cluster), changes));
  return (
    <>
      <div className={styles.clustersHead}>
        <label>
          <input
            type="checkbox"
            checked={isAllMerged}
            onChange={() => changes.apply(clusters.flatMap((one) => merging(one.values, targetOf(one), !isAllMerged)))}
          />
          Merge all
        </label>
        <Spacer />
        {clusters.length < clusterCount && `The largest ${formatCount(clusters.length)} of `}
        {plural(clusterCount, 'cluster')}
      </div>
      <Scroll>
        {clusters.slice(0, shown).map((cluster, index) => (
          <ClusterRow
            key={index}
            cluster={cluster}
            target={targetOf(cluster)}
            changes={changes}
            onTarget={(target) => setTyped(new Map(typed).set(cluster, target))}
          />
        ))}
        {shown < clusters.length && (
          <div className={styles.more}>
            <Button onClick={() => setShown(shown + PAGE)}>Show more</Button>
          </div>
        )}
      </Scroll>
    </>
  );
}

function isMerged({ values }: Cluster, target: string, changes: Changes): boolean {
  return values.every(({ value }) => changes.outcome(value) === (target || null));
}

function merging(values: readonly ValueCount[], target: string, merge: boolean): Change[] {
  return values.map((item) => ({ ...item, to: merge ? target || null : item.value }));
}

type ClusterRowProps = Readonly<{
  cluster: Cluster;
  target: string;
  changes: Changes;
  onTarget: (target: string) => void;
}>;

function ClusterRow({ cluster, target, changes, onTarget }: ClusterRowProps): ReactNode {
  const { values, valueCount } = cluster;
  const name = values[0]?.value ?? '';
  const included = values.filter(({ value }) => changes.outcome(value) === (target || null));
  const merged = included.length === values.length;

  /** Choosing a value merges the cluster, unless the user has picked some of its values. */
  function retarget(next: string): void {
    const picked = included.some(({ value }) => value !== target) ? included : values;
    changes.apply(merging([...picked, ...values.filter(({ value }) => value === next)], next, true));
    onTarget(next);
  }

  return (
    <div role="group" aria-label={name} className={styles.cluster} data-merged={merged}>
      <input
        type="checkbox"
        aria-label={`Merge ${name}`}
        checked={merged}
        onChange={() => changes.apply(merging(values, target, !merged))}
      />
      <ul>
        {values.map((item) => (
          <li key={item.value}>
            <button type="button" title="Merge into this value" onClick={() => retarget(item.value)}>
              <ValueText value={item.value} />
            </button>
            <span className={styles.remark}>{formatCount(item.count)}</span>
            {values.length > 2 && (
              <input
                type="checkbox"
                aria-label={`Include ${item.value}`}
                title="Include this value"
                disabled={item.value === target}
                checked={included.includes(item)}
                onChange={({ target: box }) => changes.apply(merging([item], target, box.checked))}
              />
            )}
          </li>
        ))}
        {values.length < valueCount && (
          <li className={styles.remark}>{plural(valueCount - values.length, 'rarer value')} left for another step</li>
        )}
      </ul>
      <TextInput aria-label={`Merge ${name} into`} placeholder="null" value={target} onChange={retarget} />
    </div>
  );
}
