import { Tags } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { failureOf } from '#renderer/api/failure.ts';
import { hasRights, storageKey } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { SelectionDrawer } from '#renderer/components/properties/properties-drawer.tsx';
import { Facets } from '#renderer/components/search/facets.tsx';
import { NoMatches, SearchBox } from '#renderer/components/search/search-box.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { FailureState } from '#renderer/ui/feedback.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { Spacer, StatusBar, Toolbar, WithDrawer } from '#renderer/ui/layout.tsx';
import type { DatasetSummary } from '#shared/model.ts';
import { DatasetList } from './dataset-list.tsx';
import { useDatasetTable } from './dataset-table.ts';
import styles from './datasets.module.css';
import { groupingChoices, inGroups, type Grouping } from './grouping.ts';

const LISTED_ATTRIBUTES = 5;

type DatasetBrowserProps = Readonly<{
  datasets: readonly DatasetSummary[];
  /** Toolbar controls for the selected names. */
  controls: (selected: string[]) => ReactNode;
  /** What the Delete key does. */
  onRemove: (selected: string[]) => void;
  /** What F2 does. */
  onRename?: (selected: string[]) => void;
}>;

/** The Datasets grid with its search and properties drawer, for the workspace or for one project. */
export function DatasetBrowser({ datasets, controls, onRemove, onRename }: DatasetBrowserProps): ReactNode {
  const [search, setSearch] = useState('');
  const [propertiesOpen, setPropertiesOpen] = useState(false);
  const [ids, setIds] = useState<ReadonlySet<string>>(new Set());
  const [chosenGrouping, setGrouping] = useState<Grouping>(() => localStorage.getItem(storageKey('grouping')));
  const groupings = useMemo(() => groupingChoices(datasets), [datasets]);
  const grouping = groupings.some(({ value }) => value === chosenGrouping) ? chosenGrouping : null;
  const within = useMemo(() => datasets.map(({ name }) => name), [datasets]);
  const result = useCommand('search.run', { text: search, within, attributeLimit: LISTED_ATTRIBUTES }, { live: true });
  const isSearching = search.trim() !== '';
  const found = useMemo(
    () => (isSearching && result.data ? new Map(result.data.datasets.map((one) => [one.name, one])) : null),
    [isSearching, result.data],
  );
  const table = useDatasetTable(
    useMemo(() => datasets.filter(({ name }) => found?.has(name) ?? true), [datasets, found]),
  );
  const sorted = table.getRowModel().rows;
  const rows = useMemo(() => (grouping === null ? sorted : inGroups(sorted, grouping)), [sorted, grouping]);
  // What a search hides is never acted on.
  const selected = rows.filter(({ id }) => ids.has(id)).map(({ original }) => original.name);
  const remove = (): void => {
    const isBehind = isSearching && (result.isPending || result.isPlaceholderData);
    if (selected.length > 0 && !isBehind) onRemove(selected);
  };

  function group(key: Grouping): void {
    setGrouping(key);
    localStorage.setItem(storageKey('grouping'), key ?? '');
  }

  return (
    <WithDrawer
      drawer={
        propertiesOpen && (
          <SelectionDrawer
            objects={selected.map((dataset) => ({ dataset, attribute: null }))}
            onClose={() => setPropertiesOpen(false)}
          />
        )
      }
    >
      <Toolbar>
        <SearchBox label="Search datasets" search={search} onChange={setSearch} />
        <Spacer />
        {hasRights('curator') && controls(selected)}
        <Button icon={Tags} disabled={selected.length === 0} onClick={() => setPropertiesOpen(true)}>
          Open properties
        </Button>
      </Toolbar>
      {datasets.length > 1 && (
        <div className={styles.narrowing}>
          <Facets
            facets={result.data?.facets ?? []}
            ownMenus={propertiesOpen ? 2 : 4}
            search={search}
            onChange={setSearch}
          />
          <Select aria-label="Group by" value={grouping} choices={groupings} onChange={group} />
        </div>
      )}
      {isSearching && result.isError ? (
        <FailureState failure={failureOf(result.error)} />
      ) : rows.length > 0 ? (
        <DatasetList
          {...{ table, rows, found, grouping }}
          selected={ids}
          onSelect={setIds}
          keys={hasRights('curator') ? { Delete: remove, Backspace: remove, F2: () => onRename?.(selected) } : {}}
        />
      ) : (
        <NoMatches title="No datasets match" onChange={setSearch} />
      )}
      <StatusBar>
        <span>
          {found && `${formatCount(rows.length)} of `}
          {plural(datasets.length, 'dataset')}
        </span>
        {selected.length > 0 && <span>{formatCount(selected.length)} selected</span>}
      </StatusBar>
    </WithDrawer>
  );
}
