import { Sigma } from 'lucide-react';
import type { ReactNode } from 'react';
import { Select, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import { Picker, type Option } from '#renderer/ui/picker.tsx';
import { isNested, isNumeric, types, type DataType } from '#shared/data-type.ts';
import styles from './builder.module.css';
import { columnLabel, type BuilderColumns } from './columns.ts';
import {
  aggregateFunction,
  includesTerm,
  isGrouped,
  termId,
  type Aggregate,
  type AggregateFunction,
  type Term,
} from './model.ts';
import { addButton, columnOptions, Item, Section, type SectionProps } from './section.tsx';

const functionLabels: Readonly<Record<AggregateFunction, string>> = {
  count: 'Count',
  count_distinct: 'Distinct count',
  sum: 'Sum',
  avg: 'Average',
  median: 'Median',
  min: 'Minimum',
  max: 'Maximum',
};

const directions: readonly Choice<boolean>[] = [
  { value: false, label: 'Ascending' },
  { value: true, label: 'Descending' },
];

const ROW_COUNT: Aggregate = { function: 'count', column: null };
const LIMIT_DIGITS = 15;

function functionsFor(type: DataType): AggregateFunction[] {
  if (isNumeric(type)) return aggregateFunction.options;
  return isNested(type) ? ['count', 'count_distinct'] : ['count', 'count_distinct', 'min', 'max'];
}

function termLabel(term: Term, columns: BuilderColumns): string {
  if (!('function' in term)) return columnLabel(term, columns);
  return term.column ? `${functionLabels[term.function]} of ${columnLabel(term.column, columns)}` : 'Count of rows';
}

function Name({ children }: { children: string }): ReactNode {
  return (
    <p className={styles.name} title={children}>
      {children}
    </p>
  );
}

export function GroupingSection({ model, columns, change }: SectionProps): ReactNode {
  const { groupBy, aggregates } = model;
  const toAggregate = [
    ...(includesTerm(aggregates, ROW_COUNT)
      ? []
      : [{ id: 'rows', label: 'Count of rows', icon: Sigma, value: ROW_COUNT }]),
    ...columnOptions(columns).flatMap(({ value: { ref, type }, ...option }): Option<Aggregate>[] => {
      const likeliest = [isNumeric(type) ? 'sum' : 'count_distinct', ...functionsFor(type)] as const;
      const value = likeliest
        .map((one) => ({ function: one, column: ref }))
        .find((one) => !includesTerm(aggregates, one));
      return value ? [{ ...option, value }] : [];
    }),
  ];
  function setAggregate(index: number, old: Aggregate, next: Aggregate): void {
    const order = model.order.map((key) => (termId(key.by) === termId(old) ? { ...key, by: next } : key));
    change({ aggregates: aggregates.with(index, next), order });
  }
  return (
    <Section
      title="Grouping"
      controls={
        <>
          <Picker
            label="Find a column"
            trigger={addButton('Add a group', 'Group')}
            options={columnOptions(columns, ({ ref }) => !includesTerm(groupBy, ref))}
            onPick={({ ref }) =>
              change({ groupBy: [...groupBy, ref], aggregates: isGrouped(model) ? aggregates : [ROW_COUNT] })
            }
          />
          <Picker
            label="Find a column"
            trigger={addButton('Add an aggregate', 'Aggregate')}
            options={toAggregate}
            onPick={(one) => change({ aggregates: [...aggregates, one] })}
          />
        </>
      }
    >
      {groupBy.map((ref, index) => (
        <Item
          key={termId(ref)}
          label={`Group ${index + 1}`}
          onRemove={() => change({ groupBy: groupBy.toSpliced(index, 1) })}
        >
          <Name>{`By ${columnLabel(ref, columns)}`}</Name>
        </Item>
      ))}
      {aggregates.map((aggregate, index) => {
        const { column } = aggregate;
        const choices = functionsFor((column && columns.get(termId(column))?.type) ?? types.double)
          .filter((one) => one === aggregate.function || !includesTerm(aggregates, { function: one, column }))
          .map((value) => ({ value, label: functionLabels[value] }));
        return (
          <Item
            key={index}
            label={`Aggregate ${index + 1}`}
            onRemove={() => change({ aggregates: aggregates.toSpliced(index, 1) })}
          >
            <Name>{column ? columnLabel(column, columns) : 'Count of rows'}</Name>
            {column && (
              <Select
                aria-label="Function"
                value={aggregate.function}
                placeholder="Choose"
                choices={choices}
                onChange={(chosen) => setAggregate(index, aggregate, { function: chosen, column })}
              />
            )}
          </Item>
        );
      })}
    </Section>
  );
}

export function OrderSection({ model, columns, change }: SectionProps): ReactNode {
  const { order } = model;
  const sortable: Option<Term>[] = [
    ...columnOptions(columns, ({ ref }) => !isGrouped(model) || includesTerm(model.groupBy, ref)).map((option) => ({
      ...option,
      value: option.value.ref,
    })),
    ...model.aggregates.map((value) => ({ id: termId(value), label: termLabel(value, columns), icon: Sigma, value })),
  ];
  const sorted = order.map(({ by }) => by);
  return (
    <Section
      title="Order"
      controls={
        <Picker
          label="Find a column"
          trigger={addButton('Add a sort key')}
          options={sortable.filter(({ value }) => !includesTerm(sorted, value))}
          onPick={(by) => change({ order: [...order, { by, descending: 'function' in by }] })}
        />
      }
    >
      {order.map(({ by, descending }, index) => (
        <Item
          key={termId(by)}
          label={`Sort key ${index + 1}`}
          onRemove={() => change({ order: order.toSpliced(index, 1) })}
        >
          <Name>{termLabel(by, columns)}</Name>
          <Select
            aria-label="Direction"
            value={descending}
            choices={directions}
            onChange={(chosen) => change({ order: order.with(index, { by, descending: chosen }) })}
          />
        </Item>
      ))}
    </Section>
  );
}

export function LimitSection({ model, change }: SectionProps): ReactNode {
  function setLimit(text: string): void {
    const digits = text.replace(/\D/g, '').slice(0, LIMIT_DIGITS);
    change({ limit: digits === '' ? null : Number(digits) });
  }
  return (
    <Section
      title="Limit"
      controls={
        <span className={styles.limit}>
          <TextInput
            aria-label="Most rows"
            inputMode="numeric"
            placeholder="All rows"
            value={`${model.limit ?? ''}`}
            onChange={setLimit}
          />
        </span>
      }
    />
  );
}
