import { Boxes, Merge, SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { SearchInput, Select } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { KeyButton } from '#renderer/ui/key-button.tsx';
import { Spacer, StatusBar, Toolbar, WideLabel } from '#renderer/ui/layout.tsx';
import { Pager } from '#renderer/ui/pager.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { ClusterQuery, ClusterSummary } from '#shared/features/mastering.ts';
import type { KindTabProps } from '../kind-tab-props.ts';
import projectStyles from '../projects.module.css';
import { ClusterList } from './cluster-list.tsx';
import { ClusterView } from './cluster-view.tsx';
import { WithDecisions } from './decisions-drawer.tsx';
import { decideWithUndo } from './decisions.ts';
import styles from './mastering.module.css';
import { lastRunOf, NotRunYet, RunButton } from './parts.tsx';

const PAGE = 100;
const SEARCH_DELAY = 200;

const shows = [
  { value: 'all', label: 'All clusters' },
  { value: 'duplicates', label: 'Several records' },
  { value: 'locked', label: 'Locked' },
] as const;

const sorts = [
  { value: 'size', label: 'Largest first' },
  { value: 'confidence', label: 'Least sure first' },
  { value: 'id', label: 'By ID' },
] as const;

export function ClustersTab(props: KindTabProps): ReactNode {
  if (lastRunOf(props.project) === undefined) return <NotRunYet icon={Boxes} title="No clusters yet" {...props} />;
  return <Clusters {...props} />;
}

function Clusters({ project: detail, run, isRunning }: KindTabProps): ReactNode {
  const { name: project, outOfDate, settings } = detail;
  const [query, setQuery] = useState<Required<ClusterQuery>>({ search: '', show: 'all', sort: 'size' });
  const [offset, setOffset] = useState(0);
  const [chosen, setChosen] = useState<number>();
  /** They stay ticked from one search or page to the next, but a run makes other clusters of them. */
  const [ticks, setTicks] = useState({ run: lastRunOf(detail), picked: [] as readonly ClusterSummary[] });
  const picked = ticks.run === lastRunOf(detail) ? ticks.picked : [];
  const setPicked = (now: readonly ClusterSummary[]): void => setTicks({ run: lastRunOf(detail), picked: now });
  const [isMerging, setMerging] = useState(false);
  const search = useDebounced(query.search, SEARCH_DELAY);
  const page = useCommand('mastering.clusters', { project, ...query, search, offset, limit: PAGE }, { live: true });
  const { total = 0, clusters = [] } = page.data ?? {};
  // A run can leave fewer clusters than the page starts at.
  if (page.isSuccess && !page.isPlaceholderData && offset > 0 && offset >= total) setOffset(0);
  const active = clusters.find(({ id }) => id === chosen) ?? clusters[0];

  function arrange(change: ClusterQuery): void {
    setQuery({ ...query, ...change });
    setOffset(0);
  }

  async function merge(): Promise<void> {
    const ids = picked.map(({ id }) => id);
    await decideWithUndo(project, { kind: 'merge', clusters: ids }, `The next run merges clusters ${ids.join(', ')}`);
    setPicked([]);
  }

  return (
    <WithDecisions project={project}>
      {(decisionsButton) => (
        <>
          <Toolbar>
            <SearchInput label="Search clusters" value={query.search} onChange={(text) => arrange({ search: text })} />
            <Select aria-label="Show" value={query.show} choices={shows} onChange={(show) => arrange({ show })} />
            <Select aria-label="Order" value={query.sort} choices={sorts} onChange={(sort) => arrange({ sort })} />
            <Spacer />
            <KeyButton
              letter="M"
              needs="curator"
              icon={Merge}
              title="Tick two or more clusters, with Space, to merge them"
              disabled={picked.length < 2}
              onClick={() => setMerging(true)}
            >
              <WideLabel>Merge</WideLabel>
            </KeyButton>
            <RunButton
              title="Run the project, to apply the decisions"
              run={run}
              isRunning={isRunning || outOfDate.length === 0}
            >
              <WideLabel>Apply</WideLabel>
            </RunButton>
            {decisionsButton}
          </Toolbar>
          <Loaded query={page}>
            {() =>
              active ? (
                <div className={styles.clusters}>
                  <ClusterList
                    clusters={clusters}
                    active={active}
                    onActivate={setChosen}
                    picked={picked}
                    onPick={setPicked}
                  />
                  <ClusterView project={project} ignored={settings.ignore} cluster={active} />
                </div>
              ) : (
                <EmptyState icon={SearchX} title="No cluster matches" text="Change the search, or show all clusters." />
              )
            }
          </Loaded>
          <StatusBar>
            <Pager offset={offset} size={PAGE} total={total} onChange={setOffset} />
            <Spacer />
            {picked.length > 0 && (
              <>
                <span role="status">{plural(picked.length, 'cluster')} ticked</span>
                <Button variant="ghost" onClick={() => setPicked([])}>
                  Clear
                </Button>
              </>
            )}
          </StatusBar>
          {isMerging && (
            <FormDialog
              title="Merge these clusters?"
              submitLabel={`Merge ${plural(picked.length, 'cluster')}`}
              canSubmit={picked.length > 1}
              onSubmit={merge}
              onClose={() => setMerging(false)}
            >
              <div className={projectStyles.outcome}>
                <ul aria-label="Clusters to merge">
                  {picked.map(({ id, label, size }) => (
                    <li key={id}>
                      {label || `Cluster ${id}`} ({plural(size, 'record')})
                    </li>
                  ))}
                </ul>
              </div>
            </FormDialog>
          )}
        </>
      )}
    </WithDecisions>
  );
}
