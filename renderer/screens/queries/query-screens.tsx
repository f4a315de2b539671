import { Eraser } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { LazyEditor } from '#renderer/components/editor/lazy-editor.ts';
import { useDraft } from '#renderer/components/editor/use-draft.ts';
import { ReadOnlyNotice } from '#renderer/components/privacy-levels/level-notices.tsx';
import { href } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { useUnsaved } from '#renderer/ui/use-unsaved.ts';
import type { SavedQuery } from '#shared/features/dataflows.ts';
import { scriptName } from '#shared/language/tokens.ts';
import type { FormStep } from '#shared/steps/index.ts';
import { sayTerm } from '#shared/steps/wording.ts';
import { newQuery, readQuery, writeQuery } from './builder/built-query.ts';
import { QueryBuilder } from './builder/query-builder.tsx';
import { KeepButton } from './keep-button.tsx';
import { QueryPage } from './query-page.tsx';
import { SaveButtons } from './save-buttons.tsx';

export type Frame = Readonly<{ title: string; tabs?: ReactNode; parent?: Readonly<{ label: string; href: string }> }>;
type ScreenProps = Readonly<{ frame: Frame; datasets: readonly string[] }>;

export function ScratchEditor({ frame, datasets }: ScreenProps): ReactNode {
  const draft = useDraft({}, `USE ${scriptName(datasets[0] ?? '')};\n`);
  return (
    <QueryPage
      {...frame}
      id="editor"
      actions={
        <>
          <KeepButton script={draft.stored.isSuccess ? draft.script : null} />
          <SaveButtons content={draft.stored.isSuccess ? { script: draft.script, builder: null } : null} />
        </>
      }
    >
      <Loaded query={draft.stored}>{() => <LazyEditor draft={draft} datasets={datasets} />}</Loaded>
    </QueryPage>
  );
}

export function SavedScript({ frame, datasets, query }: ScreenProps & { query: SavedQuery }): ReactNode {
  const [unsaved, setUnsaved] = useUnsaved(`script ${query.name} ${query.script}`);
  // The editor reads every line end as a line feed.
  const stored = query.script.replace(/\r\n?/g, '\n');
  const script = unsaved ?? stored;
  const edit = (typed: string): void => setUnsaved(typed === stored ? undefined : typed);
  return (
    <QueryPage
      {...frame}
      id={`saved ${query.name}`}
      savedChart={query.chart}
      actions={
        <>
          <KeepButton script={script} />
          <SaveButtons content={{ script, builder: null }} saved={{ name: query.name, unsaved, setUnsaved }} />
        </>
      }
    >
      <LazyEditor draft={{ script, edit, dirty: false, storing: false }} datasets={datasets} />
    </QueryPage>
  );
}

/** A saved query with values that this user may not see. */
export function WithheldQuery({ frame, datasets, query }: ScreenProps & { query: SavedQuery }): ReactNode {
  const script = query.script.replace(/\r\n?/g, '\n');
  return (
    <QueryPage {...frame} id={`saved ${query.name}`}>
      <ReadOnlyNotice />
      <LazyEditor draft={{ script, edit: () => undefined, dirty: false, storing: false }} datasets={datasets} hasGaps />
    </QueryPage>
  );
}

/** The editor on one dataset. Its steps are kept until they are saved or taken back. */
export function TransformScreen({ dataset, datasets }: Pick<ScreenProps, 'datasets'> & { dataset: string }): ReactNode {
  const [unsaved, setUnsaved] = useUnsaved(`transform ${dataset}`);
  const start = `USE ${scriptName(dataset)};\n`;
  const script = unsaved ?? start;
  const edit = (typed: string): void => setUnsaved(typed === start ? undefined : typed);
  return (
    <QueryPage
      id={`transform ${dataset}`}
      title="Transform"
      parent={{ label: dataset, href: href({ section: 'datasets', name: dataset }) }}
      actions={
        <>
          {unsaved !== undefined && (
            <Button variant="ghost" icon={Eraser} onClick={() => setUnsaved(undefined, 'Cleared the steps')}>
              Start over
            </Button>
          )}
          <SaveButtons content={{ script, builder: null }} isSecondary />
          <KeepButton
            script={script}
            isPrimary
            onKept={() => setUnsaved((now) => (now === script ? undefined : now))}
          />
        </>
      }
    >
      <LazyEditor draft={{ script, edit, dirty: false, storing: false }} datasets={datasets} startsFolded />
    </QueryPage>
  );
}

type BuilderScreenProps = ScreenProps & Readonly<{ saved?: SavedQuery }>;

/** The script is what is stored. Steps that are not complete yet are only on screen. */
export function BuilderScreen({ frame, datasets, saved }: BuilderScreenProps): ReactNode {
  const [unsaved, setUnsaved] = useUnsaved(saved ? `built ${saved.name} ${saved.script}` : 'built');
  const start = scriptName(datasets[0] ?? '');
  const script = unsaved ?? saved?.script ?? `USE ${start};\n`;
  const [held, setHeld] = useState<{ script: string; steps: readonly FormStep[] }>();
  const steps = useMemo(
    () => (held?.script === script ? held.steps : (readQuery(script) ?? newQuery(start))),
    [held, script, start],
  );
  const isComplete = writeQuery(steps).script !== null;
  const [first] = steps;
  const table = first?.kind === 'source' ? first.values.table : start;

  function edit(next: readonly FormStep[], undoMessage?: string): void {
    const text = writeQuery(next).script ?? script;
    setHeld({ script: text, steps: next });
    if (text !== script) setUnsaved(text === saved?.script ? undefined : text, undoMessage);
  }

  return (
    <QueryPage
      {...frame}
      id={saved ? `saved ${saved.name}` : 'builder'}
      savedChart={saved?.chart}
      actions={
        <>
          {!saved && (
            <Button variant="ghost" icon={Eraser} onClick={() => edit(newQuery(table), 'Cleared the query')}>
              Clear
            </Button>
          )}
          <KeepButton script={isComplete ? script : null} />
          <SaveButtons
            content={isComplete ? { script, builder: '' } : null}
            saved={saved && { name: saved.name, unsaved, setUnsaved }}
          />
        </>
      }
    >
      <QueryBuilder name={saved?.name ?? sayTerm(table)} steps={steps} script={script} onChange={edit} />
    </QueryPage>
  );
}
