import { Lock, Shield, ShieldCheck } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { objectId } from '#shared/features/bulk-properties.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { ImportButton } from '#renderer/components/import-button.tsx';
import { NoMatches, SearchBox } from '#renderer/components/search/search-box.tsx';
import { href, type PrivacyTab } from '#renderer/navigation/route.ts';
import { Badge, EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { Page } from '#renderer/ui/layout.tsx';
import { attributeEntries, datasetEntries, type Entry } from './entries.ts';
import { EntryBrowser } from './entry-browser.tsx';
import { PropertyFileButtons } from './property-file-buttons.tsx';
import { SuggestionsTab } from './suggestions-tab.tsx';

const labels: readonly (readonly [PrivacyTab, string])[] = [
  ['attributes', 'Attributes'],
  ['unclassified', 'Unclassified'],
  ['datasets', 'Dataset defaults'],
  ['suggestions', 'Suggestions'],
];

export function PrivacyPage({ tab }: { tab: PrivacyTab }): ReactNode {
  const levels = useCommand('privacy.attributes', {});
  const properties = useCommand('property.list', {});
  const datasets = useCommand('dataset.list', {});
  const [search, setSearch] = useState('');
  const isSearching = search.trim() !== '';
  const result = useCommand('search.run', { text: search, everyAttribute: true }, { enabled: isSearching, live: true });
  const hits = isSearching ? result.data?.datasets : undefined;
  const all = useMemo(() => attributeEntries(levels.data ?? [], properties.data ?? []), [levels.data, properties.data]);
  const found = useMemo(() => {
    const ids = new Set(
      hits?.flatMap(({ name: dataset, attributes }) =>
        [null, ...attributes.map(({ name }) => name)].map((attribute) => objectId({ dataset, attribute })),
      ),
    );
    const matches = ({ id }: Entry): boolean => hits === undefined || ids.has(id);
    const attributes = all.filter(matches);
    return {
      attributes,
      unclassified: attributes.filter(({ level }) => level === 'Unclassified'),
      datasets: datasetEntries(datasets.data ?? []).filter(matches),
    };
  }, [all, datasets.data, hits]);
  const unready =
    [levels, properties, datasets].find(({ isSuccess }) => !isSuccess) ?? (result.isError ? result : undefined);

  function content(): ReactNode {
    if (unready) return <Loaded<unknown> query={unready}>{() => null}</Loaded>;
    if (datasets.data?.length === 0) {
      return (
        <EmptyState
          icon={Shield}
          title="Nothing to classify yet"
          text="Give attributes a level from P1 (public) to P4 (most sensitive), and all that is made from them inherits it."
        >
          <ImportButton />
        </EmptyState>
      );
    }
    if (tab === 'suggestions') {
      if (hasRights('curator')) return <SuggestionsTab attributes={all} />;
      return <EmptyState icon={Lock} title="Suggestions are for curators and admins" text="They set the levels." />;
    }
    return (
      <EntryBrowser
        key={tab}
        kind={tab === 'datasets' ? 'dataset' : 'attribute'}
        entries={found[tab]}
        search={<SearchBox label="Search by name or property" search={search} onChange={setSearch} />}
        empty={
          isSearching ? (
            <NoMatches title="Nothing matches" onChange={setSearch} />
          ) : (
            <EmptyState icon={ShieldCheck} tone="good" title="Every attribute is classified" />
          )
        }
      />
    );
  }

  return (
    <Page
      title="Privacy"
      actions={all.length > 0 && <PropertyFileButtons />}
      tabs={labels.map(([list, label]) => (
        <a key={list} href={href({ section: 'privacy', list })} aria-current={list === tab ? 'page' : undefined}>
          {label}
          {list !== 'suggestions' && !unready && <Badge>{formatCount(found[list].length)}</Badge>}
        </a>
      ))}
    >
      {content()}
    </Page>
  );
}
