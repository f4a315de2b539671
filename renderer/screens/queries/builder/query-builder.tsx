import { Plus, SquareTerminal, X } from 'lucide-react';
import { memo, useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { focusFields } from '#renderer/components/editor/forms/layout.tsx';
import { asStale } from '#renderer/components/editor/forms/stale-rows.ts';
import { StepFields } from '#renderer/components/editor/forms/step-fields.tsx';
import { replaceDraft } from '#renderer/components/editor/use-draft.ts';
import { RowsPanel } from '#renderer/components/grid/rows-panel.tsx';
import { useArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { useSourcesMenu } from '#renderer/components/source-records/source-records.tsx';
import { navigate } from '#renderer/navigation/route.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { FailureNote, Note } from '#renderer/ui/feedback.tsx';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import type { Problem } from '#shared/errors.ts';
import { keywords, tokenize, type Token } from '#shared/language/tokens.ts';
import { newStep, type FormStep } from '#shared/steps/index.ts';
import type { ScriptSource } from '#shared/view.ts';
import styles from './builder.module.css';
import {
  newQuery,
  sectionKinds,
  withoutLaterChoices,
  withStep,
  writeQuery,
  type SectionKind,
  type WrittenStep,
} from './built-query.ts';

/** A section without a noun is always there. */
const sections: Readonly<Record<SectionKind, Readonly<{ title: string; noun?: string }>>> = {
  source: { title: 'Dataset' },
  join: { title: 'Joins', noun: 'join' },
  filter: { title: 'Filter', noun: 'filter' },
  group: { title: 'Group', noun: 'grouping' },
  sort: { title: 'Order', noun: 'sort' },
  keep: { title: 'Columns' },
  limit: { title: 'Limit', noun: 'limit' },
};

type QueryBuilderProps = Readonly<{
  /** What an export is called. */
  name: string;
  steps: readonly FormStep[];
  /** Of the steps as they were when they were last complete. */
  script: string;
  /** With a message, a toast offers to undo the change. */
  onChange: (steps: readonly FormStep[], undoMessage?: string) => void;
}>;

export function QueryBuilder({ name, steps, script, onChange }: QueryBuilderProps): ReactNode {
  const { written, script: complete } = writeQuery(steps);
  const check = useCommand('script.check', { source: { kind: 'script', script } });
  const error = complete === null ? undefined : check.data?.problems.find(({ severity }) => severity === 'error');
  const [added, setAdded] = useState<number>();

  /** The other steps stay if they suit the new dataset. */
  async function changeSource(step: FormStep<'source'>): Promise<void> {
    const moved = steps.with(0, step);
    const source = {
      kind: 'script',
      script: writeQuery(moved)
        .written.map(({ text }) => text)
        .join(''),
    } as const;
    const { problems } = await call('script.check', { source });
    if (!problems.some(({ severity }) => severity === 'error')) onChange(moved);
    else onChange(newQuery(step.values.table), 'Started a new query');
  }

  function add(kind: SectionKind): void {
    const step = newStep(kind, { freeName: (wanted) => wanted });
    const next = withStep(kind === 'group' ? withoutLaterChoices(steps) : steps, step);
    setAdded(next.indexOf(step));
    onChange(next);
  }

  function remove(index: number, noun: string): void {
    const rest = steps.toSpliced(index, 1);
    setAdded(undefined);
    onChange(steps[index]?.kind === 'group' ? withoutLaterChoices(rest) : rest, `Removed the ${noun}`);
  }

  return (
    <div className={styles.builder}>
      <div className={styles.panel}>
        {sectionKinds.map((kind) => {
          const { title, noun } = sections[kind];
          const own = written.flatMap((one, index) => (one.step.kind === kind ? { ...one, index } : []));
          const removal = (index: number, label: string): ReactNode =>
            noun && <IconButton icon={X} label={`Remove ${label}`} onClick={() => remove(index, noun)} />;
          const [first] = own;
          return (
            <div key={kind} role="group" aria-label={title} className={styles.section}>
              <div className={styles.heading}>
                <h2>{title}</h2>
                <Spacer />
                {first && kind !== 'join'
                  ? removal(first.index, `the ${noun}`)
                  : noun && (
                      <Button variant="ghost" icon={Plus} aria-label={`Add a ${noun}`} onClick={() => add(kind)}>
                        Add
                      </Button>
                    )}
              </div>
              {own.map(({ index, ...one }, place) => (
                <BuilderStep
                  key={`${place} of ${own.length}`}
                  {...one}
                  error={error}
                  takesFocus={index === added}
                  onChange={(step) =>
                    step.kind === 'source' ? attempt(changeSource(step)) : onChange(steps.with(index, step))
                  }
                >
                  {kind === 'join' && (
                    <div className={styles.heading}>
                      <h3>Join {place + 1}</h3>
                      <Spacer />
                      {removal(index, `join ${place + 1}`)}
                    </div>
                  )}
                </BuilderStep>
              ))}
            </div>
          );
        })}
      </div>
      <div className={styles.results}>
        <Results key={written[0]?.text} name={name} script={script} isComplete={complete !== null} />
        <div className={styles.equivalent}>
          <Toolbar>
            <h2>Script</h2>
            <Spacer />
            <Button variant="ghost" icon={SquareTerminal} onClick={() => attempt(openInEditor(script))}>
              Open in editor
            </Button>
          </Toolbar>
          <ScriptView label="Equivalent script" script={script} />
        </div>
      </div>
    </div>
  );
}

type BuilderStepProps = WrittenStep &
  Readonly<{
    /** The query's first error, which is shown if it lies in this step. */
    error: Problem | undefined;
    takesFocus: boolean;
    onChange: (step: FormStep) => void;
    children: ReactNode;
  }>;

function BuilderStep({
  step,
  before,
  text,
  problem,
  error,
  takesFocus,
  onChange,
  children,
}: BuilderStepProps): ReactNode {
  const fields = useRef<HTMLDivElement>(null);
  const source = useMemo((): ScriptSource => ({ kind: 'script', script: before }), [before]);
  useEffect(() => {
    if (takesFocus) focusFields(fields.current);
  }, [takesFocus]);
  const isFaulty = error && error.span.from >= before.length && error.span.from < before.length + text.length;
  return (
    <div className={styles.step}>
      {children}
      <div ref={fields}>
        <StepFields step={step} source={source} onChange={onChange} />
      </div>
      {problem !== undefined && <Note tone="neutral">{problem}</Note>}
      {isFaulty && <FailureNote failure={{ code: 'bad-script', ...error }} />}
    </div>
  );
}

type ResultsProps = Readonly<{ name: string; script: string; isComplete: boolean }>;

const Results = memo(function Results({ name, script, isComplete }: ResultsProps): ReactNode {
  const rows = useArrangedRows(useMemo((): ScriptSource => ({ kind: 'script', script }), [script]));
  const [menus, sources] = useSourcesMenu(rows);
  const notice = !isComplete && (
    <div className={styles.notice}>
      <Note tone="warn">Complete the query to update these rows, or to export them.</Note>
    </div>
  );
  return (
    <>
      <RowsPanel
        menus={menus}
        label="Results"
        exportName={name}
        rows={isComplete ? rows : asStale(rows)}
        notice={notice}
      />
      {sources}
    </>
  );
});

function colourOf({ kind, text }: Token, next: Token | undefined): string | undefined {
  if (kind === 'string' || kind === 'number') return kind;
  if (kind === 'quoted-name') return 'name';
  if (kind !== 'word') return undefined;
  return keywords.has(text.toUpperCase()) ? 'keyword' : next?.text === '(' ? 'function' : undefined;
}

/** A script to read, coloured as the editor would, without loading the editor. */
function ScriptView({ label, script }: { label: string; script: string }): ReactNode {
  const tokens = tokenize(script);
  return (
    <pre className={styles.script} role="group" aria-label={label} tabIndex={0}>
      {tokens.map((token, index) => {
        const colour = colourOf(token, tokens[index + 1]);
        return (
          <span key={index} style={{ color: colour && `var(--syntax-${colour})` }}>
            {script.slice(tokens[index - 1]?.to ?? 0, token.to)}
          </span>
        );
      })}
    </pre>
  );
}

async function openInEditor(script: string): Promise<void> {
  await replaceDraft({}, script, 'Replaced the script in the editor');
  navigate({ section: 'queries' });
}
