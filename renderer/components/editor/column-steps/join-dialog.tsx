import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { choicesOf, Field, Select, type Choice } from '#renderer/ui/fields.tsx';
import { tokenize } from '#shared/language/tokens.ts';
import { closestName, freeName } from '#shared/names.ts';
import { writeJoin, type Join } from '#shared/language/write-statement.ts';
import { nameOf } from '../assist/statement-place.ts';
import { StepDialog, type ColumnDialogProps } from './step-dialog.tsx';

const kinds: readonly Choice<Join['kind']>[] = [
  { value: 'LEFT JOIN', label: 'All rows, and add its columns' },
  { value: 'JOIN', label: 'Rows that match, and add its columns' },
  { value: 'SEMI JOIN', label: 'Rows that match' },
  { value: 'ANTI JOIN', label: 'Rows that do not match' },
];

export function JoinDialog({ column, source, ...dialog }: ColumnDialogProps): ReactNode {
  const datasets = useCommand('dataset.list', {}).data ?? [];
  const [dataset, setDataset] = useState<string>();
  const [chosen, setChosen] = useState<string>();
  const [kind, setKind] = useState<Join['kind']>('LEFT JOIN');
  const detail = useCommand('dataset.describe', { dataset: dataset ?? '' }, { enabled: dataset !== undefined }).data;
  const names = detail?.attributes.map(({ name }) => name) ?? [];
  const matched = names.find((name) => name === chosen) ?? closestName(column.name, names);
  const other = detail?.attributes.find(({ name }) => name === matched);

  const taken = new Set(tokenize(source.script).map(nameOf));
  const alias = freeName(/\p{L}+/u.exec(dataset ?? '')?.[0].toLowerCase() ?? 'other', (name) => taken.has(name));
  const statement = dataset !== undefined && other && writeJoin({ kind, dataset, alias, own: column, other });
  return (
    <StepDialog
      {...dialog}
      title={`Join on ${column.name}`}
      statement={statement || `${kind} WITH …`}
      complete={Boolean(statement)}
    >
      <Field label="Dataset">
        {(id) => (
          <Select
            id={id}
            placeholder="Choose a dataset"
            value={dataset}
            choices={choicesOf(datasets.map(({ name }) => name))}
            onChange={setDataset}
          />
        )}
      </Field>
      <Field label="Its matching column">
        {(id) => (
          <Select
            id={id}
            placeholder="Choose a column"
            disabled={!detail}
            value={matched}
            choices={choicesOf(names)}
            onChange={setChosen}
          />
        )}
      </Field>
      <Field label="Keep">{(id) => <Select id={id} value={kind} choices={kinds} onChange={setKind} />}</Field>
    </StepDialog>
  );
}
