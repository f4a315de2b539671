import { Plus, Trash2, X } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Checkbox, choicesOf, Select } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Spacer } from '#renderer/ui/layout.tsx';
import {
  blockingPart,
  MAX_BLOCKING_RULES,
  MAX_BLOCKING_TERMS,
  type BlockingPart,
  type BlockingRule,
} from '#shared/features/matching.ts';
import type { SettingsProps } from './attribute-settings.tsx';
import styles from './mastering.module.css';

const partLabels: Readonly<Record<BlockingPart, string>> = {
  value: 'Same',
  start: 'Same start of',
  word: 'A rare word of',
};
const partChoices = blockingPart.options.map((value) => ({ value, label: partLabels[value] }));

function describeRule(rule: BlockingRule): string {
  return rule
    .map(
      ({ attribute, part }, index) => `${index === 0 ? partLabels[part] : partLabels[part].toLowerCase()} ${attribute}`,
    )
    .join(' and ');
}

export function BlockingSettings({
  attributes,
  settings: { blocking, ignore },
  model,
  configure,
}: SettingsProps): ReactNode {
  const names = attributes.map(({ name }) => name).filter((name) => !ignore.includes(name));
  const fresh: BlockingRule = names.slice(0, 1).map((attribute) => ({ attribute, part: 'value' }));
  const fitted = (model?.blocking ?? []).filter(({ rule }) => rule.every(({ attribute }) => names.includes(attribute)));
  const rules = blocking ?? fitted.map(({ rule }) => rule);
  const setRules = (next: BlockingRule[]): void => configure({ blocking: next.length > 0 ? next : null });
  return (
    <section>
      <h2>Blocking</h2>
      <p>
        Only pairs that meet one of these rules are compared.
        {model && ` The last run compared ${plural(model.pairCount, 'pair')}.`}
      </p>
      <Checkbox
        checked={blocking === null}
        disabled={names.length === 0}
        onChange={(isAutomatic) =>
          setRules(isAutomatic ? [] : rules.length > 0 ? rules.slice(0, MAX_BLOCKING_RULES) : [fresh])
        }
      >
        Choose the rules from the data
      </Checkbox>
      <ul className={styles.rules}>
        {rules.map((rule, index) => {
          const pairs = fitted.find((one) => describeRule(one.rule) === describeRule(rule))?.pairCount;
          return (
            <li key={index}>
              {blocking === null ? (
                describeRule(rule)
              ) : (
                <RuleEditor
                  rule={rule}
                  number={index + 1}
                  names={names}
                  onChange={(next) => setRules(rules.with(index, next))}
                />
              )}
              <Spacer />
              <span className={styles.quiet}>{pairs !== undefined && plural(pairs, 'pair')}</span>
              {blocking && (
                <IconButton
                  icon={Trash2}
                  label={`Delete rule ${index + 1}`}
                  onClick={() => setRules(rules.toSpliced(index, 1))}
                />
              )}
            </li>
          );
        })}
      </ul>
      {blocking && (
        <Button icon={Plus} disabled={rules.length >= MAX_BLOCKING_RULES} onClick={() => setRules([...rules, fresh])}>
          Add rule
        </Button>
      )}
    </section>
  );
}

type RuleEditorProps = Readonly<{
  rule: BlockingRule;
  number: number;
  names: readonly string[];
  onChange: (rule: BlockingRule) => void;
}>;

function RuleEditor({ rule, number, names, onChange }: RuleEditorProps): ReactNode {
  const unused = names.find((name) => rule.every(({ attribute }) => attribute !== name));
  return (
    <>
      {rule.map((term, index) => {
        const place = `term ${index + 1} of rule ${number}`;
        return (
          <Fragment key={index}>
            {index > 0 && 'and'}
            <Select
              aria-label={`What is shared in ${place}`}
              value={term.part}
              choices={partChoices}
              onChange={(part) => onChange(rule.with(index, { ...term, part }))}
            />
            <Select
              aria-label={`Attribute of ${place}`}
              value={term.attribute}
              placeholder={term.attribute}
              choices={choicesOf(names)}
              onChange={(attribute) => onChange(rule.with(index, { ...term, attribute }))}
            />
            {rule.length > 1 && (
              <IconButton icon={X} label={`Delete ${place}`} onClick={() => onChange(rule.toSpliced(index, 1))} />
            )}
          </Fragment>
        );
      })}
      {unused !== undefined && rule.length < MAX_BLOCKING_TERMS && (
        <IconButton
          icon={Plus}
          label={`Add a term to rule ${number}`}
          onClick={() => onChange([...rule, { attribute: unused, part: 'value' }])}
        />
      )}
    </>
  );
}
