import { Minus } from 'lucide-react';
import type { ReactNode } from 'react';
import { queryClient } from '#renderer/api/connection.ts';
import { commandQuery } from '#renderer/api/use-command.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Select, type Choice } from '#renderer/ui/fields.tsx';
import { Picker } from '#renderer/ui/picker.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { UserError } from '#shared/errors.ts';
import styles from './builder.module.css';
import { newJoin, type BuilderColumn, type Schemas } from './columns.ts';
import { withoutColumns, type Join } from './model.ts';
import {
  addButton,
  columnOptions,
  ColumnSelect,
  datasetOptions,
  Item,
  Section,
  type SectionProps,
} from './section.tsx';

const kinds: readonly Choice<Join['kind']>[] = [
  { value: 'left', label: 'Left: keep rows without a match' },
  { value: 'inner', label: 'Inner: only rows that match' },
];

type JoinsSectionProps = SectionProps & Readonly<{ datasets: readonly string[]; schemas: Schemas }>;

export function JoinsSection({ model, columns, change, datasets, schemas }: JoinsSectionProps): ReactNode {
  const { joins } = model;
  async function add(dataset: string): Promise<void> {
    const detail = await queryClient.fetchQuery(commandQuery('dataset.describe', { dataset }));
    const join = newJoin(model, dataset, new Map(schemas).set(dataset, detail));
    if (!join) throw new UserError('refused', 'A join needs an attribute on each side.');
    change({ joins: [...joins, join] });
  }
  return (
    <Section
      title="Joins"
      controls={
        <Picker
          label="Find a dataset"
          trigger={addButton('Add a join')}
          options={datasetOptions(datasets)}
          onPick={(dataset) => attempt(add(dataset))}
        />
      }
    >
      {joins.map((join, index) => {
        const { alias, on } = join;
        const set = (next: Partial<Join>): void => change({ joins: joins.with(index, { ...join, ...next }) });
        const isEarlier = ({ ref }: BuilderColumn): boolean =>
          ref.table === null || joins.slice(0, index).some((one) => one.alias === ref.table);
        const isOwn = ({ ref }: BuilderColumn): boolean => ref.table === alias;
        function addPair({ ref: left }: BuilderColumn): void {
          const own = [...columns.values()].filter(isOwn);
          const right = (own.find(({ ref }) => ref.name === left.name) ?? own[0])?.ref;
          if (right) set({ on: [...on, { left, right }] });
        }
        return (
          <Item
            key={alias}
            label={`Join ${index + 1}`}
            onRemove={() => change(withoutColumns(model, ({ table }) => table === alias))}
          >
            <p className={styles.name} data-wide title={join.dataset}>
              <b>{join.dataset}</b> as {alias}
            </p>
            <div data-wide>
              <Select aria-label="Kind of join" value={join.kind} choices={kinds} onChange={(kind) => set({ kind })} />
            </div>
            {on.map((pair, at) => (
              <div key={at} className={styles.pair} data-wide>
                <ColumnSelect
                  label="Left column"
                  value={pair.left}
                  columns={columns}
                  allows={isEarlier}
                  onChange={({ ref }) => set({ on: on.with(at, { ...pair, left: ref }) })}
                />
                =
                <ColumnSelect
                  label="Right column"
                  short
                  value={pair.right}
                  columns={columns}
                  allows={isOwn}
                  onChange={({ ref }) => set({ on: on.with(at, { ...pair, right: ref }) })}
                />
                {on.length > 1 && (
                  <IconButton
                    icon={Minus}
                    label={`Remove pair ${at + 1}`}
                    onClick={() => set({ on: on.toSpliced(at, 1) })}
                  />
                )}
              </div>
            ))}
            <div data-wide>
              <Picker
                label="Find a column"
                trigger={addButton('Add a pair', 'Add a pair')}
                options={columnOptions(columns, isEarlier)}
                onPick={addPair}
              />
            </div>
          </Item>
        );
      })}
    </Section>
  );
}
