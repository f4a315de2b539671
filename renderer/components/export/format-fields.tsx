import type { ReactNode } from 'react';
import { Checkbox, SelectField, type Choice } from '#renderer/ui/fields.tsx';
import styles from './export.module.css';
import { chooseFormat, formatChoices, type Draft } from './formats.ts';

const delimiters: readonly Choice<string>[] = [
  { value: ',', label: 'Comma' },
  { value: ';', label: 'Semicolon' },
  { value: '|', label: 'Bar' },
];

const decimalMarks: readonly Choice<'.' | ','>[] = [
  { value: '.', label: 'Point: 1.5' },
  { value: ',', label: 'Comma: 1,5' },
];

export function FormatFields({ draft, onChange }: { draft: Draft; onChange: (draft: Draft) => void }): ReactNode {
  const { format, bom, delimiter = ',', decimalMark = '.', verbatim = false, sourcesSheet = false } = draft;
  const change = (changed: Partial<Draft>): void => onChange({ ...draft, ...changed });
  const offered = formatChoices.filter((choice) => draft.tables.length < 2 || choice.format === 'xlsx');
  return (
    <>
      <SelectField
        label="Format"
        value={offered.find((choice) => choice.format === format && choice.isForExcel === (format === 'csv' && !!bom))}
        choices={offered.map((value) => ({ value, label: value.label }))}
        onChange={(choice) => onChange(chooseFormat(draft, choice))}
      />
      {format === 'csv' && (
        <div className={styles.pair}>
          <SelectField
            label="Separator"
            value={delimiter}
            placeholder={delimiter}
            choices={delimiters}
            onChange={(value) => change({ delimiter: value })}
          />
          <SelectField
            label="Decimal mark"
            value={decimalMark}
            choices={decimalMarks}
            onChange={(value) => change({ decimalMark: value })}
          />
        </div>
      )}
      {(format === 'csv' || format === 'tsv') && (
        <Checkbox checked={!verbatim} onChange={(checked) => change({ verbatim: !checked })}>
          Keep spreadsheets from running text as formulas
        </Checkbox>
      )}
      {format === 'xlsx' && (
        <Checkbox checked={sourcesSheet} onChange={(checked) => change({ sourcesSheet: checked })}>
          Add a sheet that says where the data came from
        </Checkbox>
      )}
      <Checkbox checked={draft.manifest ?? false} onChange={(manifest) => change({ manifest })}>
        Add a manifest of its sources and steps
      </Checkbox>
    </>
  );
}
