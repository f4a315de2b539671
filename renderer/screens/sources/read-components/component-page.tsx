import { FolderX, RefreshCw, Undo2 } from 'lucide-react';
import { useMemo, useRef, useState, type ReactNode } from 'react';
import { call, queryClient, WORKSPACE_KEY } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { MessageList } from '#renderer/components/editor/message-list.tsx';
import { ScriptEditor } from '#renderer/components/editor/script-editor.tsx';
import type { EditorHandle } from '#renderer/components/editor/steps/editor-handle.ts';
import { ReadOnlyNotice, WithheldPreview } from '#renderer/components/privacy-levels/level-notices.tsx';
import { useDroppedFolder } from '#renderer/navigation/dropped-folder.ts';
import { href, navigate } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded, ProgressBar } from '#renderer/ui/feedback.tsx';
import { TextField } from '#renderer/ui/fields.tsx';
import { Page } from '#renderer/ui/layout.tsx';
import { ReadOnlyHint } from '#renderer/ui/read-only-hint.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import { useIsMounted } from '#renderer/ui/use-is-mounted.ts';
import { useUnsaved } from '#renderer/ui/use-unsaved.ts';
import type { FolderConnection, ReadComponent } from '#shared/features/read-components.ts';
import { hasGaps } from '#shared/language/withheld.ts';
import { ComponentForm } from './component-form.tsx';
import { ComponentYaml, newComponent } from './component-yaml.ts';
import { ConnectionDialog } from './connection-dialog.tsx';
import { createYamlEditor } from './create-yaml-editor.ts';
import { FolderPreview } from './folder-preview.tsx';
import styles from './read-components.module.css';
import { showRefresh } from './show-refresh.ts';

const PREVIEW_DELAY = 300;
const LIST = { section: 'sources', kind: 'read component' } as const;
const PARENT = { label: 'Read components', href: href(LIST) };

export function ComponentPage({ id }: { id: number | 'new' }): ReactNode {
  const components = useCommand('component.list', {});
  const connections = useCommand('connection.list', {});
  const dropCount = useDroppedFolder(({ count }) => count);
  return (
    <Loaded query={components}>
      {(all) =>
        id !== 'new' && !all.some((one) => one.id === id) ? (
          <Page title="Not found" parent={PARENT}>
            <EmptyState icon={FolderX} title="This read component has been deleted" />
          </Page>
        ) : (
          <Loaded query={connections}>
            {(folders) => (
              <Editor
                key={`${id} ${dropCount}`}
                saved={all.find((one) => one.id === id)}
                all={all}
                connections={folders}
              />
            )}
          </Loaded>
        )
      }
    </Loaded>
  );
}

type EditorProps = Readonly<{
  saved: ReadComponent | undefined;
  all: readonly ReadComponent[];
  connections: readonly FolderConnection[];
}>;

function Editor({ saved, all, connections }: EditorProps): ReactNode {
  const dropped = useDroppedFolder(({ folder }) => (saved ? null : folder));
  const known = dropped ? connections.find(({ root }) => root === dropped.path) : connections[0];
  const [draft, setDraft, settle] = useUnsaved(`component ${saved?.id ?? `new ${dropped?.name ?? ''}`}`);
  const [blank] = useState(() => newComponent(known?.name ?? ''));
  const yaml = draft ?? saved?.yaml ?? blank;
  const setYaml = (text: string): void => setDraft(text === saved?.yaml ? undefined : text);
  const isWithheld = hasGaps(saved?.yaml);
  const readOnly = isWithheld || !hasRights('curator');
  const [adding, setAdding] = useState(!saved && !known && draft === undefined && !readOnly);
  const [ownName, setName] = useState(saved?.name);

  const parsed = useMemo(() => ComponentYaml.parse(yaml), [yaml]);
  const edit = (change: (fresh: ComponentYaml) => ComponentYaml): void => {
    const fresh = ComponentYaml.parse(yaml);
    if (fresh) setYaml(change(fresh).toString());
  };
  const name = ownName ?? parsed?.text(['connection']) ?? '';
  const isTaken = !saved && all.some((other) => other.name === name.trim());
  const lacksFolder = parsed?.text(['connection']) === '';

  const settled = useDebounced(yaml, PREVIEW_DELAY);
  const preview = useCommand(
    'component.preview',
    { yaml: settled },
    { live: true, enabled: !lacksFolder && !isWithheld },
  );
  const failure = preview.error ? failureOf(preview.error) : (preview.data?.failure ?? null);
  const isCurrent = settled === yaml && !preview.isPlaceholderData;
  const script = failure?.script;
  const problems = useMemo(() => script?.problems ?? [], [script]);
  const editor = useRef<EditorHandle>(null);

  const task = useTask();
  const isMounted = useIsMounted();
  const run = async (): Promise<void> => {
    showRefresh(await task.run((options) => call('component.run', { component: name, yaml }, options)));
    // The saved text takes the draft's place, so the list must have it first.
    await queryClient.refetchQueries({ queryKey: [WORKSPACE_KEY, 'component.list'] });
    settle();
    if (!saved && isMounted()) navigate(LIST);
  };
  const revert = (): void => setDraft(undefined, 'Dropped the changes');
  const isChanged = yaml !== saved?.yaml;
  const actions = task.progress ? (
    <ProgressBar progress={task.progress} onCancel={task.cancel} />
  ) : (
    <>
      <ReadOnlyHint />
      {saved && isChanged && (
        <>
          <small className={styles.hint}>Unsaved changes</small>
          <IconButton icon={Undo2} label="Drop the changes" onClick={revert} />
        </>
      )}
      <Button
        needs="curator"
        variant="primary"
        icon={RefreshCw}
        disabled={isWithheld || isTaken || lacksFolder || name.trim() === ''}
        onClick={() => attempt(run())}
      >
        {isChanged ? 'Save and read' : 'Refresh'}
      </Button>
    </>
  );

  return (
    <Page title={saved?.name ?? 'New read component'} parent={PARENT} actions={actions}>
      {isWithheld && <ReadOnlyNotice />}
      <div className={styles.page}>
        <section className={styles.settings} aria-label="Settings" tabIndex={readOnly ? 0 : undefined}>
          <fieldset className={styles.form} disabled={readOnly}>
            {!saved && (
              <TextField
                label={isTaken ? 'Name (another read component has this one)' : 'Name'}
                value={name}
                onChange={setName}
                aria-invalid={isTaken}
              />
            )}
            {parsed ? (
              <ComponentForm
                yaml={parsed}
                edit={edit}
                connections={connections}
                preview={preview.data}
                onAddConnection={() => setAdding(true)}
              />
            ) : (
              <p className={styles.hint}>The form comes back once the YAML can be read.</p>
            )}
          </fieldset>
        </section>
        <fieldset className={styles.yaml} aria-label="Definition" disabled={readOnly}>
          <ScriptEditor
            ref={editor}
            script={yaml}
            problems={isCurrent ? problems : null}
            onChange={setYaml}
            createView={createYamlEditor}
          />
          <MessageList
            script={script?.source ?? ''}
            messages={problems}
            onSelect={(span) => editor.current?.select(span)}
          />
        </fieldset>
        {isWithheld ? (
          <div className={styles.rows}>
            <WithheldPreview />
          </div>
        ) : (
          <FolderPreview preview={preview.data} failure={failure} lacksFolder={lacksFolder} isStale={!isCurrent} />
        )}
      </div>
      {adding && (
        <ConnectionDialog
          folder={dropped}
          onAdded={(added) => edit((fresh) => fresh.set(['connection'], added))}
          onClose={() => setAdding(false)}
        />
      )}
    </Page>
  );
}
