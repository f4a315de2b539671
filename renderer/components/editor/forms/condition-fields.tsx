import type { ReactNode } from 'react';
import { Select } from '#renderer/ui/fields.tsx';
import {
  constantFor,
  newCondition,
  testLabel,
  tests,
  withTest,
  type Condition,
  type Conditions,
} from '#shared/steps/conditions.ts';
import { namesIn } from '#shared/steps/kind.ts';
import { columnNameOf } from '#shared/steps/terms.ts';
import { ItemList, Line } from './layout.tsx';
import { useInput, type FieldsProps } from './step-input.ts';
import { OperandInput, TermInput } from './term-inputs.tsx';

const matches = [
  { value: 'all', label: 'All of these hold' },
  { value: 'any', label: 'Any of these holds' },
] as const;

export function ConditionList({ values, change, boxed }: FieldsProps<Conditions> & { boxed?: boolean }): ReactNode {
  return (
    <>
      {values.conditions.length > 1 && (
        <Select aria-label="Match" value={values.match} choices={matches} onChange={(match) => change({ match })} />
      )}
      <ItemList
        noun="condition"
        boxed={boxed}
        items={values.conditions}
        make={() => newCondition()}
        onChange={(conditions) => change({ conditions })}
      >
        {(condition, set) => <ConditionFields condition={condition} onChange={set} />}
      </ItemList>
    </>
  );
}

type ConditionProps = Readonly<{ condition: Condition; onChange: (condition: Condition) => void }>;

function ConditionFields({ condition, onChange }: ConditionProps): ReactNode {
  const { typeOf } = useInput();
  const { subject, test, operands } = condition;
  const type = typeOf(subject);
  // The type of a formula is not known here, so it may have any test.
  const offered = namesIn(tests).filter((name) => name === test || !type || tests[name].suits(type));

  function setSubject(term: string): void {
    const next = typeOf(term);
    const isOtherType = next && next.kind !== type?.kind && (subject === '' || columnNameOf(subject) !== null);
    onChange(isOtherType ? newCondition({ term, type: next }) : { ...condition, subject: term });
  }

  return (
    <>
      <Line>
        <TermInput label="Column" value={subject} onChange={setSubject} />
        <Select
          aria-label="Test"
          value={test}
          choices={offered.map((value) => ({ value, label: testLabel(value, type) }))}
          onChange={(name) => onChange(withTest(condition, name, type))}
        />
      </Line>
      {tests[test].operands === 'list' ? (
        <ItemList
          noun="value"
          items={operands}
          make={() => constantFor(type)}
          onChange={(next) => onChange({ ...condition, operands: next })}
        >
          {(operand, set) => <OperandInput label="Value" beside={subject} value={operand} onChange={set} />}
        </ItemList>
      ) : (
        operands.map((operand, at) => (
          <OperandInput
            key={at}
            label={operands.length === 1 ? 'Value' : at === 0 ? 'From' : 'To'}
            beside={subject}
            value={operand}
            onChange={(next) => onChange({ ...condition, operands: operands.with(at, next) })}
          />
        ))
      )}
    </>
  );
}
