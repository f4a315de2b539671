import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '#renderer/ui/button.tsx';
import { Checkbox, choicesOf, SelectField, TextField, type Choice } from '#renderer/ui/fields.tsx';
import {
  INGESTED_COLUMN,
  SOURCE_COLUMN,
  type ComponentPreview,
  type FolderConnection,
  type SCHEMA_CHANGE_RULES,
} from '#shared/features/read-components.ts';
import { Aliases } from './aliases.tsx';
import type { ComponentYaml } from './component-yaml.ts';
import styles from './read-components.module.css';

/** The form shows only a glob, so an empty field must not say that there is no filter. */
const IN_YAML = 'Set in the YAML';
const PARSERS = [
  { value: 'auto', label: 'As each file is' },
  { value: 'csv', label: 'CSV' },
  { value: 'parquet', label: 'Parquet' },
  { value: 'json', label: 'JSON' },
  { value: 'excel', label: 'Excel' },
];
const DATE_ORDERS = [
  { value: '', label: 'As the values show' },
  { value: 'dmy', label: 'Day first' },
  { value: 'mdy', label: 'Month first' },
];
const RULES: readonly Choice<(typeof SCHEMA_CHANGE_RULES)[number]>[] = [
  { value: 'append_new_columns', label: 'Add new ones' },
  { value: 'sync_all_columns', label: 'Add and drop' },
  { value: 'ignore', label: 'Leave new ones out' },
  { value: 'fail', label: 'Stop' },
];

export type FormProps = Readonly<{
  yaml: ComponentYaml;
  edit: (change: (fresh: ComponentYaml) => ComponentYaml) => void;
  preview: ComponentPreview | undefined;
}>;

export function ComponentForm({
  connections,
  onAddConnection,
  ...form
}: FormProps & Readonly<{ connections: readonly FolderConnection[]; onAddConnection: () => void }>): ReactNode {
  const { yaml, edit, preview } = form;
  const text = (label: string, path: Parameters<ComponentYaml['text']>[0], placeholder: string): ReactNode => (
    <TextField
      label={label}
      value={yaml.text(path)}
      placeholder={placeholder}
      onChange={(value) => edit((fresh) => fresh.set(path, value))}
    />
  );
  const select = (
    label: string,
    value: string,
    choices: readonly Choice<string>[],
    change: (fresh: ComponentYaml, chosen: string) => ComponentYaml,
  ): ReactNode => (
    <SelectField
      label={label}
      value={value}
      choices={choices}
      placeholder={value || 'Choose'}
      onChange={(chosen) => edit((fresh) => change(fresh, chosen))}
    />
  );
  const keys = [{ value: '', label: 'None' }, ...choicesOf(preview?.columns.map(({ name }) => name) ?? [])];
  const date = preview?.date;
  return (
    <>
      <div className={styles.line}>
        {select(
          'Connection',
          yaml.text(['connection']),
          choicesOf(connections.map(({ name }) => name)),
          (fresh, name) => fresh.set(['connection'], name),
        )}
        <IconButton needs="curator" icon={Plus} label="Add a connection" onClick={onAddConnection} />
      </div>
      {text('Path starts with', [yaml.source, 'path'], 'The whole folder')}
      {text('Include', yaml.globPath('include'), yaml.hasFilters('include') ? IN_YAML : 'Every file, or e.g. **/*.csv')}
      {text('Exclude', yaml.globPath('exclude'), yaml.hasFilters('exclude') ? IN_YAML : 'No file, or e.g. **/draft*')}
      {select('Format', yaml.parser, PARSERS, (fresh, name) => fresh.setParser(name))}
      <fieldset className={styles.group}>
        <legend>Add columns</legend>
        <AddedColumn
          {...form}
          label="Source URI"
          input={SOURCE_COLUMN}
          settings={{ cast: 'string', as: 'source_uri' }}
        />
        <AddedColumn
          {...form}
          label="Ingestion time"
          input={INGESTED_COLUMN}
          settings={{ cast: 'timestamp', as: 'ingested_at' }}
        />
        {date && (
          <AddedColumn
            {...form}
            label={date.from === 'name' ? 'Date from the file name' : 'Date from the folders'}
            input={SOURCE_COLUMN}
            settings={{ cast: 'date', as: 'file_date' }}
            loadExpr={date.loadExpr}
          />
        )}
      </fieldset>

      {select(
        'Date order',
        yaml.text([yaml.source, 'parser', yaml.parser, 'date_order']),
        DATE_ORDERS,
        (fresh, order) => fresh.setParserOption('date_order', order),
      )}
      {select('Key', yaml.texts(['key']).join(', '), keys, (fresh, name) => fresh.set(['key'], name))}
      {select('When columns change', yaml.text(yaml.schemaChangePath) || 'append_new_columns', RULES, (fresh, rule) =>
        fresh.set(fresh.schemaChangePath, rule),
      )}
      <Aliases {...form} />
    </>
  );
}

type AddedColumnProps = FormProps &
  Readonly<{ label: string; input: string; settings: Readonly<{ cast: string; as: string }>; loadExpr?: string }>;

function AddedColumn({ yaml, edit, label, input, settings, loadExpr }: AddedColumnProps): ReactNode {
  const path = yaml.columnPath(input, loadExpr !== undefined);
  return (
    <Checkbox
      checked={path !== undefined}
      onChange={() => edit((fresh) => (path ? fresh.set(path, undefined) : fresh.addColumn(input, settings, loadExpr)))}
    >
      {label}
    </Checkbox>
  );
}
