import {
  ArchiveRestore,
  BookOpen,
  BookText,
  FolderSync,
  Moon,
  Plus,
  RefreshCw,
  ScrollText,
  Shield,
  Sun,
  Table2,
  TableProperties,
  Upload,
  Users,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { refresh } from '#renderer/components/status/use-refresh.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import { actions, openOverlay } from '#renderer/navigation/actions.ts';
import { places } from '#renderer/navigation/places.ts';
import { attributesRoute, dataflowRoute, exportRoute, navigate, sections } from '#renderer/navigation/route.ts';
import { Dialog } from '#renderer/ui/dialog.tsx';
import { SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import { shortcutLabel } from '#renderer/ui/shortcut.ts';
import { setTheme } from '#renderer/ui/theme.ts';
import { filterByWords, MAX_SEARCH_LENGTH, type FoundDataset } from '#shared/features/search.ts';
import type { Role } from '#shared/features/users.ts';

const MAX_SHOWN = 60;
const ATTRIBUTES_PER_DATASET = 5;

type Entry = Readonly<{ label: string; icon: LucideIcon; detail?: string; needs?: Role; run: () => void }>;

const commands: readonly Entry[] = [
  { label: 'Import files', icon: Upload, detail: shortcutLabel('O'), needs: 'curator', run: actions['import-files'] },
  { label: 'Read a folder', icon: FolderSync, needs: 'curator', run: actions['read-folder'] },
  { label: 'Refresh all', icon: RefreshCw, needs: 'curator', run: () => attempt(refresh()) },
  { label: 'New project', icon: Plus, needs: 'curator', run: actions['new-project'] },
  ...sections.map((section) => {
    const { label, icon, key } = places[section];
    return { label: `Go to ${label}`, icon, detail: shortcutLabel(key), run: actions[`show-${section}`] };
  }),
  { label: 'Export the data dictionary', icon: BookText, run: () => openOverlay({ kind: 'dictionary' }) },
  { label: 'Open the example', icon: BookOpen, needs: 'curator', run: actions['open-example'] },
  {
    label: 'Show what was recently deleted',
    icon: ArchiveRestore,
    run: () => navigate({ section: 'datasets', view: 'deleted' }),
  },
  {
    label: 'Show unclassified attributes',
    icon: Shield,
    run: () => navigate({ section: 'privacy', list: 'unclassified' }),
  },
  {
    label: 'Suggest privacy levels',
    icon: Shield,
    needs: 'curator',
    run: () => navigate({ section: 'privacy', list: 'suggestions' }),
  },
  {
    label: 'Manage users, or view as one',
    icon: Users,
    needs: 'admin',
    run: () => navigate({ section: 'settings', pane: 'users' }),
  },
  {
    label: 'Show the audit log',
    icon: ScrollText,
    needs: 'curator',
    run: () => navigate({ section: 'settings', pane: 'audit' }),
  },
  { label: 'Use the light theme', icon: Sun, run: () => setTheme('light') },
  { label: 'Use the dark theme', icon: Moon, run: () => setTheme('dark') },
];

function datasetEntry(name: string): Entry {
  return { label: name, icon: Table2, detail: 'Dataset', run: () => navigate({ section: 'datasets', name }) };
}

export function CommandPalette({ onClose }: { onClose: () => void }): ReactNode {
  const projects = useCommand('project.list', {}).data ?? [];
  const datasets = useCommand('dataset.list', {}).data ?? [];
  const queries = useCommand('query.list', {}).data ?? [];
  const uploaders = useCommand('uploader.list', {}).data ?? [];
  const pipelines = useCommand('pipeline.list', {}).data ?? [];
  const components = useCommand('component.list', {}).data ?? [];
  const exports = useCommand('export.list', {}).data ?? [];
  const sources = [
    [pipelines, 'pipeline', 'Pipeline'],
    [components, 'read component', 'Read component'],
    [uploaders, 'uploader', 'Uploader'],
  ] as const;
  const entries: Entry[] = [
    ...commands.filter(({ needs = 'analyst' }) => hasRights(needs)),
    ...projects.map(({ name }) => ({
      label: name,
      icon: places.projects.icon,
      detail: 'Project',
      run: () => navigate({ section: 'projects', name }),
    })),
    ...datasets.map(({ name }) => datasetEntry(name)),
    ...queries.map(({ name }) => ({
      label: name,
      icon: places.queries.icon,
      detail: 'Query',
      run: () => navigate({ section: 'queries', name }),
    })),
    ...exports.map(({ id, definition }) => ({
      label: definition.name,
      icon: places.exports.icon,
      detail: 'Saved export',
      run: () => navigate(exportRoute(id)),
    })),
    ...sources.flatMap(([all, kind, detail]) =>
      all.map(({ id, name }) => ({
        label: name,
        icon: places.sources.icon,
        detail,
        run: () => navigate(dataflowRoute({ kind, id })),
      })),
    ),
  ];
  return (
    <Dialog title="Command palette" shape="palette" onClose={onClose}>
      <SearchList label="Find a dataset, attribute, project or command">
        {(search) => <Matches entries={entries} search={search} onClose={onClose} />}
      </SearchList>
    </Dialog>
  );
}

function foundEntries({ name, matchesItself, attributes }: FoundDataset): Entry[] {
  const attributeEntries = attributes.map((attribute) => ({
    label: attribute.name,
    icon: TableProperties,
    detail: `Attribute of ${name}`,
    run: () => navigate(attributesRoute(name, attribute.name)),
  }));
  return matchesItself ? [datasetEntry(name), ...attributeEntries] : attributeEntries;
}

type MatchesProps = Readonly<{ entries: readonly Entry[]; search: string; onClose: () => void }>;

/** Names are matched at once, so that Enter need not wait. What the search finds besides follows them. */
function Matches({ entries, search, onClose }: MatchesProps): ReactNode {
  const request = { text: search.slice(0, MAX_SEARCH_LENGTH), attributeLimit: ATTRIBUTES_PER_DATASET };
  const found = useCommand('search.run', request, { enabled: search.trim() !== '' }).data?.datasets ?? [];
  const all = [
    ...filterByWords(entries, search, ({ label }) => label),
    ...found.slice(0, MAX_SHOWN).flatMap(foundEntries),
  ];
  const distinct = new Map(all.map((entry) => [`${entry.detail} ${entry.label}`, entry]));
  return [...distinct].slice(0, MAX_SHOWN).map(([id, { label, icon, detail, run }]) => (
    <SearchItem
      key={id}
      id={id}
      icon={icon}
      detail={detail}
      onSelect={() => {
        onClose();
        run();
      }}
    >
      {label}
    </SearchItem>
  ));
}
