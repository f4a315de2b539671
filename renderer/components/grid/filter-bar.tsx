import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { choicesOf, Select, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import { filterOperator, qualityOperator, type ResultColumn, type RowFilter } from '#shared/view.ts';
import styles from './filter-bar.module.css';
import { operatorLabels } from './operator-labels.ts';

type Operator = RowFilter['operator'];

const labels: Readonly<Record<Operator, string>> = {
  ...operatorLabels,
  'is-valid': 'is valid',
  'is-missing': 'is missing',
  'is-failing': 'is failing',
};

const operatorChoices: Choice<Operator>[] = [...filterOperator.options, ...qualityOperator.options].map((value) => ({
  value,
  label: labels[value],
}));

type FilterFormProps = Readonly<{
  columns: readonly ResultColumn[];
  firstColumn: string;
  onApply: (filter: RowFilter) => void;
  onCancel: () => void;
}>;

export function FilterForm({ columns, firstColumn, onApply, onCancel }: FilterFormProps): ReactNode {
  const [column, setColumn] = useState(firstColumn);
  const [operator, setOperator] = useState<Operator>('equals');
  const [value, setValue] = useState('');
  const takesValue = !operator.startsWith('is-');
  return (
    <form
      className={styles.form}
      aria-label="New filter"
      onKeyDown={(event) => event.key === 'Escape' && onCancel()}
      onSubmit={(event) => {
        event.preventDefault();
        onApply(takesValue ? { column, operator, value } : { column, operator });
      }}
    >
      <Select
        aria-label="Column"
        value={column}
        choices={choicesOf(columns.map(({ name }) => name))}
        onChange={setColumn}
      />
      <Select aria-label="Condition" value={operator} choices={operatorChoices} onChange={setOperator} />
      {takesValue && <TextInput aria-label="Value" placeholder="Value" autoFocus value={value} onChange={setValue} />}
      <Button type="submit" variant="primary">
        Apply
      </Button>
      <Button variant="ghost" onClick={onCancel}>
        Cancel
      </Button>
    </form>
  );
}

type FilterChipsProps = Readonly<{ filters: readonly RowFilter[]; onChange: (filters: RowFilter[]) => void }>;

/** A histogram's bar makes two filters, which read as one. */
function isRange(from: RowFilter | undefined, to: RowFilter | undefined): boolean {
  return from?.operator === 'at-least' && to?.operator === 'less' && from.column === to.column;
}

export function FilterChips({ filters, onChange }: FilterChipsProps): ReactNode {
  if (filters.length === 0) return null;
  return (
    <ul className={styles.chips} aria-label="Filters">
      {filters.map(({ column, operator, value, matchCase }, index) => {
        if (isRange(filters[index - 1], filters[index])) return null;
        const end = isRange(filters[index], filters[index + 1]) ? filters[index + 1] : undefined;
        return (
          <li key={index}>
            <span>
              <b>{column}</b> {end ? 'is from' : labels[operator]} {matchCase && 'exactly '}
              <b>{value === '' ? 'empty text' : value}</b>
              {end && (
                <>
                  {' '}
                  to under <b>{end.value}</b>
                </>
              )}
            </span>
            <button
              type="button"
              aria-label={`Remove the filter on ${column}`}
              onClick={() => onChange(filters.toSpliced(index, end ? 2 : 1))}
            >
              <X />
            </button>
          </li>
        );
      })}
    </ul>
  );
}
