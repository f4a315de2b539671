import { Clock, Lock } from 'lucide-react';
import { useEffect, useId, type KeyboardEvent, type ReactNode } from 'react';
import { formatCount } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { toggled } from '#renderer/ui/toggled.ts';
import { formatChance, type ClusterSummary } from '#shared/features/mastering.ts';

const steps: Readonly<Record<string, number>> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

type ClusterListProps = Readonly<{
  clusters: readonly ClusterSummary[];
  active: ClusterSummary;
  onActivate: (id: number) => void;
  picked: readonly ClusterSummary[];
  onPick: (picked: readonly ClusterSummary[]) => void;
}>;

export function ClusterList({ clusters, active, onActivate, picked, onPick }: ClusterListProps): ReactNode {
  const prefix = useId();
  const activeRow = `${prefix}${active.id}`;
  useEffect(() => {
    document.getElementById(activeRow)?.scrollIntoView({ block: 'nearest' });
  }, [activeRow]);
  const find = (among: readonly ClusterSummary[], id: number): ClusterSummary | undefined =>
    among.find((one) => one.id === id);
  const toggle = (id: number): void => onPick(toggled(picked, find(picked, id) ?? find(clusters, id)!));

  function onKeyDown(event: KeyboardEvent): void {
    const step = steps[event.key];
    if (step === undefined && event.key !== ' ') return;
    event.preventDefault();
    if (step === undefined) return toggle(active.id);
    const next = clusters[Math.max(0, Math.min(clusters.length - 1, clusters.indexOf(active) + step))];
    if (next) onActivate(next.id);
  }

  return (
    <List
      role="grid"
      label="Clusters"
      aria-activedescendant={activeRow}
      onKeyDown={onKeyDown}
      columns="minmax(0, 1fr) 44px 78px"
      head={
        <>
          <Heading>Cluster</Heading>
          <Heading numeric>Size</Heading>
          <Heading numeric>Confidence</Heading>
        </>
      }
    >
      {clusters.map(({ id, label, size, confidence, lock, isChanging }) => (
        <div
          key={id}
          id={`${prefix}${id}`}
          role="row"
          className={list.row}
          aria-selected={id === active.id}
          data-active={id === active.id}
          onClick={() => onActivate(id)}
        >
          <div role="gridcell" className={list.inline} title={label}>
            <input
              type="checkbox"
              tabIndex={-1}
              aria-label={`Cluster ${id}`}
              checked={find(picked, id) !== undefined}
              onChange={() => toggle(id)}
            />
            {lock !== null && <Lock role="img" aria-label="Locked" />}
            {isChanging && <Clock role="img" aria-label="Changes at the next run" />}
            <span className={list.text}>{label || `Cluster ${id}`}</span>
          </div>
          <div role="gridcell" className={list.number}>
            {formatCount(size)}
          </div>
          <div role="gridcell" className={list.number}>
            {formatChance(confidence)}
          </div>
        </div>
      ))}
    </List>
  );
}
