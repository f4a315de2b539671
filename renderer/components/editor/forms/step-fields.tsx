import { useLayoutEffect, useRef, type ComponentType, type ReactNode } from 'react';
import type { FormStep, StepName, StepValues } from '#shared/steps/index.ts';
import type { ScriptSource } from '#shared/view.ts';
import * as cleaning from './cleaning-forms.tsx';
import { ColumnChecklist } from './column-checklist.tsx';
import * as columns from './column-forms.tsx';
import styles from './forms.module.css';
import * as reshaping from './reshaping-forms.tsx';
import * as rows from './row-forms.tsx';
import { StepInputContext, useStepInput, type FieldsProps } from './step-input.ts';
import * as tables from './table-forms.tsx';
import * as windows from './window-forms.tsx';

const forms: { readonly [Name in StepName]: ComponentType<FieldsProps<StepValues[Name]>> } = {
  source: tables.SourceFields,
  bookmark: tables.BookmarkFields,
  append: tables.AppendFields,
  join: tables.JoinFields,
  match: tables.MatchFields,
  filter: rows.FilterFields,
  sort: rows.SortFields,
  distinct: rows.DistinctFields,
  top: rows.TopFields,
  limit: rows.LimitFields,
  sample: rows.SampleFields,
  conditional: columns.ConditionalFields,
  extract: columns.ExtractFields,
  calculate: columns.CalculateFields,
  keep: ColumnChecklist,
  drop: columns.DropFields,
  rename: columns.RenameFields,
  flatten: columns.FlattenFields,
  convert: cleaning.ConvertFields,
  replace: cleaning.ReplaceFields,
  change: cleaning.ChangeFields,
  split: cleaning.SplitFields,
  recode: cleaning.RecodeFields,
  fill: cleaning.FillFields,
  group: reshaping.GroupFields,
  pivot: reshaping.PivotFields,
  unpivot: reshaping.UnpivotFields,
  generate: reshaping.GenerateFields,
  explode: reshaping.ExplodeFields,
  rank: windows.RankFields,
  neighbour: windows.NeighbourFields,
  totals: windows.TotalsFields,
};

type StepFieldsProps<Name extends StepName> = Readonly<{
  step: FormStep<Name>;
  /** The rows that the step reads. Keep it stable. */
  source: ScriptSource;
  onChange: (step: FormStep<Name>) => void;
}>;

/** The form of any step, as the editor and the Query Builder both show it. */
export function StepFields<Name extends StepName>({ step, source, onChange }: StepFieldsProps<Name>): ReactNode {
  const Fields: ComponentType<FieldsProps<StepValues[Name]>> = forms[step.kind];
  const { kind, values } = step;
  // Some fields change only once the main process has answered, by when the user may have changed another.
  const latest = useRef(values);
  useLayoutEffect(() => {
    latest.current = values;
  }, [values]);
  function change(changed: Partial<StepValues[Name]>): void {
    latest.current = { ...latest.current, ...changed };
    onChange({ kind, values: latest.current });
  }
  return (
    <StepInputContext value={useStepInput(source)}>
      <div className={styles.fields}>
        <Fields values={values} change={change} />
      </div>
    </StepInputContext>
  );
}
