import type { ReactNode } from 'react';
import { TextInput } from '#renderer/ui/fields.tsx';
import { firstPart, parts, withLikelyKinds, type Branch } from '#shared/steps/column-steps.ts';
import { newCondition } from '#shared/steps/conditions.ts';
import type { StepValues } from '#shared/steps/index.ts';
import { presetUse } from '#shared/steps/presets.ts';
import { ConditionList } from './condition-fields.tsx';
import { ItemList, Line, Part, Remark } from './layout.tsx';
import { PresetField } from './shared-fields.tsx';
import { useInput, type FieldsProps } from './step-input.ts';
import { ColumnsField, Formula, NameField, OperandInput, TermField, TermInput } from './term-inputs.tsx';

export function CalculateFields({ values, change }: FieldsProps<StepValues['calculate']>): ReactNode {
  return (
    <>
      <ItemList
        noun="column"
        boxed
        items={values.columns}
        make={() => ({ term: '', name: '' })}
        onChange={(columns) => change({ columns })}
      >
        {(column, set) => (
          <>
            <NameField value={column.name} onChange={(name) => set({ ...column, name })} />
            <Part label="Formula">
              <Formula
                label="Formula"
                example="round(price * quantity, 2)"
                value={column.term}
                onChange={(term) => set({ ...column, term })}
              />
            </Part>
          </>
        )}
      </ItemList>
      <Remark>Ctrl Space lists the columns and functions. Text goes in single quotes.</Remark>
    </>
  );
}

export function ConditionalFields({ values, ...form }: FieldsProps<StepValues['conditional']>): ReactNode {
  const { typeOf } = useInput();
  const change: typeof form.change = (next) => form.change(withLikelyKinds(values, { ...values, ...next }));

  /** A further rule is most often about the same column. */
  function nextRule(): Branch {
    const last = values.branches.at(-1);
    const [like = newCondition()] = last?.conditions ?? [];
    const operands = like.operands.map((operand) => ({ ...operand, text: '' }));
    const conditions = [typeOf(like.subject) ? { ...like, operands } : newCondition()];
    return { match: 'all', conditions, result: { kind: last?.result.kind ?? 'text', text: '' } };
  }

  return (
    <>
      <NameField value={values.name} onChange={(name) => change({ name })} />
      <ItemList noun="rule" boxed items={values.branches} make={nextRule} onChange={(branches) => change({ branches })}>
        {(branch, set, index) => (
          <>
            <Part label={index === 0 ? 'If' : 'Or else, if'}>
              <ConditionList values={branch} change={(next) => set({ ...branch, ...next })} />
            </Part>
            <Part label="Then">
              <OperandInput
                label="Result"
                ifEmpty="null"
                value={branch.result}
                onChange={(result) => set({ ...branch, result })}
              />
            </Part>
          </>
        )}
      </ItemList>
      <Part label="Otherwise">
        <OperandInput
          label="Otherwise"
          ifEmpty="null"
          value={values.otherwise}
          onChange={(otherwise) => change({ otherwise })}
        />
      </Part>
    </>
  );
}

export function ExtractFields({ values: { part, name }, change }: FieldsProps<StepValues['extract']>): ReactNode {
  const { typeOf } = useInput();
  function setColumn(a: string): void {
    const type = typeOf(a);
    const stillSuits = !type || parts[part.preset].suits?.(type);
    change({ part: stillSuits ? { ...part, a } : presetUse(parts, firstPart(type), a) });
  }
  return (
    <>
      <TermField label="From" value={part.a} onChange={setColumn} />
      <PresetField
        label="Take"
        presets={parts}
        use={part}
        type={typeOf(part.a)}
        onChange={(next) => change({ part: next })}
      />
      <NameField value={name} onChange={(next) => change({ name: next })} />
    </>
  );
}

export function DropFields({ values, change }: FieldsProps<StepValues['drop']>): ReactNode {
  return <ColumnsField label="Columns" value={values.columns} onChange={(columns) => change({ columns })} />;
}

export function RenameFields({ values, change }: FieldsProps<StepValues['rename']>): ReactNode {
  return (
    <ItemList
      noun="column"
      items={values.columns}
      make={() => ({ term: '', name: '' })}
      onChange={(columns) => change({ columns })}
    >
      {(column, set) => (
        <Line>
          <TermInput label="Column" columnOnly value={column.term} onChange={(term) => set({ ...column, term })} />
          <small>to</small>
          <TextInput
            aria-label="New name"
            placeholder="New name"
            value={column.name}
            onChange={(name) => set({ ...column, name })}
          />
        </Line>
      )}
    </ItemList>
  );
}

export function FlattenFields({ values, change }: FieldsProps<StepValues['flatten']>): ReactNode {
  return (
    <>
      <ColumnsField
        label="Columns"
        suits={({ kind }) => kind === 'record'}
        value={values.columns}
        onChange={(columns) => change({ columns })}
      />
      <Remark>Each field of a record, such as one from a JSON file, becomes a column in its place.</Remark>
    </>
  );
}
