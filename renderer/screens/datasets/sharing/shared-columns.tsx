import { useState, type ReactNode } from 'react';
import { LevelBadge } from '#renderer/components/privacy-levels/level-badge.tsx';
import { Select, TextInput, type TextInputProps } from '#renderer/ui/fields.tsx';
import list from '#renderer/ui/list.module.css';
import { toggled } from '#renderer/ui/toggled.ts';
import { isCleared } from '#shared/features/privacy.ts';
import { treatmentLabels, type ColumnChoice, type SharingChoices, type SharingPlan } from '#shared/features/sharing.ts';
import styles from './sharing.module.css';

type SharedColumnsProps = Readonly<{
  columns: SharingPlan['columns'];
  choices: SharingChoices;
  onChange: (changed: Partial<SharingChoices>) => void;
}>;

/** A choice shows at once, although the plan takes a moment to follow. */
export function SharedColumns({ columns, choices, onChange }: SharedColumnsProps): ReactNode {
  const chosen = choices.columns ?? [];
  const indirect = choices.indirect ?? columns.flatMap((column) => (column.indirect ? column.attribute : []));
  const choose = (choice: ColumnChoice): void =>
    onChange({ columns: [...chosen.filter(({ attribute }) => attribute !== choice.attribute), choice] });
  return (
    <div className={styles.columns} role="table" aria-label="Columns">
      <div className={list.head} role="row">
        {['Attribute', 'Level', 'In the copy', 'First row', 'Indirect identifier'].map((title) => (
          <span key={title} role="columnheader">
            {title}
          </span>
        ))}
      </div>
      {columns.map((column) => {
        const { attribute, level, kind, example } = column;
        const { treatment, width } = { ...column, ...chosen.find((one) => one.attribute === attribute) };
        const isReleased = treatment !== 'drop';
        return (
          <div key={attribute} className={list.row} role="row">
            <span role="rowheader" className={isReleased ? list.text : list.quiet} title={attribute}>
              {attribute} {kind && <small>{kind}</small>}
            </span>
            <span role="cell">
              <LevelBadge level={level} />
            </span>
            <span role="cell" className={styles.treatment}>
              <Select
                aria-label={`Treatment of ${attribute}`}
                value={treatment}
                choices={column.treatments.map((value) => ({ value, label: treatmentLabels[value] }))}
                onChange={(value) => choose({ attribute, treatment: value })}
              />
              {treatment === 'band' && (
                <NumberInput
                  aria-label={`Width of the bands of ${attribute}`}
                  min={0}
                  step="any"
                  value={width}
                  onChange={(value) => choose({ attribute, treatment, width: value })}
                />
              )}
            </span>
            <span
              role="cell"
              className={list.quiet}
              data-warn={treatment === 'keep' && !isCleared(choices.level, level)}
              title={example ?? undefined}
            >
              {treatment === column.treatment && example}
            </span>
            <span role="cell">
              {isReleased && (
                <input
                  type="checkbox"
                  aria-label={`${attribute} is an indirect identifier`}
                  checked={indirect.includes(attribute)}
                  onChange={() => onChange({ indirect: toggled(indirect, attribute) })}
                />
              )}
            </span>
          </div>
        );
      })}
    </div>
  );
}

type NumberInputProps = Omit<TextInputProps, 'value' | 'onChange'> &
  Readonly<{ value: number | undefined; onChange: (value: number) => void }>;

/** Keeps what is typed, so that `0.` can become `0.5`. An empty one gives 0, which no choice accepts. */
export function NumberInput({ value, onChange, ...props }: NumberInputProps): ReactNode {
  const [typed, setTyped] = useState(String(value));
  return (
    <TextInput
      type="number"
      value={Number(typed) === value ? typed : String(value)}
      onChange={(text) => {
        setTyped(text);
        onChange(Number(text));
      }}
      {...props}
    />
  );
}
