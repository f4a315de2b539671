import { Lock, SearchX, Shield, ShieldCheck } from 'lucide-react';
import { useDeferredValue, useMemo, useState, type ReactNode } from 'react';
import { isPrivacyKey } from '#shared/features/privacy.ts';
import type { KeyAndValue } from '#shared/features/property-keys.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { ImportButton } from '#renderer/components/import-button.tsx';
import { href, type PrivacyTab } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Badge, EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { SearchInput } from '#renderer/ui/fields.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { Page } from '#renderer/ui/layout.tsx';
import { attributeEntries, datasetEntries, type Entry } from './entries.ts';
import { EntryBrowser } from './entry-browser.tsx';
import { PropertyFileButtons } from './property-file-buttons.tsx';
import { SuggestionsTab } from './suggestions-tab.tsx';

type Searched = Pick<Entry, 'dataset' | 'attribute' | 'level' | 'properties' | 'inherited'>;

const TERM = /("[^"]*"?|[^\s="]+)(?:\s*(=)\s*("[^"]*"?|\S*))?/g;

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
  const sought = useDeferredValue(search);
  const all = useMemo(() => attributeEntries(levels.data ?? [], properties.data ?? []), [levels.data, properties.data]);
  const found = useMemo(() => {
    const matches = matcherOf(sought);
    const attributes = all.filter(matches);
    return {
      attributes,
      unclassified: attributes.filter(({ level }) => level === 'Unclassified'),
      datasets: datasetEntries(datasets.data ?? []).filter(matches),
    };
  }, [all, datasets.data, sought]);
  const unready = [levels, properties, datasets].find(({ isSuccess }) => !isSuccess);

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
        search={
          <SearchInput
            label="Search by name or property"
            placeholder="Name or key=value"
            value={search}
            onChange={setSearch}
          />
        }
        empty={
          sought.trim() === '' ? (
            <EmptyState icon={ShieldCheck} tone="good" title="Every attribute is classified" />
          ) : (
            <EmptyState
              icon={SearchX}
              title="Nothing matches"
              text={'Search by name, or by a whole value: owner=finance, privacy=P3, team="data office".'}
            >
              <Button onClick={() => setSearch('')}>Clear search</Button>
            </EmptyState>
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

function unquoted(text: string): string {
  return text.replace(/^"|"$/g, '');
}

/**
 * Every term must hold. A word is looked for in names and property values. `key=value` takes the whole value, `key=`
 * any, and `privacy=` goes by the level that applies, tagged or not. Quotes keep spaces; letter case does not matter.
 */
function matcherOf(search: string): (entry: Searched) => boolean {
  const tests = Array.from(search.toLowerCase().matchAll(TERM), ([, first = '', equals, second = '']) =>
    equals ? hasProperty(unquoted(first), unquoted(second)) : hasWord(unquoted(first)),
  );
  return (entry) => tests.every((test) => test(entry));
}

function hasWord(word: string): (entry: Searched) => boolean {
  const holds = (text: string | null): boolean => text?.toLowerCase().includes(word) ?? false;
  return ({ dataset, attribute, properties }) =>
    holds(attribute) || holds(dataset) || properties.some(({ value }) => holds(value));
}

function hasProperty(key: string, value: string): (entry: Searched) => boolean {
  const fits = (text: string): boolean => value === '' || text.toLowerCase() === value;
  if (isPrivacyKey(key)) return ({ level }) => fits(level);
  const hasKey = (property: KeyAndValue): boolean => property.key.toLowerCase() === key;
  return ({ properties, inherited }) =>
    (properties.some(hasKey) ? properties : inherited).some((property) => hasKey(property) && fits(property.value));
}
