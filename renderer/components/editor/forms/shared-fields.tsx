import type { ReactNode } from 'react';
import { Select, SelectField, TextField, TextInput, type Choice } from '#renderer/ui/fields.tsx';
import type { DataType } from '#shared/data-type.ts';
import { aggregates, newAggregate, suggestedName, type Aggregate } from '#shared/steps/aggregates.ts';
import { namesIn } from '#shared/steps/kind.ts';
import { presetUse, type Presets, type PresetUse } from '#shared/steps/presets.ts';
import { hasHole } from '#shared/steps/templates.ts';
import { sortKey, type NamedTerm, type SortKey } from '#shared/steps/terms.ts';
import { ItemList, Line, Part } from './layout.tsx';
import { ColumnsField, Formula, TermInput } from './term-inputs.tsx';

// The parts that several forms have.

export function presetChoices<Name extends string>(
  presets: Presets<Name>,
  chosen: Name,
  type?: DataType,
): Choice<Name>[] {
  return namesIn(presets)
    .filter((name) => name === chosen || !type || (presets[name].suits?.(type) ?? true))
    .map((value) => ({ value, label: presets[value].label }));
}

type PresetProps<Name extends string> = Readonly<{
  presets: Presets<Name>;
  use: PresetUse<Name>;
  onChange: (use: PresetUse<Name>) => void;
}>;

/** With `type`, only the presets that suit it are offered. */
export function PresetField<Name extends string>(
  props: PresetProps<Name> & { label: string; type?: DataType },
): ReactNode {
  const { label, presets, use, type, onChange } = props;
  return (
    <>
      <SelectField
        label={label}
        value={use.preset}
        choices={presetChoices(presets, use.preset, type)}
        onChange={(preset) => onChange(presetUse(presets, preset, use.a, use.b))}
      />
      <SettingField presets={presets} use={use} onChange={onChange} />
    </>
  );
}

export function SettingField<Name extends string>({ presets, use, onChange }: PresetProps<Name>): ReactNode {
  const { setting, withoutSetting } = presets[use.preset];
  if (!setting) return null;
  return (
    <TextField
      label={setting.label}
      placeholder={setting.example}
      data-optional={withoutSetting}
      value={use.setting}
      onChange={(typed) => onChange({ ...use, setting: typed })}
    />
  );
}

const directions = [
  { descending: false, nullsFirst: false, label: 'Ascending' },
  { descending: true, nullsFirst: false, label: 'Descending' },
  { descending: false, nullsFirst: true, label: 'Ascending, nulls first' },
  { descending: true, nullsFirst: true, label: 'Descending, nulls first' },
].map(({ label, ...value }) => ({ label, value }));

type SortListProps = Readonly<{
  label: string;
  value: readonly SortKey[];
  mayBeEmpty?: boolean;
  onChange: (order: SortKey[]) => void;
}>;

export function SortList({ label, value, ...list }: SortListProps): ReactNode {
  return (
    <Part label={label}>
      <ItemList noun="sort key" items={value} make={() => sortKey('')} {...list}>
        {(key, set) => (
          <Line>
            <TermInput label="Sort by" value={key.term} onChange={(term) => set({ ...key, term })} />
            <Select
              aria-label="Direction"
              value={directions[Number(key.descending) + 2 * Number(key.nullsFirst)]?.value}
              choices={directions}
              onChange={(direction) => set({ ...key, ...direction })}
            />
          </Line>
        )}
      </ItemList>
    </Part>
  );
}

type KeysFieldProps = Readonly<{
  label: string;
  ifNone: string;
  value: readonly NamedTerm[];
  onChange: (keys: NamedTerm[]) => void;
}>;

/** A key that a script has named keeps its name. */
export function KeysField({ value, onChange, ...field }: KeysFieldProps): ReactNode {
  return (
    <ColumnsField
      {...field}
      value={value.map(({ term }) => term)}
      onChange={(terms) => onChange(terms.map((term) => value.find((key) => key.term === term) ?? { term, name: '' }))}
    />
  );
}

type AggregateListProps = Readonly<{
  value: readonly Aggregate[];
  onChange: (aggregates: Aggregate[]) => void;
  inWindow?: boolean;
  mayBeEmpty?: boolean;
}>;

export function AggregateList({ value, onChange, inWindow, mayBeEmpty }: AggregateListProps): ReactNode {
  return (
    <Part label="Work out">
      <ItemList
        noun="summary"
        boxed
        mayBeEmpty={mayBeEmpty}
        items={value}
        make={() => newAggregate('sum')}
        onChange={onChange}
      >
        {(item, set) => {
          const { template, suits } = aggregates[item.preset];
          // The name follows the choice until the user gives another.
          const choose = (next: PresetUse<Aggregate['preset']>): void =>
            set({ ...next, name: item.name === suggestedName(item) ? suggestedName(next) : item.name });
          const setTerm = (a: string): void => choose({ ...item, a });
          return (
            <>
              <Line>
                <Select
                  aria-label="Function"
                  value={item.preset}
                  choices={presetChoices(aggregates, item.preset).filter((one) => inWindow || one.value !== 'percent')}
                  onChange={(preset) => choose(presetUse(aggregates, preset, item.a))}
                />
                {template !== 'a' && hasHole(template, 'a') && (
                  <TermInput label="Of" suits={suits} value={item.a} onChange={setTerm} />
                )}
              </Line>
              {template === 'a' && (
                <Formula label="Formula" example="round(sum(amount) / count(), 2)" value={item.a} onChange={setTerm} />
              )}
              <SettingField presets={aggregates} use={item} onChange={choose} />
              <Line>
                <small>named</small>
                <TextInput
                  aria-label="Name"
                  placeholder="Automatic"
                  data-optional
                  value={item.name}
                  onChange={(name) => set({ ...item, name })}
                />
              </Line>
            </>
          );
        }}
      </ItemList>
    </Part>
  );
}
