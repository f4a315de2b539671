import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '#renderer/ui/button.tsx';
import { choicesOf, Select, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import { filterOperator, type FilterOperator, type ResultColumn, type RowFilter } from '#shared/view.ts';
import styles from './filter-bar.module.css';
import { operatorLabels } from './operator-labels.ts';

const operatorChoices: Choice<FilterOperator>[] = filterOperator.options.map((value) => ({
  value,
  label: operatorLabels[value],
}));

type FilterFormProps = Readonly<{
  columns: readonly ResultColumn[];
  firstColumn: string;
  onApply: (filter: RowFilter) => void;
  onCancel: () => void;
}>;

export function FilterForm({ columns, firstColumn, onApply, onCancel }: FilterFormProps): ReactNode {
  const [column, setColumn] = useState(firstColumn);
  const [operator, setOperator] = useState<FilterOperator>('equals');
  const [value, setValue] = useState('');
  const takesValue = operator !== 'is-null' && operator !== 'is-not-null';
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

export function FilterChips({ filters, onChange }: FilterChipsProps): ReactNode {
  if (filters.length === 0) return null;
  return (
    <ul className={styles.chips} aria-label="Filters">
      {filters.map(({ column, operator, value }, index) => (
        <li key={index}>
          <span>
            <b>{column}</b> {operatorLabels[operator]} <b>{value === '' ? 'empty text' : value}</b>
          </span>
          <button
            type="button"
            aria-label={`Remove the filter on ${column}`}
            onClick={() => onChange(filters.toSpliced(index, 1))}
          >
            <X />
          </button>
        </li>
      ))}
    </ul>
  );
}
