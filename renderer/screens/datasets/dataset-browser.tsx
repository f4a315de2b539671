import { SearchX, Tags } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { PropertiesDrawer } from '#renderer/components/properties/properties-drawer.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import { SearchInput } from '#renderer/ui/fields.tsx';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { Spacer, StatusBar, Toolbar, WithDrawer } from '#renderer/ui/layout.tsx';
import type { DatasetSummary } from '#shared/model.ts';
import { DatasetList } from './dataset-list.tsx';
import { useDatasetTable } from './dataset-table.ts';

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
  const table = useDatasetTable(datasets, search);
  const { rows } = table.getRowModel();
  // What a search hides is never acted on.
  const selected = rows.filter(({ id }) => ids.has(id)).map(({ original }) => original.name);
  const remove = (): void => {
    if (selected.length > 0) onRemove(selected);
  };

  return (
    <WithDrawer
      drawer={propertiesOpen && <PropertiesDrawer datasets={selected} onClose={() => setPropertiesOpen(false)} />}
    >
      <Toolbar>
        <SearchInput label="Search datasets" value={search} onChange={setSearch} />
        <Spacer />
        {hasRights('curator') && controls(selected)}
        <Button icon={Tags} disabled={selected.length === 0} onClick={() => setPropertiesOpen(true)}>
          Open properties
        </Button>
      </Toolbar>
      {rows.length > 0 ? (
        <DatasetList
          table={table}
          selected={ids}
          onSelect={setIds}
          keys={hasRights('curator') ? { Delete: remove, Backspace: remove, F2: () => onRename?.(selected) } : {}}
        />
      ) : (
        <EmptyState
          icon={SearchX}
          title="No datasets match"
          text="The search looks at names, properties, tags and sources."
        >
          <Button onClick={() => setSearch('')}>Clear search</Button>
        </EmptyState>
      )}
      <StatusBar>
        <span>{plural(rows.length, 'dataset')}</span>
        {selected.length > 0 && <span>{formatCount(selected.length)} selected</span>}
      </StatusBar>
    </WithDrawer>
  );
}
