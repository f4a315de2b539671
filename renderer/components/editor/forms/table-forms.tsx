import { Bookmark, Table2 } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Checkbox, Select, SelectField, TextField } from '#renderer/ui/fields.tsx';
import { PickerButton } from '#renderer/ui/menu.tsx';
import { Picker } from '#renderer/ui/picker.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { parseScript } from '#shared/language/parse/parse-script.ts';
import { scriptName } from '#shared/language/tokens.ts';
import type { StepValues } from '#shared/steps/index.ts';
import { namesIn } from '#shared/steps/kind.ts';
import { aliasFor, likelyPairs, qualifierOf } from '#shared/steps/partners.ts';
import { presetUse } from '#shared/steps/presets.ts';
import { comparisons, join, joinKinds, type Pairing } from '#shared/steps/table-steps.ts';
import { sayTerm } from '#shared/steps/wording.ts';
import type { ScriptSource } from '#shared/view.ts';
import { ItemList, Line, Part, Remark } from './layout.tsx';
import { PartnerCounts } from './partner-counts.tsx';
import { presetChoices, SettingField, SortList } from './shared-fields.tsx';
import {
  continued,
  inputColumns,
  StepInputContext,
  useInput,
  useStepInput,
  type FieldsProps,
  type InputColumn,
  type StepInput,
} from './step-input.ts';
import { Formula, TermInput } from './term-inputs.tsx';

type TableInputProps = Readonly<{ value: string; onChange: (table: string, dataset: string | null) => void }>;

/** A dataset, or rows that an earlier step has named. */
function TableInput({ value, onChange }: TableInputProps): ReactNode {
  const { script } = useInput().source;
  const labels = useMemo(
    () => new Set(parseScript(script).flatMap((one) => (one.kind === 'broken' ? [] : (one.label?.text ?? [])))),
    [script],
  );
  const datasets = useCommand('dataset.list', {}).data?.map(({ name }) => name) ?? [];
  return (
    <Picker
      label="Find a dataset"
      trigger={
        <PickerButton aria-label={`Dataset: ${sayTerm(value)}`} text={sayTerm(value)} placeholder="Choose a dataset" />
      }
      options={[...new Set([...labels, ...datasets])].map((name) => ({
        id: scriptName(name),
        label: name,
        value: name,
        ...(labels.has(name) ? { icon: Bookmark, detail: 'Named rows' } : { icon: Table2 }),
      }))}
      onPick={(name) => onChange(scriptName(name), labels.has(name) ? null : name)}
    />
  );
}

export function SourceFields({ values, change }: FieldsProps<StepValues['source']>): ReactNode {
  return <TableInput value={values.table} onChange={(table) => change({ table })} />;
}

export function BookmarkFields({ values, change }: FieldsProps<StepValues['bookmark']>): ReactNode {
  return (
    <>
      <TextField label="Name" value={values.name} onChange={(name) => change({ name })} />
      <Remark>Later steps can join, append or start again from the rows as they are here.</Remark>
    </>
  );
}

export function AppendFields({ values, change }: FieldsProps<StepValues['append']>): ReactNode {
  return (
    <>
      <ItemList noun="dataset" items={values.tables} make={() => ''} onChange={(tables) => change({ tables })}>
        {(table, set) => <TableInput value={table} onChange={set} />}
      </ItemList>
      <Remark>Columns are lined up by name. One that a side lacks is null there.</Remark>
    </>
  );
}

/** A script after which the columns of both sides can be read. */
function besideOther(source: ScriptSource, pairing: Pairing): ScriptSource {
  return pairing.table === '' ? source : continued(source, `${join.write({ ...pairing, keep: 'cross' })};`);
}

function useBothSides({ table, alias }: Pairing): StepInput {
  const { source } = useInput();
  return useStepInput(useMemo(() => besideOther(source, { table, alias, pairs: [] }), [source, table, alias]));
}

function attributesOf(columns: readonly InputColumn[], table: string | null): InputColumn[] {
  return columns.filter((column) => column.table === table && !column.metadata);
}

function OtherTable({ values, change }: FieldsProps<Pairing>): ReactNode {
  const { source, columns } = useInput();

  /** The pairs stay if the new table has their columns, and are guessed otherwise. */
  async function choose(table: string, dataset: string | null): Promise<void> {
    const rightOf = async (pairing: Pairing): Promise<InputColumn[]> => {
      const check = await call('script.check', { source: besideOther(source, pairing) });
      return attributesOf(inputColumns(check.columns), qualifierOf(pairing));
    };
    if (values.alias !== '') {
      const terms = (await rightOf({ ...values, table })).map(({ term }) => term);
      if (values.pairs.every(({ b }) => terms.includes(b))) return change({ table });
    }
    const alias = aliasFor(sayTerm(table), (name) => columns.some((column) => column.table === name));
    const sides = { left: attributesOf(columns, null), right: await rightOf({ ...values, table, alias }) };
    const key = dataset === null ? [] : (await call('dataset.describe', { dataset })).key;
    const chosen = values.table === '' ? sides.left.find(({ term }) => term === values.pairs[0]?.a) : undefined;
    change({ table, alias, pairs: likelyPairs(sides, alias, key ?? [], chosen) });
  }

  return (
    <Part label="With">
      <TableInput value={values.table} onChange={(table, dataset) => attempt(choose(table, dataset))} />
    </Part>
  );
}

function PairList({ values, change, both }: FieldsProps<Pairing> & { both: StepInput }): ReactNode {
  const { typeOf } = useInput();
  const table = qualifierOf(values);
  return (
    <Part label="Where">
      <ItemList
        noun="pair"
        boxed
        items={values.pairs}
        make={() => presetUse(comparisons, 'equals')}
        onChange={(pairs) => change({ pairs })}
      >
        {(pair, set) => {
          const choices = presetChoices(comparisons, pair.preset, typeOf(pair.a));
          const comparison = (
            <Select
              aria-label="Comparison"
              value={pair.preset}
              choices={choices.toSorted((a, b) => Number(b.value === 'equals') - Number(a.value === 'equals'))}
              onChange={(preset) => set(presetUse(comparisons, preset, pair.a, pair.b))}
            />
          );
          const isFormula = pair.preset === 'formula';
          return (
            <>
              <Line>
                {!isFormula && <TermInput label="Own column" value={pair.a} onChange={(a) => set({ ...pair, a })} />}
                {comparison}
              </Line>
              <StepInputContext value={both}>
                {isFormula ? (
                  <Formula label="Condition" value={pair.a} onChange={(a) => set({ ...pair, a })} />
                ) : (
                  <Line>
                    <small>its</small>
                    <TermInput label="Its column" table={table} value={pair.b} onChange={(b) => set({ ...pair, b })} />
                  </Line>
                )}
              </StepInputContext>
              <SettingField presets={comparisons} use={pair} onChange={set} />
            </>
          );
        }}
      </ItemList>
    </Part>
  );
}

function Partners({ values, both }: { values: StepValues['join' | 'match']; both: StepInput }): ReactNode {
  const sides = {
    left: attributesOf(useInput().columns, null),
    right: attributesOf(both.columns, qualifierOf(values)),
  };
  return <PartnerCounts values={values} sides={sides} />;
}

const keeps = namesIn(joinKinds).map((value) => ({ value, label: joinKinds[value].label }));

export function JoinFields({ values, change }: FieldsProps<StepValues['join']>): ReactNode {
  const both = useBothSides(values);
  const pairs = values.pairs.length > 0 ? values.pairs : [presetUse(comparisons, 'equals')];
  return (
    <>
      <OtherTable values={values} change={change} />
      <SelectField label="Keep" value={values.keep} choices={keeps} onChange={(keep) => change({ keep, pairs })} />
      {values.table !== '' && values.keep !== 'cross' && (
        <>
          <PairList values={values} change={change} both={both} />
          <Partners values={values} both={both} />
        </>
      )}
    </>
  );
}

export function MatchFields({ values, change }: FieldsProps<StepValues['match']>): ReactNode {
  const both = useBothSides(values);
  const hasTolerance = values.pairs.some(({ preset }) => comparisons[preset].distance !== undefined);
  return (
    <>
      <OtherTable values={values} change={change} />
      {values.table === '' ? (
        <Remark>Each row gets one partner at most. Rows without one stay, from both sides, and are marked.</Remark>
      ) : (
        <>
          <PairList values={values} change={change} both={both} />
          <Partners values={values} both={both} />
          {hasTolerance && (
            <Checkbox checked={values.closestFirst} onChange={(closestFirst) => change({ closestFirst })}>
              Of rival pairs, take the closest
            </Checkbox>
          )}
          <StepInputContext value={both}>
            <SortList label="Break ties by" mayBeEmpty value={values.order} onChange={(order) => change({ order })} />
          </StepInputContext>
        </>
      )}
    </>
  );
}
