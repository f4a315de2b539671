import type { ReactNode } from 'react';
import { Checkbox, Select, SelectField, TextField } from '#renderer/ui/fields.tsx';
import type { StepValues } from '#shared/steps/index.ts';
import { ConditionList } from './condition-fields.tsx';
import { Line, Remark } from './layout.tsx';
import { SortList } from './shared-fields.tsx';
import type { FieldsProps } from './step-input.ts';
import { ColumnsField } from './term-inputs.tsx';

const outcomes = [
  { value: true, label: 'Keep the rows where' },
  { value: false, label: 'Remove the rows where' },
];

export function FilterFields({ values, change }: FieldsProps<StepValues['filter']>): ReactNode {
  return (
    <>
      <Select aria-label="Action" value={values.keep} choices={outcomes} onChange={(keep) => change({ keep })} />
      <ConditionList boxed values={values} change={change} />
    </>
  );
}

export function SortFields({ values, change }: FieldsProps<StepValues['sort']>): ReactNode {
  return <SortList label="Sort by" value={values.order} onChange={(order) => change({ order })} />;
}

export function DistinctFields({ values, change }: FieldsProps<StepValues['distinct']>): ReactNode {
  return (
    <>
      <ColumnsField label="Compare" ifNone="All columns" value={values.keys} onChange={(keys) => change({ keys })} />
      <Remark>Of rows that are equal in these, the first stays. Sort beforehand to choose which that is.</Remark>
    </>
  );
}

export function LimitFields({ values, change }: FieldsProps<StepValues['limit']>): ReactNode {
  return <TextField label="Number of rows" value={values.count} onChange={(count) => change({ count })} />;
}

const measures = [
  { value: true, label: 'Percent' },
  { value: false, label: 'Rows' },
];

export function SampleFields({ values, change }: FieldsProps<StepValues['sample']>): ReactNode {
  return (
    <>
      <Line>
        <TextField label="Size" value={values.size} onChange={(size) => change({ size })} />
        <SelectField
          label="Measured in"
          value={values.isPercent}
          choices={measures}
          onChange={(isPercent) => change({ isPercent })}
        />
      </Line>
      <TextField label="Seed" placeholder="0" data-optional value={values.seed} onChange={(seed) => change({ seed })} />
      <Remark>Another seed draws other rows.</Remark>
    </>
  );
}

export function TopFields({ values, change }: FieldsProps<StepValues['top']>): ReactNode {
  return (
    <>
      <TextField label="Number of rows" value={values.count} onChange={(count) => change({ count })} />
      <SortList label="That come first by" value={values.order} onChange={(order) => change({ order })} />
      <ColumnsField
        label="For each"
        ifNone="All rows together"
        value={values.keys}
        onChange={(keys) => change({ keys })}
      />
      <Checkbox checked={values.withTies} onChange={(withTies) => change({ withTies })}>
        Also keep rows that tie with the last
      </Checkbox>
    </>
  );
}
