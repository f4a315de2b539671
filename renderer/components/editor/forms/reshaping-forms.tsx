import type { ReactNode } from 'react';
import { Checkbox, Select, SelectField, TextField, TextInput } from '#renderer/ui/fields.tsx';
import { constantFor } from '#shared/steps/conditions.ts';
import type { StepValues } from '#shared/steps/index.ts';
import { isSingle } from '#shared/steps/presets.ts';
import { dateUnits } from '#shared/steps/reshaping-steps.ts';
import type { Operand } from '#shared/steps/terms.ts';
import { ItemList, Line, Part } from './layout.tsx';
import { AggregateList, KeysField } from './shared-fields.tsx';
import { useInput, type FieldsProps } from './step-input.ts';
import { ColumnsField, NameField, OperandInput, TermField } from './term-inputs.tsx';

export function GroupFields({ values, change }: FieldsProps<StepValues['group']>): ReactNode {
  return (
    <>
      <KeysField
        label="For each"
        ifNone="All rows together"
        value={values.keys}
        onChange={(keys) => change({ keys })}
      />
      <AggregateList mayBeEmpty value={values.aggregates} onChange={(aggregates) => change({ aggregates })} />
    </>
  );
}

export function PivotFields({ values, change }: FieldsProps<StepValues['pivot']>): ReactNode {
  const { typeOf } = useInput();
  return (
    <>
      <TermField
        label="A column for each value of"
        suits={isSingle}
        value={values.subject}
        onChange={(subject) => change({ subject })}
      />
      <KeysField
        label="A row for each"
        ifNone="One row in all"
        value={values.keys}
        onChange={(keys) => change({ keys })}
      />
      <AggregateList value={values.aggregates} onChange={(aggregates) => change({ aggregates })} />
      <Part label="Only these values, if any are listed">
        <ItemList
          noun="value"
          mayBeEmpty
          items={values.values}
          make={() => ({ value: constantFor(typeOf(values.subject)), name: '' })}
          onChange={(next) => change({ values: next })}
        >
          {(item, set) => (
            <Line>
              <OperandInput
                label="Value"
                beside={values.subject}
                value={item.value}
                onChange={(value) => set({ ...item, value })}
              />
              <TextInput
                aria-label="Name"
                placeholder="Its name"
                data-optional
                value={item.name}
                onChange={(name) => set({ ...item, name })}
              />
            </Line>
          )}
        </ItemList>
      </Part>
    </>
  );
}

const unpivoted = [
  { value: true, label: 'All columns but these, later ones too' },
  { value: false, label: 'Only these columns' },
];

export function UnpivotFields({ values, change }: FieldsProps<StepValues['unpivot']>): ReactNode {
  return (
    <>
      <SelectField
        label="Turn into rows"
        value={values.allBut}
        choices={unpivoted}
        onChange={(allBut) => change({ allBut })}
      />
      <ColumnsField label="Columns" value={values.columns} onChange={(columns) => change({ columns })} />
      <TextField label="Their names go in" value={values.name} onChange={(name) => change({ name })} />
      <TextField label="Their values go in" value={values.value} onChange={(value) => change({ value })} />
    </>
  );
}

const seriesUnits = [null, ...dateUnits].map((value) => ({ value, label: `A row for each ${value ?? 'number'}` }));

export function GenerateFields({ values, change }: FieldsProps<StepValues['generate']>): ReactNode {
  function setUnit(unit: typeof values.unit): void {
    // Dates most often come from columns.
    const suited = (end: Operand): Operand =>
      (unit === null) === (values.unit === null) || end.kind === 'term'
        ? end
        : { kind: unit ? 'term' : 'number', text: '' };
    change({ unit, first: suited(values.first), last: suited(values.last) });
  }
  return (
    <>
      <Select aria-label="Series" value={values.unit} choices={seriesUnits} onChange={setUnit} />
      <Part label="From">
        <OperandInput label="From" value={values.first} onChange={(first) => change({ first })} />
      </Part>
      <Part label="Up to and including">
        <OperandInput label="To" value={values.last} onChange={(last) => change({ last })} />
      </Part>
      {values.unit === null && (
        <TextField
          label="In steps of"
          placeholder="1"
          data-optional
          value={values.step}
          onChange={(step) => change({ step })}
        />
      )}
      <NameField value={values.name} onChange={(name) => change({ name })} />
    </>
  );
}

export function ExplodeFields({ values, change }: FieldsProps<StepValues['explode']>): ReactNode {
  const { typeOf } = useInput();
  const isList = (term: string): boolean => typeOf(term)?.kind === 'array';
  return (
    <>
      <TermField
        label="Column"
        value={values.term}
        onChange={(term) => change(isList(term) ? { term, separator: '' } : { term })}
      />
      {!isList(values.term) && (
        <TextField
          label="Separator"
          placeholder="None, as it is a list"
          data-optional
          value={values.separator}
          onChange={(separator) => change({ separator })}
        />
      )}
      <NameField value={values.name} onChange={(name) => change({ name })} />
      <Checkbox checked={values.keepsEmpty} onChange={(keepsEmpty) => change({ keepsEmpty })}>
        Keep rows that have nothing to split
      </Checkbox>
    </>
  );
}
