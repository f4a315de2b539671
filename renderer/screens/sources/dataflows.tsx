import type { UseQueryResult } from '@tanstack/react-query';
import { Save, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { call, queryClient, WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { dataflowRoute, href, navigate } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { FailureState, Loaded } from '#renderer/ui/feedback.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { ReadOnlyHint } from '#renderer/ui/read-only-hint.tsx';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { attempt, offerUndo, showToast } from '#renderer/ui/toasts.ts';
import type { DataflowRef } from '#shared/features/history.ts';
import type { Form } from './use-form.ts';

// What uploaders and pipelines have in common.

type Kind = DataflowRef['kind'];

export function parentOf(kind: Kind): Readonly<{ label: string; href: string }> {
  return { label: kind === 'uploader' ? 'Uploaders' : 'Pipelines', href: href({ section: 'sources', kind }) };
}

export async function deleteDataflow(kind: Kind, name: string): Promise<void> {
  const { id } = await {
    uploader: () => call('uploader.delete', { uploader: name }),
    pipeline: () => call('pipeline.delete', { pipeline: name }),
    'read component': () => call('component.delete', { component: name }),
  }[kind]();
  offerUndo(`Deleted ${name}`, () => call('dataflow.undelete', { id }));
}

/** After a save: waits for the list to have it, so that nothing stale is shown, and leads to its page. */
export async function showSaved(kind: 'uploader' | 'pipeline', name: string): Promise<void> {
  const command = `${kind}.list` as const;
  const all = await call(command, {});
  queryClient.setQueryData([WORKSPACE_KEY, command, {}], all);
  const saved = all.find((one) => one.name === name.trim().normalize());
  showToast(`Saved ${name}`);
  navigate(saved ? dataflowRoute({ kind, id: saved.id }) : { section: 'sources', kind });
}

/** Stands in for a page whose subject is still loading, or is not there. */
export function MissingDataflow({ kind, query }: { kind: Kind; query: UseQueryResult }): ReactNode {
  const hint = 'Rows that it wrote keep its name in their metadata.';
  return (
    <Page title={kind === 'uploader' ? 'Uploader' : 'Pipeline'} parent={parentOf(kind)}>
      <Loaded query={query}>
        {() => <FailureState failure={{ code: 'not-found', message: `This ${kind} has been deleted.`, hint }} />}
      </Loaded>
    </Page>
  );
}

type SaveControlsProps = Readonly<{
  kind: Kind;
  isNew: boolean;
  form: Pick<Form<object>, 'dirty' | 'revert'>;
  /** What has to be done before it can be saved. */
  lacking: string | undefined;
  onSave: () => Promise<void>;
}>;

export function SaveControls({ kind, isNew, form, lacking, onSave }: SaveControlsProps): ReactNode {
  const wanted = hasRights('curator') && (isNew || form.dirty);
  const save = (): void => (wanted && lacking === undefined ? attempt(onSave()) : undefined);
  useShortcuts({ s: save });
  if (!wanted) return <ReadOnlyHint />;
  return (
    <>
      <small className={list.quiet}>{lacking ?? (isNew ? '' : 'Unsaved changes')}</small>
      {form.dirty && <IconButton icon={Undo2} label="Drop the changes" onClick={form.revert} />}
      <Button
        variant={isNew ? 'primary' : 'plain'}
        icon={Save}
        title={shortcutLabel('S')}
        disabled={lacking !== undefined}
        onClick={save}
      >
        {isNew ? `Create ${kind}` : 'Save'}
      </Button>
    </>
  );
}
