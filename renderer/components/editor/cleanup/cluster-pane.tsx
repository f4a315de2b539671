import { CircleCheck, CirclePause } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded, ProgressBar } from '#renderer/ui/feedback.tsx';
import { Select, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { Scroll, Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import type { Cluster, ClusterList, ClusterMethod } from '#shared/features/cleanup.ts';
import type { Choices } from './choices.ts';
import styles from './cleanup.module.css';
import type { Editing, Subject } from './pane-props.ts';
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

type PaneProps = Editing & Readonly<{ subject: Subject }>;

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
  method,
  onCancel,
  ...editing
}: PaneProps & { method: ClusterMethod; onCancel: () => void }): ReactNode {
  const query = useCommand('values.cluster', { ...subject, method });
  if (!query.isPending) return <Loaded query={query}>{(list) => <Clusters list={list} {...editing} />}</Loaded>;
  return (
    <div className={styles.searching}>
      <ProgressBar progress={{ stage: 'Comparing values', fraction: null }} onCancel={onCancel} />
    </div>
  );
}

function Clusters({ list, choices, onChange }: Editing & { list: ClusterList }): ReactNode {
  const { clusters, clusterCount } = list;
  const [shown, setShown] = useState(PAGE);
  const [typed, setTyped] = useState<ReadonlyMap<Cluster, string>>(new Map());
  if (clusterCount === 0) {
    return <EmptyState icon={CircleCheck} title="No values are alike" text="Another method may find more." />;
  }
  function targetOf(cluster: Cluster): string {
    const chosen = choices.targetOf(cluster);
    return chosen === undefined ? (typed.get(cluster) ?? cluster.values[0]?.value ?? '') : (chosen ?? '');
  }
  const unmerged = clusters
    .map((cluster) => ({ cluster, to: targetOf(cluster) || null }))
    .map(({ cluster, to }) => ({ cluster, to, values: choices.mergeable(cluster, to) }))
    .filter(({ values, to }) => values.some(({ value }) => choices.outcome(value) !== to));
  return (
    <>
      <div className={styles.clustersHead}>
        <label>
          <input
            type="checkbox"
            checked={unmerged.length === 0}
            onChange={() => onChange(unmerged.length === 0 ? choices.unmerge(clusters) : choices.merge(unmerged))}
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
            choices={choices}
            onChange={onChange}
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

type ClusterRowProps = Editing &
  Readonly<{
    cluster: Cluster;
    target: string;
    onTarget: (target: string) => void;
  }>;

function ClusterRow({ cluster, target, choices, onChange, onTarget }: ClusterRowProps): ReactNode {
  const { values, valueCount } = cluster;
  const name = values[0]?.value ?? '';
  const included = values.filter(({ value }) => choices.outcome(value) === (target || null));
  const merged = included.length === values.length;
  const merging = (some: Cluster['values'], to = target): Choices =>
    choices.merge([{ cluster, values: some, to: to || null }]);

  /** Choosing a value merges the cluster, unless the user has picked some of its values. */
  function retarget(next: string): void {
    const picked = included.length > 1 ? included : values;
    onChange(
      merging(
        values.filter((item) => picked.includes(item) || item.value === next),
        next,
      ),
    );
    onTarget(next);
  }

  return (
    <div role="group" aria-label={name} className={styles.cluster} data-merged={merged}>
      <input
        type="checkbox"
        aria-label={`Merge ${name}`}
        checked={merged}
        onChange={() => onChange(merged ? choices.unmerge([cluster]) : merging(values))}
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
                onChange={({ target: box }) =>
                  onChange(
                    box.checked
                      ? merging([...included, item])
                      : merging(included.filter((one) => one !== item)).type(item, item.value),
                  )
                }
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
