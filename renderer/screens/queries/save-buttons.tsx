import { Save, Undo2 } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { call, queryClient, WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { QueryChart } from '#renderer/components/chart/query-chart.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import list from '#renderer/ui/list.module.css';
import { NameDialog } from '#renderer/ui/name-dialog.tsx';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import type { SetUnsaved } from '#renderer/ui/use-unsaved.ts';
import type { SavedQuery } from '#shared/features/dataflows.ts';

type SaveButtonsProps = Readonly<{
  /** Null while the query cannot be saved. */
  content: Omit<SavedQuery, 'name'> | null;
  /** For a query that has been saved before. */
  saved?: Readonly<{ name: string; unsaved: string | undefined; setUnsaved: SetUnsaved }>;
  /** For a page with another main action. */
  isSecondary?: boolean;
}>;

async function save(query: SavedQuery, previousName?: string): Promise<void> {
  await call('query.save', { query, previousName });
  // What is shown next reads the list, which must not be the one from before.
  await queryClient.invalidateQueries({ queryKey: [WORKSPACE_KEY, 'query.list'] });
  showToast(`Saved ${query.name}`);
}

export function SaveButtons({ content, saved, isSecondary }: SaveButtonsProps): ReactNode {
  const [naming, setNaming] = useState(false);
  const kept = use(QueryChart);
  const chart = kept?.chart;
  const dirty = saved !== undefined && (saved.unsaved !== undefined || chart !== kept?.saved);

  function forgetChanges(undoMessage?: string): void {
    saved?.setUnsaved(undefined, undoMessage);
    if (saved) kept?.setChart(kept.saved);
  }

  function saveNow(): void {
    if (!content) return;
    if (!saved) setNaming(true);
    else if (dirty) attempt(save({ name: saved.name, ...content, chart }, saved.name).then(() => forgetChanges()));
  }

  async function saveAs(name: string): Promise<void> {
    if (!content) return;
    await save({ name, ...content, chart });
    forgetChanges();
    navigate({ section: 'queries', name });
  }

  const revert = (): void => forgetChanges('Went back to the saved query');

  useShortcuts({ s: saveNow });
  return (
    <>
      {dirty && <small className={list.quiet}>Unsaved changes</small>}
      {dirty && <IconButton icon={Undo2} label="Go back to the saved query" onClick={revert} />}
      {saved && (
        <Button disabled={!content} onClick={() => setNaming(true)}>
          Save as…
        </Button>
      )}
      <Button
        variant={isSecondary ? 'plain' : 'primary'}
        icon={Save}
        title={shortcutLabel('S')}
        disabled={!content || (saved && !dirty)}
        onClick={saveNow}
      >
        {saved ? 'Save' : 'Save query'}
      </Button>
      {naming && <NameDialog title="Save query" onSubmit={saveAs} onClose={() => setNaming(false)} />}
    </>
  );
}
