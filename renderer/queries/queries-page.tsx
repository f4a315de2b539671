import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { LazyEditor } from '#renderer/editor/lazy-editor.ts';
import { useDraft } from '#renderer/editor/use-draft.ts';
import { ImportButton } from '#renderer/import/import-button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { scriptName } from '#shared/language/tokens.ts';

export function QueriesPage(): ReactNode {
  const datasets = useCommand('dataset.list', {});
  const first = datasets.data?.[0];
  const draft = useDraft(null, first ? `USE ${scriptName(first.name)};\n` : '');
  return (
    <Page title="Queries">
      <Loaded query={datasets}>
        {(all) =>
          first ? (
            <Loaded query={draft.stored}>
              {() => <LazyEditor draft={draft} datasets={all.map(({ name }) => name)} />}
            </Loaded>
          ) : (
            <EmptyState
              icon={SquareTerminal}
              title="Nothing to query yet"
              text="A query reads your datasets and changes nothing. Import a file to start."
            >
              <ImportButton />
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}
