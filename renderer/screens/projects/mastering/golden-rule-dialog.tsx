import { ArrowUp } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Badge, Note } from '#renderer/ui/feedback.tsx';
import { Checkbox, choicesOf, SelectField } from '#renderer/ui/fields.tsx';
import { Spacer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { ascendingValues, goldenRuleLabels, goldenRuleName, type GoldenRule } from '#shared/features/golden-rules.ts';
import type { AttributeInfo } from '#shared/model.ts';
import styles from './mastering.module.css';

const ruleChoices = goldenRuleName.options.map((value) => ({ value, label: goldenRuleLabels[value] }));
const orderedKinds = ['date', 'timestamp', 'integer', 'long', 'decimal', 'double'];

type GoldenRuleDialogProps = Readonly<{
  initial: GoldenRule;
  inputs: readonly string[];
  attributes: readonly Omit<AttributeInfo, 'id'>[];
  onSave: (rule: GoldenRule, forAll: boolean) => void;
  onClose: () => void;
}>;

export function GoldenRuleDialog({ initial, inputs, attributes, onSave, onClose }: GoldenRuleDialogProps): ReactNode {
  const { attribute } = initial;
  const [name, setName] = useState(initial.rule);
  const [by, setBy] = useState(initial.rule === 'newest' ? initial.by : undefined);
  const [source, setSource] = useState<{ property?: string; values?: string[] }>(
    initial.rule === 'preferred-source' ? initial : {},
  );
  const [forAll, setForAll] = useState(false);
  const properties = (useCommand('property.list', {}).data ?? []).filter(
    (one) => one.attribute === null && inputs.includes(one.dataset),
  );
  const keys = [...new Set(properties.map(({ key }) => key))];
  const { property = keys[0], values } = source;
  const held = properties.filter(({ key }) => key === property);
  const order = [...new Set([...(values ?? []), ...ascendingValues(held.map(({ value }) => value))])];
  const times = attributes.filter(({ type }) => orderedKinds.includes(type.kind)).map((one) => one.name);

  function ruleOf(): GoldenRule | undefined {
    if (name === 'newest') return { attribute, rule: name, by };
    if (name !== 'preferred-source') return { attribute, rule: name };
    return property === undefined ? undefined : { attribute, rule: name, property, values: values && order };
  }
  const rule = ruleOf();

  return (
    <FormDialog
      title={`Golden value of ${attribute}`}
      submitLabel="Save"
      canSubmit={rule !== undefined}
      onClose={onClose}
      onSubmit={async () => rule && onSave(rule, forAll)}
    >
      <SelectField label="Rule" value={name} choices={ruleChoices} onChange={setName} />
      {name === 'newest' && (
        <SelectField<string | undefined>
          label="By"
          value={by}
          choices={[{ value: undefined, label: 'Time of import' }, ...choicesOf(times)]}
          onChange={setBy}
        />
      )}
      {name === 'preferred-source' &&
        (keys.length === 0 ? (
          <Note tone="neutral">
            No input has a property yet. On the Datasets tab, give each one a property such as trust, with 1 for the
            best.
          </Note>
        ) : (
          <>
            <SelectField
              label="Dataset property"
              value={property}
              choices={choicesOf(keys)}
              onChange={(key) => setSource({ property: key })}
            />
            <ul className={styles.ranks} aria-label="Its values, the preferred first">
              {order.map((value, place) => (
                <li key={value} className={list.inline}>
                  {place + 1}.
                  <span className={list.text}>
                    {held
                      .filter((one) => one.value === value)
                      .map(({ dataset }) => dataset)
                      .join(', ') || 'No input'}
                  </span>
                  <Badge>{value}</Badge>
                  <Spacer />
                  <IconButton
                    icon={ArrowUp}
                    label={`Move ${value} up`}
                    disabled={place === 0}
                    onClick={() =>
                      setSource({ property, values: order.toSpliced(place, 1).toSpliced(place - 1, 0, value) })
                    }
                  />
                </li>
              ))}
            </ul>
          </>
        ))}
      <Checkbox checked={forAll} onChange={setForAll}>
        Use this rule for every attribute
      </Checkbox>
    </FormDialog>
  );
}
