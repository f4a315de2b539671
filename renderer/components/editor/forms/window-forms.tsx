import type { ReactNode } from 'react';
import { choicesOf, SelectField, TextField } from '#renderer/ui/fields.tsx';
import type { StepValues } from '#shared/steps/index.ts';
import { sortKey } from '#shared/steps/terms.ts';
import { frameUnits, neighbours, ranks, type Placing } from '#shared/steps/window-steps.ts';
import { Line } from './layout.tsx';
import { AggregateList, PresetField, SortList } from './shared-fields.tsx';
import type { FieldsProps } from './step-input.ts';
import { ColumnsField, NameField, TermField } from './term-inputs.tsx';

function Groups({ values, change }: FieldsProps<Readonly<{ keys: readonly string[] }>>): ReactNode {
  return (
    <ColumnsField
      label="For each"
      ifNone="All rows together"
      value={values.keys}
      onChange={(keys) => change({ keys })}
    />
  );
}

const frames = [
  { value: 'running', label: 'The rows so far (running)' },
  { value: 'running-with-ties', label: 'The rows so far, and their ties' },
  { value: 'moving', label: 'The rows nearby (moving)' },
  { value: 'group', label: 'The whole group' },
] as const;

export function TotalsFields({ values, change }: FieldsProps<StepValues['totals']>): ReactNode {
  const order = values.order.length > 0 ? values.order : [sortKey('')];
  return (
    <>
      <AggregateList inWindow value={values.aggregates} onChange={(aggregates) => change({ aggregates })} />
      <SelectField label="Over" value={values.over} choices={frames} onChange={(over) => change({ over, order })} />
      {values.over === 'moving' && (
        <Line>
          <TextField label="Before" value={values.before} onChange={(before) => change({ before })} />
          <TextField label="After" value={values.after} onChange={(after) => change({ after })} />
          <SelectField
            label="Unit"
            value={values.unit}
            choices={choicesOf(frameUnits)}
            onChange={(unit) => change({ unit })}
          />
        </Line>
      )}
      {values.over !== 'group' && (
        <SortList label="In order of" value={order} onChange={(next) => change({ order: next })} />
      )}
      <Groups values={values} change={change} />
    </>
  );
}

function PlacingFields({ values, change }: FieldsProps<Omit<Placing<string>, 'value'>>): ReactNode {
  return (
    <>
      <SortList label="In order of" mayBeEmpty value={values.order} onChange={(order) => change({ order })} />
      <Groups values={values} change={change} />
      <NameField value={values.name} onChange={(name) => change({ name })} />
    </>
  );
}

export function RankFields({ values, change }: FieldsProps<StepValues['rank']>): ReactNode {
  return (
    <>
      <PresetField label="Kind" presets={ranks} use={values.value} onChange={(value) => change({ value })} />
      <PlacingFields values={values} change={change} />
    </>
  );
}

export function NeighbourFields({ values, change }: FieldsProps<StepValues['neighbour']>): ReactNode {
  return (
    <>
      <TermField label="Value of" value={values.value.a} onChange={(a) => change({ value: { ...values.value, a } })} />
      <PresetField label="In" presets={neighbours} use={values.value} onChange={(value) => change({ value })} />
      <PlacingFields values={values} change={change} />
    </>
  );
}
