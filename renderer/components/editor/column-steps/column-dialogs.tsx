import { useState, type ReactNode } from 'react';
import { choicesOf, Field, Select, TextField } from '#renderer/ui/fields.tsx';
import { typeChoice, type TypeChoice } from '#shared/data-type.ts';
import { freeName } from '#shared/names.ts';
import { writeConversion, writeFill, writeRename, writeReplace, writeSplit } from '#shared/language/write-statement.ts';
import { StepDialog, type ColumnDialogProps } from './step-dialog.tsx';

const numbers = (from: number, to: number): { value: number; label: string }[] =>
  Array.from({ length: to - from + 1 }, (_, index) => ({ value: from + index, label: String(from + index) }));

export function RenameDialog({ column: { name }, ...dialog }: ColumnDialogProps): ReactNode {
  const [typed, setTyped] = useState(name);
  const next = typed.trim();
  return (
    <StepDialog
      {...dialog}
      title={`Rename ${name}`}
      statement={writeRename(name, next)}
      complete={next !== '' && next !== name}
    >
      <TextField label="New name" value={typed} onChange={setTyped} />
    </StepDialog>
  );
}

const patternExamples: Partial<Record<TypeChoice, string>> = {
  date: 'dd/MM/yyyy',
  time: 'h:mm a',
  timestamp: 'dd/MM/yyyy HH:mm',
};

export function TypeDialog({ column, ...dialog }: ColumnDialogProps): ReactNode {
  const [type, setType] = useState<TypeChoice>(column.type.kind === 'string' ? 'integer' : 'string');
  const [pattern, setPattern] = useState('');
  const [places, setPlaces] = useState(2);
  const example = patternExamples[type];
  const conversion = { type, pattern: example && pattern, places: type === 'decimal' ? places : undefined };
  return (
    <StepDialog
      {...dialog}
      title={`Change the type of ${column.name}`}
      statement={writeConversion(column.name, conversion)}
    >
      <Field label="Type">
        {(id) => <Select id={id} value={type} choices={choicesOf(typeChoice.options)} onChange={setType} />}
      </Field>
      {example && (
        <TextField
          label="Pattern, unless the values are ISO 8601"
          placeholder={example}
          value={pattern}
          onChange={setPattern}
        />
      )}
      {type === 'decimal' && (
        <Field label="Decimal places">
          {(id) => <Select id={id} value={places} choices={numbers(0, 12)} onChange={setPlaces} />}
        </Field>
      )}
    </StepDialog>
  );
}

export function SplitDialog({ column: { name }, columns, ...dialog }: ColumnDialogProps): ReactNode {
  const [separator, setSeparator] = useState(',');
  const [count, setCount] = useState(2);
  const names = numbers(1, count).map(({ value }) =>
    freeName(`${name}_${value}`, (wanted) => columns.some((other) => other.name === wanted)),
  );
  return (
    <StepDialog
      {...dialog}
      title={`Split ${name}`}
      statement={writeSplit(name, separator, names)}
      complete={separator !== ''}
    >
      <TextField label="Separator" value={separator} onChange={setSeparator} />
      <Field label="New columns; the last takes the rest">
        {(id) => <Select id={id} value={count} choices={numbers(2, 12)} onChange={setCount} />}
      </Field>
    </StepDialog>
  );
}

export function ReplaceDialog({ column: { name }, ...dialog }: ColumnDialogProps): ReactNode {
  const [piece, setPiece] = useState('');
  const [replacement, setReplacement] = useState('');
  return (
    <StepDialog
      {...dialog}
      title={`Replace text in ${name}`}
      statement={writeReplace(name, piece, replacement)}
      complete={piece !== ''}
    >
      <TextField label="Find" value={piece} onChange={setPiece} />
      <TextField label="Replace with" placeholder="Nothing" value={replacement} onChange={setReplacement} />
    </StepDialog>
  );
}

export function FillDialog({ column, ...dialog }: ColumnDialogProps): ReactNode {
  const [value, setValue] = useState('');
  return (
    <StepDialog
      {...dialog}
      title={`Fill empty values of ${column.name}`}
      statement={writeFill(column, value)}
      complete={value !== ''}
    >
      <TextField label="Value" value={value} onChange={setValue} />
    </StepDialog>
  );
}
