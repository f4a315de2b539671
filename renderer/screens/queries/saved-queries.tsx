import { Blocks, Bookmark, Pencil, SquareTerminal, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { href, navigate } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { NameDialog } from '#renderer/ui/name-dialog.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import type { SavedQuery } from '#shared/features/dataflows.ts';
import { hasGaps } from '#shared/language/withheld.ts';

async function deleteQuery(query: SavedQuery): Promise<void> {
  await call('query.delete', { query: query.name });
  offerUndo(`Deleted ${query.name}`, () => call('query.save', { query }));
}

export function SavedQueries({ queries }: { queries: readonly SavedQuery[] }): ReactNode {
  const [renamed, setRenamed] = useState<SavedQuery | null>(null);
  if (queries.length === 0) {
    return (
      <EmptyState
        icon={Bookmark}
        title="No saved queries yet"
        text="Save a query from the editor or the Query Builder, and it is here to run again."
      >
        <Button icon={Blocks} onClick={() => navigate({ section: 'queries', view: 'builder' })}>
          Build a query
        </Button>
      </EmptyState>
    );
  }
  return (
    <>
      <List
        label="Saved queries"
        columns="minmax(0, 2fr) 110px minmax(0, 4fr) 58px"
        head={
          <>
            <Heading>Name</Heading>
            <Heading>Made in</Heading>
            <Heading>Script</Heading>
            <div role="cell" />
          </>
        }
      >
        {queries.map((query) => {
          const { name, script, builder } = query;
          return (
            <div key={name} role="row" className={list.row}>
              <div role="cell" className={list.inline}>
                {builder === null ? <SquareTerminal /> : <Blocks />}
                <a className={list.link} href={href({ section: 'queries', name })}>
                  {name}
                </a>
              </div>
              <div role="cell" className={list.quiet}>
                {builder === null ? 'Editor' : 'Query Builder'}
              </div>
              <div role="cell" className={list.quiet} title={script}>
                <code>{script}</code>
              </div>
              <div role="cell">
                <IconButton
                  icon={Pencil}
                  label={`Rename ${name}`}
                  disabled={hasGaps(script)}
                  onClick={() => setRenamed(query)}
                />
                <IconButton
                  needs="curator"
                  icon={Trash2}
                  label={`Delete ${name}`}
                  disabled={hasGaps(script)}
                  onClick={() => attempt(deleteQuery(query))}
                />
              </div>
            </div>
          );
        })}
      </List>
      {renamed && (
        <NameDialog
          title="Rename query"
          initial={renamed.name}
          onSubmit={(name) => call('query.save', { query: { ...renamed, name }, previousName: renamed.name })}
          onClose={() => setRenamed(null)}
        />
      )}
    </>
  );
}
