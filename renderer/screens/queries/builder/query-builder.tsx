import { CircleAlert, SquareTerminal } from 'lucide-react';
import { memo, useMemo, useState, type ReactNode } from 'react';
import { listNames } from '#shared/names.ts';
import type { ScriptSource } from '#shared/view.ts';
import { keywords, tokenize, type Token } from '#shared/language/tokens.ts';
import { RowsPanel } from '#renderer/components/grid/rows-panel.tsx';
import { useArrangedRows } from '#renderer/components/grid/use-arranged-rows.ts';
import { useSourcesMenu } from '#renderer/components/source-records/source-records.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, FailureNote, Loading, Note } from '#renderer/ui/feedback.tsx';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import { PickerButton } from '#renderer/ui/menu.tsx';
import { Picker } from '#renderer/ui/picker.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { replaceDraft } from '#renderer/components/editor/use-draft.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { ColumnsSection } from './columns-section.tsx';
import { builderColumns, type Schemas } from './columns.ts';
import { FiltersSection } from './filters-section.tsx';
import { JoinsSection } from './joins-section.tsx';
import { termId, withoutColumns, withValidOrder, type BuilderModel } from './model.ts';
import type { BuiltQuery } from './script.ts';
import { datasetOptions, Section, type SectionProps } from './section.tsx';
import { GroupingSection, LimitSection, OrderSection } from './summary-sections.tsx';
import { withDataset } from './use-builder.ts';
import styles from './builder.module.css';

type QueryBuilderProps = Readonly<{
  /** What an export is called. */
  name: string;
  datasets: readonly string[];
  model: BuilderModel;
  /** Null while the datasets are being described. */
  resolved: Readonly<{ schemas: Schemas; query: BuiltQuery }> | null;
  /** With a message, a toast offers to undo the change. */
  onChange: (model: BuilderModel, undoMessage?: string) => void;
}>;

export function QueryBuilder({ name, datasets, model, resolved, onChange }: QueryBuilderProps): ReactNode {
  if (!resolved) return <Loading />;
  const { schemas, query } = resolved;
  const columns = builderColumns(model, schemas);
  const section: SectionProps = {
    model,
    columns,
    change: (change) => onChange(withValidOrder({ ...model, ...change })),
  };

  async function setDataset(dataset: string): Promise<void> {
    const { next, lost } = await withDataset(model, dataset, schemas);
    onChange(next, lost ? `Left out the columns that ${dataset} lacks` : undefined);
  }

  return (
    <div className={styles.builder}>
      <div className={styles.panel}>
        <Section title="Dataset">
          <Picker
            label="Find a dataset"
            trigger={
              <PickerButton
                aria-label={`Dataset: ${model.dataset}`}
                text={model.dataset}
                data-gone={!schemas.has(model.dataset)}
              />
            }
            options={datasetOptions(datasets)}
            onPick={(dataset) => attempt(setDataset(dataset))}
          />
        </Section>
        <JoinsSection {...section} datasets={datasets} schemas={schemas} />
        <ColumnsSection {...section} />
        <FiltersSection {...section} />
        <GroupingSection {...section} />
        <OrderSection {...section} />
        <LimitSection {...section} />
      </div>
      <div className={styles.results}>
        {query.gone.length > 0 ? (
          <EmptyState
            icon={CircleAlert}
            tone="bad"
            title={`This query reads ${listNames(query.gone)}, which ${query.gone.length === 1 ? 'has' : 'have'} gone`}
            text={
              schemas.has(model.dataset)
                ? 'What was renamed or deleted can be chosen anew on the left, or taken out.'
                : 'It was renamed or deleted. Choose a dataset on the left.'
            }
          >
            {schemas.has(model.dataset) && (
              <Button
                onClick={() =>
                  onChange(
                    withoutColumns(model, (ref) => !columns.has(termId(ref))),
                    `Took out ${listNames(query.gone)}`,
                  )
                }
              >
                Take out what has gone
              </Button>
            )}
          </EmptyState>
        ) : (
          <LastGoodResults key={model.dataset} name={name} query={query} />
        )}
        <div className={styles.equivalent}>
          <Toolbar>
            <h2>Script</h2>
            <Spacer />
            <Button variant="ghost" icon={SquareTerminal} onClick={() => attempt(openInEditor(query.script))}>
              Open in editor
            </Button>
          </Toolbar>
          <ScriptView label="Equivalent script" script={query.script} />
        </div>
      </div>
    </div>
  );
}

function LastGoodResults({ name, query: { script, problem } }: { name: string; query: BuiltQuery }): ReactNode {
  const [good, setGood] = useState<string>();
  if (problem === undefined && good !== script) setGood(script);
  if (good === undefined) return <EmptyState icon={CircleAlert} title="No results yet" text={problem} />;
  return (
    <>
      <Results name={name} script={good} />
      {problem !== undefined && (
        <div className={styles.notice}>
          <Note tone="warn">{problem} These are the rows of the last complete query.</Note>
        </div>
      )}
    </>
  );
}

const Results = memo(function Results({ name, script }: { name: string; script: string }): ReactNode {
  const rows = useArrangedRows(useMemo((): ScriptSource => ({ kind: 'script', script }), [script]));
  const [menus, sources] = useSourcesMenu(rows);
  const problem = rows.failure?.script?.problems.find(({ severity }) => severity === 'error');
  return (
    <>
      <RowsPanel label="Results" exportName={name} rows={rows} menus={menus} />
      {sources}
      {problem && (
        <div className={styles.notice}>
          <FailureNote failure={{ code: 'bad-script', ...problem }} />
        </div>
      )}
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
