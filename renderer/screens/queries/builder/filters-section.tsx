import { useState, type ReactNode } from 'react';
import { Select, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import { Picker } from '#renderer/ui/picker.tsx';
import { types } from '#shared/data-type.ts';
import styles from './builder.module.css';
import type { BuilderColumn } from './columns.ts';
import { filterProblem, operatorLabel, operatorsFor, takesValue, valueExample } from './filters.ts';
import { termId, type BuilderModel, type Filter } from './model.ts';
import { addButton, columnOptions, ColumnSelect, Item, Section, type SectionProps } from './section.tsx';

const matches: readonly Choice<BuilderModel['match']>[] = [
  { value: 'all', label: 'Match all' },
  { value: 'any', label: 'Match any' },
];

/** Keeps what still suits the column. */
function filterOn({ ref, type }: BuilderColumn, earlier?: Filter): Filter {
  const operators = operatorsFor(type);
  const operator = operators.find((one) => one === earlier?.operator) ?? operators[0] ?? 'is-null';
  return { column: ref, operator, value: earlier?.value ?? '' };
}

export function FiltersSection({ model: { filters, match }, columns, change }: SectionProps): ReactNode {
  const [newest, setNewest] = useState(-1);
  function add(column: BuilderColumn): void {
    setNewest(filters.length);
    change({ filters: [...filters, filterOn(column)] });
  }
  return (
    <Section
      title="Filters"
      controls={
        <>
          {filters.length > 1 && (
            <Select
              aria-label="Filters to match"
              value={match}
              choices={matches}
              onChange={(chosen) => change({ match: chosen })}
            />
          )}
          <Picker
            label="Find a column"
            trigger={addButton('Add a filter')}
            options={columnOptions(columns)}
            onPick={add}
          />
        </>
      }
    >
      {filters.map((filter, index) => {
        const known = columns.get(termId(filter.column))?.type;
        const type = known ?? types.string;
        const problem = known && filterProblem(filter, type);
        const set = (next: Filter): void => change({ filters: filters.with(index, next) });
        return (
          <Item
            key={index}
            label={`Filter ${index + 1}`}
            onRemove={() => change({ filters: filters.toSpliced(index, 1) })}
          >
            <ColumnSelect
              label="Column"
              value={filter.column}
              columns={columns}
              onChange={(column) => set(filterOn(column, filter))}
            />
            <Select
              aria-label="Condition"
              value={filter.operator}
              placeholder="Choose"
              choices={operatorsFor(type).map((value) => ({ value, label: operatorLabel(value, type) }))}
              onChange={(operator) => set({ ...filter, operator })}
            />
            {takesValue(filter.operator) && (
              <TextInput
                aria-label="Value"
                aria-invalid={problem !== undefined}
                data-wide
                autoFocus={index === newest}
                placeholder={valueExample(type)}
                value={filter.value}
                onChange={(value) => set({ ...filter, value })}
              />
            )}
            {problem && (
              <p className={styles.problem} data-wide>
                {problem}
              </p>
            )}
          </Item>
        );
      })}
    </Section>
  );
}
