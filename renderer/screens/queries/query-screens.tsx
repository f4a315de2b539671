import { Eraser } from 'lucide-react';
import type { ReactNode } from 'react';
import { LazyEditor } from '#renderer/components/editor/lazy-editor.ts';
import { useDraft } from '#renderer/components/editor/use-draft.ts';
import { Button } from '#renderer/ui/button.tsx';
import { Loaded } from '#renderer/ui/feedback.tsx';
import { useUnsaved } from '#renderer/ui/use-unsaved.ts';
import type { SavedQuery } from '#shared/features/dataflows.ts';
import { scriptName } from '#shared/language/tokens.ts';
import { newModel, readModel, type BuilderModel } from './builder/model.ts';
import { QueryBuilder } from './builder/query-builder.tsx';
import { useBuilder } from './builder/use-builder.ts';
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
      actions={<SaveButtons content={draft.stored.isSuccess ? { script: draft.script, builder: null } : null} />}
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
      actions={<SaveButtons content={{ script, builder: null }} saved={{ name: query.name, unsaved, setUnsaved }} />}
    >
      <LazyEditor draft={{ script, edit, dirty: false, storing: false }} datasets={datasets} />
    </QueryPage>
  );
}

type BuilderScreenProps = ScreenProps &
  Readonly<{ saved?: Pick<SavedQuery, 'name' | 'chart'> & { model: BuilderModel } }>;

export function BuilderScreen({ frame, datasets, saved }: BuilderScreenProps): ReactNode {
  const stored = saved && JSON.stringify(saved.model);
  const [unsaved, setUnsaved] = useUnsaved(saved ? `builder ${saved.name} ${stored}` : 'builder');
  const model = readModel(unsaved ?? '') ?? saved?.model ?? newModel(datasets[0] ?? '');
  const resolved = useBuilder(model);
  const query = resolved?.query;
  const content =
    query && query.gone.length === 0 && !query.problem
      ? { script: query.script, builder: JSON.stringify(model) }
      : null;

  function edit(next: BuilderModel, undoMessage?: string): void {
    // Reading it back puts its members in the order of the stored one.
    const text = JSON.stringify(readModel(JSON.stringify(next)));
    setUnsaved(text === stored ? undefined : text, undoMessage);
  }

  const clear = (): void => edit(newModel(model.dataset), 'Cleared the query');

  return (
    <QueryPage
      {...frame}
      id={saved ? `saved ${saved.name}` : 'builder'}
      savedChart={saved?.chart}
      actions={
        <>
          {!saved && (
            <Button variant="ghost" icon={Eraser} onClick={clear}>
              Clear
            </Button>
          )}
          <SaveButtons content={content} saved={saved && { name: saved.name, unsaved, setUnsaved }} />
        </>
      }
    >
      <QueryBuilder
        name={saved?.name ?? model.dataset}
        datasets={datasets}
        model={model}
        resolved={resolved}
        onChange={edit}
      />
    </QueryPage>
  );
}
