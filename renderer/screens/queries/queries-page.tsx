import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { ImportButton } from '#renderer/components/import-button.tsx';
import { href, type Route } from '#renderer/navigation/route.ts';
import { EmptyState, FailureState, Loaded } from '#renderer/ui/feedback.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { hasGaps } from '#shared/language/withheld.ts';
import { readQuery } from './builder/built-query.ts';
import {
  BuilderScreen,
  SavedScript,
  ScratchEditor,
  TransformScreen,
  WithheldQuery,
  type Frame,
} from './query-screens.tsx';
import { SavedQueries } from './saved-queries.tsx';

const views = [
  { view: undefined, label: 'Editor' },
  { view: 'builder', label: 'Query Builder' },
  { view: 'saved', label: 'Saved queries' },
] as const;

const parent = { label: 'Saved queries', href: href({ section: 'queries', view: 'saved' }) };

export function QueriesPage({ name, view }: Pick<Route, 'name' | 'view'>): ReactNode {
  const datasetList = useCommand('dataset.list', {});
  const queries = useCommand('query.list', {});
  const tabs = views.map((tab) => (
    <a
      key={tab.label}
      href={href({ section: 'queries', view: tab.view })}
      aria-current={tab.view === view ? 'page' : undefined}
    >
      {tab.label}
    </a>
  ));
  const frame: Frame = name === undefined ? { title: 'Queries', tabs } : { title: name, parent };
  const datasets = datasetList.data?.map((dataset) => dataset.name) ?? [];

  if (view === 'transform' && name !== undefined) return <TransformScreen dataset={name} datasets={datasets} />;
  const query = queries.data?.find((one) => one.name === name);
  if (query && datasetList.isSuccess) {
    if (hasGaps(query.script)) return <WithheldQuery frame={frame} datasets={datasets} query={query} />;
    if (query.builder === null || !readQuery(query.script))
      return <SavedScript frame={frame} datasets={datasets} query={query} />;
    return <BuilderScreen frame={frame} datasets={datasets} saved={query} />;
  }
  if (name === undefined && view !== 'saved' && datasets.length > 0) {
    if (view === 'builder') return <BuilderScreen frame={frame} datasets={datasets} />;
    return <ScratchEditor frame={frame} datasets={datasets} />;
  }

  const nothingToQuery = (
    <EmptyState
      icon={SquareTerminal}
      title="Nothing to query yet"
      text="A query reads your datasets and changes nothing. Import a file to start."
    >
      <ImportButton />
    </EmptyState>
  );
  return (
    <Page {...frame}>
      <Loaded query={datasetList}>
        {() => (
          <Loaded query={queries}>
            {(all) => {
              if (name !== undefined)
                return (
                  <FailureState failure={{ code: 'not-found', message: `There is no saved query named "${name}".` }} />
                );
              return view === 'saved' ? <SavedQueries queries={all} /> : nothingToQuery;
            }}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}
