import { Play } from 'lucide-react';
import { useMemo, useRef, useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import type { Embedding } from '#renderer/components/editor/embedding.ts';
import { MessageList } from '#renderer/components/editor/message-list.tsx';
import { Preview } from '#renderer/components/editor/preview.tsx';
import { ScriptEditor } from '#renderer/components/editor/script-editor.tsx';
import { SplitPane } from '#renderer/components/editor/split-pane.tsx';
import type { EditorHandle } from '#renderer/components/editor/steps/editor-handle.ts';
import { SCAN_DELAY } from '#renderer/components/grid/use-arranged-rows.ts';
import { ReadOnlyNotice } from '#renderer/components/privacy-levels/level-notices.tsx';
import { KeyField, ModeField, UpsertFields } from '#renderer/screens/import/write-choices.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { Field, TextField } from '#renderer/ui/fields.tsx';
import { formatTime, plural } from '#renderer/ui/format.ts';
import { Page, Toolbar } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { shortcutLabel, useShortcuts } from '#renderer/ui/shortcut.ts';
import { SuggestInput } from '#renderer/ui/suggest-input.tsx';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { Problem } from '#shared/errors.ts';
import {
  pipelineDefinition,
  wholeScript,
  type PipelineDefinition,
  type SavedPipeline,
} from '#shared/features/dataflows.ts';
import { hasGaps } from '#shared/language/withheld.ts';
import type { Finding, ScriptSource } from '#shared/view.ts';
import { parentOf, SaveControls, showSaved } from '../dataflows.tsx';
import styles from '../sources.module.css';
import { useForm } from '../use-form.ts';
import { RunStatus, usePipelineRun } from './pipeline-run.tsx';
import { splitMessages } from './pipeline-scripts.ts';
import { PipelineSource, RefreshFirst, sourceReading } from './pipeline-source.tsx';

const CHECK_DELAY = 250;

function lackingIn(
  { name, dataset, mode }: PipelineDefinition,
  key: readonly string[],
  broken: boolean,
): string | undefined {
  if (name.trim() === '') return 'Give it a name';
  if (dataset.trim() === '') return 'Name the destination';
  if (mode === 'upsert' && key.length === 0) return 'Choose a key';
  return broken ? 'Correct the script' : undefined;
}

export function PipelinePage({ saved }: { saved?: SavedPipeline }): ReactNode {
  const datasets = useCommand('dataset.list', {}).data ?? [];
  const components = useCommand('component.list', {}).data ?? [];
  const blank = {
    name: '',
    source: datasets[0] ? sourceReading(datasets[0].name) : '',
    script: '',
    dataset: '',
    mode: 'replace',
  } as const;
  const form = useForm(`pipeline ${saved?.id ?? 'new'}`, pipelineDefinition, saved ?? blank);
  const { value: pipeline, change } = form;
  const { source, script } = pipeline;
  const isWithheld = hasGaps(saved);
  const readOnly = isWithheld || !hasRights('curator');

  const whole = useMemo(() => wholeScript({ source, script }), [source, script]);
  const paused = useDebounced(whole, CHECK_DELAY) === whole;
  const check = useCommand('script.check', { source: whole }, { live: true, enabled: paused });
  // Without the last semicolon, these would be the columns before the last statement.
  const atEnd = useCommand(
    'script.check',
    { source: wholeScript({ source: whole.script, script: '' }) },
    { live: true, enabled: paused },
  );
  const checked = check.isPlaceholderData || isWithheld ? undefined : check.data;
  const problems = useMemo(() => checked && splitMessages(checked.problems, { source }), [checked, source]);
  const broken = check.data?.problems.some(({ severity }) => severity === 'error') ?? false;
  const [shown, setShown] = useState<ScriptSource | null>(null);
  const findings = useCommand(
    'script.findings',
    { source: whole },
    { live: true, enabled: useDebounced(shown, SCAN_DELAY) === whole },
  );
  const messages = splitMessages(
    isWithheld ? [] : [...(check.data?.problems ?? []), ...(broken ? [] : (findings.data ?? []))],
    pipeline,
  );

  const destination = datasets.find(({ name }) => name === pipeline.dataset.trim());
  const described = useCommand(
    'dataset.describe',
    { dataset: destination?.name ?? '' },
    { enabled: destination !== undefined },
  );
  const key = pipeline.key ?? described.data?.key ?? [];
  const lacking = lackingIn(pipeline, key, broken);
  const isOwnDestination = saved?.lastRunAt && saved.dataset === destination?.name;

  async function save(): Promise<void> {
    await call('pipeline.save', { pipeline, previousName: saved?.name });
    await showSaved('pipeline', pipeline.name);
    form.settle();
  }

  const run = usePipelineRun(async () => {
    if (form.dirty) await save();
    return pipeline.name.trim();
  });
  const canRun = saved !== undefined && lacking === undefined && !run.task.progress;
  useShortcuts({ enter: () => canRun && run.start() });

  function pickSource(picked: string): void {
    const component = components.find(({ dataset }) => dataset !== null && sourceReading(dataset) === picked);
    const wasTyped = !datasets.some(({ name }) => sourceReading(name) === source.trim());
    change(
      { source: picked, ...((component ?? pipeline.readComponent) && { readComponent: component?.name ?? '' }) },
      wasTyped ? 'Replaced the source' : undefined,
    );
  }

  return (
    <Page
      title={saved?.name ?? 'New pipeline'}
      parent={parentOf('pipeline')}
      actions={
        <>
          {saved?.lastRunAt && !form.dirty && (
            <small className={list.quiet}>Last run {formatTime(saved.lastRunAt)}</small>
          )}
          <SaveControls kind="pipeline" isNew={!saved} form={form} lacking={lacking} onSave={save} />
          {saved && (
            <Button
              needs="curator"
              variant="primary"
              icon={Play}
              title={`Save and run (${shortcutLabel('Enter')})`}
              disabled={!canRun}
              onClick={() => run.start()}
            >
              Run
            </Button>
          )}
        </>
      }
    >
      {isWithheld && <ReadOnlyNotice />}
      <RunStatus run={run} />
      <div className={styles.editor}>
        <fieldset className={styles.settings} disabled={readOnly}>
          <TextField label="Name" autoFocus={!saved} value={pipeline.name} onChange={(name) => change({ name })} />
          <PipelineSource source={source} onChange={pickSource} />
          <RefreshFirst value={pipeline.readComponent} onChange={(readComponent) => change({ readComponent })} />
          <Field label="Destination">
            {(id) => (
              <SuggestInput
                id={id}
                placeholder="A new or existing dataset"
                value={pipeline.dataset}
                suggestions={datasets.filter(({ derived }) => !derived).map(({ name }) => name)}
                onChange={(dataset) => change({ dataset })}
              />
            )}
          </Field>
          <ModeField mode={pipeline.mode} onChange={(mode) => change({ mode })} />
          {destination && pipeline.mode === 'replace' && !isOwnDestination && (
            <Note tone="warn">
              A run replaces the {plural(destination.rowCount, 'row')} that {destination.name} has now.
            </Note>
          )}
          <KeyField
            value={key}
            current={described.data?.key}
            attributes={
              atEnd.data?.columns
                .filter(({ hidden, qualifier }) => !hidden && qualifier === null)
                .map(({ name }) => name) ?? []
            }
            onChange={(chosen) => change({ key: chosen })}
          />
          <UpsertFields
            mode={pipeline.mode}
            absent={pipeline.absent}
            handEdits={pipeline.handEdits}
            onChange={change}
          />
        </fieldset>
        <div className={styles.scripts}>
          <SplitPane
            top={
              <fieldset className={styles.pieces} disabled={readOnly}>
                <Piece
                  embedding={{ label: 'Source', placeholder: 'For example: USE "orders.csv";' }}
                  remark="Its rows are the raw source records"
                  script={source}
                  problems={problems?.source ?? null}
                  messages={messages.source}
                  onChange={(typed) => change({ source: typed })}
                />
                <Piece
                  embedding={{
                    label: 'Script',
                    placeholder: 'For example: FILTER amount > 0;',
                    before: wholeScript({ source, script: '' }).script,
                  }}
                  remark="Optional"
                  script={script}
                  problems={problems?.script ?? null}
                  messages={messages.script}
                  onChange={(typed) => change({ script: typed })}
                />
              </fieldset>
            }
            bottom={<Preview source={whole} onShown={setShown} hasGaps={isWithheld} />}
          />
        </div>
      </div>
    </Page>
  );
}

type PieceProps = Readonly<{
  embedding: Embedding;
  remark: string;
  script: string;
  problems: readonly Problem[] | null;
  messages: readonly (Finding | Problem)[];
  onChange: (script: string) => void;
}>;

function Piece({ remark, messages, ...props }: PieceProps): ReactNode {
  const editor = useRef<EditorHandle>(null);
  return (
    <div role="group" aria-label={`${props.embedding.label} pane`}>
      <Toolbar>
        <h2>{props.embedding.label}</h2>
        <small className={list.quiet}>{remark}</small>
      </Toolbar>
      <ScriptEditor ref={editor} {...props} />
      <MessageList script={props.script} messages={messages} onSelect={(span) => editor.current?.select(span)} />
    </div>
  );
}
