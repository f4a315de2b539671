import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Checkbox, choicesOf, SelectField, TextField, type Choice } from '#renderer/ui/fields.tsx';
import { suggestRules } from '#shared/features/rule-suggestions.ts';
import { describeTest, type RuleDefinition, type RuleTest } from '#shared/features/rules.ts';
import { scriptName } from '#shared/language/tokens.ts';
import type { DatasetDetail } from '#shared/model.ts';
import { freeName } from '#shared/names.ts';
import styles from './rules.module.css';

type Kind = RuleTest['kind'] | 'property';

const kinds: readonly Choice<Kind>[] = [
  { value: 'require', label: 'Each row meets a condition' },
  { value: 'unique', label: 'No value repeats' },
  { value: 'found-in', label: 'Each value is found in another dataset' },
  { value: 'overall', label: 'A total or other summary meets a condition' },
  { value: 'row-count', label: 'The row count is within limits' },
  { value: 'row-change', label: 'The row count changes little from run to run' },
  { value: 'property', label: 'Every attribute with a property meets a condition' },
];

/** The fields of every kind, as they are typed. */
type Form = Readonly<
  { kind: Kind; attributes: readonly string[] } & Record<
    'expression' | 'attribute' | 'dataset' | 'as' | 'min' | 'max' | 'percent' | 'key' | 'value',
    string
  >
>;

function formOf(attribute: string | undefined, rule?: Pick<RuleDefinition, 'test' | 'property'>): Form {
  const own = { attribute: attribute ?? '', attributes: attribute === undefined ? [] : [attribute] };
  const expression = attribute === undefined ? '' : `${scriptName(attribute)} IS NOT NULL`;
  const blank = { ...own, expression, dataset: '', as: '', min: '', max: '', percent: '20', key: '', value: '' };
  if (rule === undefined) return { ...blank, kind: 'require' };
  const { test, property } = rule;
  if (test.kind === 'row-count') return { ...blank, ...test, min: `${test.min ?? ''}`, max: `${test.max ?? ''}` };
  if (test.kind === 'row-change') return { ...blank, ...test, percent: `${test.percent}` };
  return { ...blank, ...test, ...property, kind: property ? 'property' : test.kind };
}

/** Null until the form is filled in. */
function testOf({ kind, expression, attributes, attribute, dataset, as, ...form }: Form): RuleTest | null {
  switch (kind) {
    case 'require':
    case 'overall':
      return expression.trim() ? { kind, expression } : null;
    case 'property':
      return [expression, form.key, form.value].every((text) => text.trim()) ? { kind: 'require', expression } : null;
    case 'unique':
      return attributes.length > 0 ? { kind, attributes: [...attributes] } : null;
    case 'found-in':
      return attribute && dataset && as ? { kind, attribute, dataset, as } : null;
    case 'row-count': {
      const [min, max] = [form.min, form.max].map((text) => (text ? Number(text) : undefined));
      return /^\d{1,15}( \d{1,15})?$/.test(`${form.min} ${form.max}`.trim()) ? { kind, min, max } : null;
    }
    case 'row-change':
      return /^\d+(\.\d+)?$/.test(form.percent) ? { kind, percent: Number(form.percent) } : null;
  }
}

/** Everyone sees a rule's name, so none of its constants goes into it. */
function nameFor({ kind, attribute, attributes, dataset, value }: Form): string {
  const names: Record<Kind, string> = {
    require: `${attribute || 'each row'} is valid`,
    unique: `${attributes.join(', ')} is unique`,
    'found-in': `${attribute} is in ${dataset}`,
    overall: 'the totals hold',
    'row-count': 'the row count is within limits',
    'row-change': 'the row count is steady',
    property: `each ${value} is valid`,
  };
  return names[kind];
}

type RuleDialogProps = Readonly<{
  detail: DatasetDetail;
  /** The column from whose menu it was opened. */
  attribute?: string;
  /** The rule to change. */
  rule?: RuleDefinition;
  onSaved: () => void;
  onClose: () => void;
}>;

export function RuleDialog({ detail, attribute, rule, onSaved, onClose }: RuleDialogProps): ReactNode {
  const dataset = detail.summary.name;
  const [form, setForm] = useState(() => formOf(attribute, rule));
  const [ownName, setName] = useState(rule?.name ?? '');
  const [warn, setWarn] = useState(rule?.warn ?? false);
  const test = testOf(form);
  const existing = useCommand('rule.list', { dataset }).data ?? [];
  const isTaken = (name: string): boolean => existing.some((one) => one.name === name);
  const offeredName = test ? freeName(nameFor(form), isTaken) : '';
  const isTied = form.kind === 'property';

  async function save(): Promise<void> {
    if (test === null) return;
    const owner = isTied ? { property: { key: form.key, value: form.value } } : { dataset };
    const name = ownName.trim() || offeredName;
    await call('rule.save', { rule: { name, ...owner, test, warn }, previousName: rule?.name });
    onSaved();
  }

  return (
    <FormDialog
      title={rule ? 'Edit the rule' : attribute === undefined ? 'Add a rule' : `Add a rule for ${attribute}`}
      submitLabel={rule ? 'Save' : 'Add'}
      canSubmit={test !== null}
      onSubmit={save}
      onClose={onClose}
    >
      {attribute !== undefined && (
        <Suggestions
          dataset={dataset}
          attribute={attribute}
          isTaken={isTaken}
          onChoose={(chosen) => {
            setForm(formOf(attribute, chosen));
            setName(chosen.name);
          }}
        />
      )}
      <SelectField
        label="What must hold"
        value={form.kind}
        choices={kinds.filter(({ value }) => rule === undefined || (value === 'property') === isTied)}
        onChange={(kind) =>
          setForm({ ...form, kind, expression: kind === 'require' ? formOf(attribute).expression : '' })
        }
      />
      <KindFields
        form={form}
        attributes={detail.attributes.map(({ name }) => name)}
        onChange={(change) => setForm({ ...form, ...change })}
      />
      <TextField label="Name" value={ownName} placeholder={offeredName} onChange={setName} />
      <Checkbox checked={warn} onChange={setWarn}>
        Only warn: a failure stops nothing
      </Checkbox>
    </FormDialog>
  );
}

type SuggestionsProps = Readonly<{
  dataset: string;
  attribute: string;
  isTaken: (name: string) => boolean;
  onChoose: (rule: Pick<RuleDefinition, 'name' | 'test'>) => void;
}>;

function Suggestions({ dataset, attribute, isTaken, onChoose }: SuggestionsProps): ReactNode {
  const profile = useCommand('rows.profile', { view: { source: { kind: 'dataset', dataset } }, column: attribute });
  const suggestions = (profile.data ? suggestRules(attribute, profile.data) : []).filter(({ name }) => !isTaken(name));
  if (suggestions.length === 0 && !profile.isPending) return null;
  return (
    <div className={styles.suggestions} role="group" aria-label="Suggestions">
      <span className={styles.quiet}>{profile.isPending ? 'Looking at its values…' : 'Suggested by its values'}</span>
      {suggestions.map((one) => (
        <Button key={one.name} title={describeTest(one.test)} onClick={() => onChoose(one)}>
          {one.name.slice(attribute.length + 1)}
        </Button>
      ))}
    </div>
  );
}

type KindFieldsProps = Readonly<{
  form: Form;
  attributes: readonly string[];
  onChange: (change: Partial<Form>) => void;
}>;

function KindFields({ form, attributes, onChange }: KindFieldsProps): ReactNode {
  const text = (field: Exclude<keyof Form, 'kind' | 'attributes'>, label: string, placeholder?: string): ReactNode => (
    <TextField
      label={label}
      value={form[field]}
      placeholder={placeholder}
      onChange={(typed) => onChange({ [field]: typed })}
    />
  );
  switch (form.kind) {
    case 'require':
      return text('expression', 'Condition (a row passes if it is true or null)', 'amount > 0');
    case 'overall':
      return text('expression', 'Condition', 'sum(debit) == sum(credit)');
    case 'property':
      return (
        <>
          <div className={styles.pair}>
            {text('key', 'Property', 'type')}
            {text('value', 'Its value', 'email')}
          </div>
          {text('expression', 'Condition, in which the attribute is called value', "contains(value, '@')")}
        </>
      );
    case 'unique':
      return (
        <div className={styles.attributes} role="group" aria-label="Attributes that are unique together">
          {attributes.map((name) => (
            <Checkbox
              key={name}
              checked={form.attributes.includes(name)}
              onChange={(checked) =>
                onChange({
                  attributes: attributes.filter((one) => (one === name ? checked : form.attributes.includes(one))),
                })
              }
            >
              {name}
            </Checkbox>
          ))}
        </div>
      );
    case 'found-in':
      return <LookupFields form={form} attributes={attributes} onChange={onChange} />;
    case 'row-count':
      return (
        <div className={styles.pair}>
          {text('min', 'At least')}
          {text('max', 'At most')}
        </div>
      );
    case 'row-change':
      return text('percent', 'Largest change, in percent');
  }
}

function LookupFields({ form: { attribute, dataset, as }, attributes, onChange }: KindFieldsProps): ReactNode {
  const datasets = useCommand('dataset.list', {}).data ?? [];
  const other = useCommand('dataset.describe', { dataset }, { enabled: dataset !== '' }).data;
  const names = (named: readonly Readonly<{ name: string }>[]): Choice<string>[] =>
    choicesOf(named.map(({ name }) => name));
  return (
    <>
      <SelectField
        label="Attribute"
        placeholder="Choose one"
        value={attribute}
        choices={choicesOf(attributes)}
        onChange={(chosen) => onChange({ attribute: chosen })}
      />
      <div className={styles.pair}>
        <SelectField
          label="Found in"
          placeholder="Choose a dataset"
          value={dataset}
          choices={names(datasets)}
          onChange={(chosen) => onChange({ dataset: chosen, as: '' })}
        />
        <SelectField
          label="Found as"
          placeholder="Choose an attribute"
          value={as}
          choices={names(other?.attributes ?? [])}
          onChange={(chosen) => onChange({ as: chosen })}
        />
      </div>
    </>
  );
}
