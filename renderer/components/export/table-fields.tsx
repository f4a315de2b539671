import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Checkbox, choicesOf, Select, TextInput } from '#renderer/ui/fields.tsx';
import { compareNames, formatCount, plural } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import { toggled } from '#renderer/ui/toggled.ts';
import { datasetsOf, type ExportTable } from '#shared/features/export.ts';
import { isSystemAttribute, systemAttributes } from '#shared/language/hidden-columns.ts';
import styles from './export.module.css';

/** Whoever gets the file has no use for them, and they can lead back to a source's rows. */
export function withoutSystemAttributes(table: ExportTable): ExportTable {
  return { ...table, without: [...systemAttributes] };
}

type TableFieldsProps = Readonly<{
  tables: ExportTable[];
  isSaved: boolean;
  onChange: (tables: ExportTable[]) => void;
}>;

/** The datasets of an export, and the columns of each. */
export function TableFields({ tables, isSaved, onChange }: TableFieldsProps): ReactNode {
  const chosen = datasetsOf(tables);
  const others = (useCommand('dataset.list', {}).data ?? [])
    .flatMap(({ name }) => (chosen.includes(name) ? [] : name))
    .sort(compareNames);
  const prompt = tables.length === 0 ? 'Choose a dataset' : 'Add a dataset as another sheet';
  return (
    <div className={styles.stack}>
      {tables.map((table, index) => (
        <Columns
          key={`${index} ${JSON.stringify(table.source)}`}
          table={table}
          isSaved={isSaved}
          isOneOfSeveral={tables.length > 1}
          onChange={(changed) => onChange(changed ? tables.with(index, changed) : tables.toSpliced(index, 1))}
        />
      ))}
      {others.length > 0 && (
        <Select
          aria-label={prompt}
          placeholder={prompt}
          value={undefined}
          choices={choicesOf(others)}
          onChange={(dataset) =>
            onChange([...tables, withoutSystemAttributes({ source: { kind: 'dataset', dataset } })])
          }
        />
      )}
    </div>
  );
}

type ColumnsProps = Readonly<{
  table: ExportTable;
  isSaved: boolean;
  isOneOfSeveral: boolean;
  /** Null removes the table. */
  onChange: (table: ExportTable | null) => void;
}>;

function Columns({ table, isSaved, isOneOfSeveral, onChange }: ColumnsProps): ReactNode {
  const { source, columns, without = [], filters = [], search, sort = [] } = table;
  const address = source.kind === 'dataset' ? { dataset: source.dataset, writeIndex: source.writeIndex } : null;
  const described = useCommand('dataset.describe', address ?? { dataset: '' }, { enabled: address !== null });
  const attributes = described.data?.attributes.map(({ name }) => name) ?? [];
  // Kept, so that a column stays in its place in the list when it is unticked.
  const [firstColumns] = useState(columns ?? []);
  const offered = columns ? (search ? columns : [...new Set([...firstColumns, ...attributes])]) : attributes;
  const ticked = (columns ?? attributes).filter((name) => !without.includes(name));
  const label = address?.dataset ?? 'These rows';

  /** A search looks in the table's columns, so those must stay if its rows are to stay the same. */
  function tick(names: readonly string[], isNamed = columns !== undefined): void {
    const [kept, left] = [
      offered.filter((name) => names.includes(name)),
      offered.filter((name) => !names.includes(name)),
    ];
    const withSystem = kept.some(isSystemAttribute);
    if (isNamed && !search) onChange({ ...table, withSystem, columns: kept, without: undefined });
    else onChange({ ...table, withSystem, columns: isNamed ? offered : undefined, without: left });
  }

  const arrangement = [
    ...(filters.length > 0 ? [plural(filters.length, 'filter')] : []),
    ...(search ? [`a search for “${search}”`] : []),
    ...(sort.length > 0 ? ['a sort'] : []),
  ];
  return (
    <fieldset className={styles.table} aria-label={`Columns of ${label}`} data-several={isOneOfSeveral}>
      <div className={styles.line}>
        <b className={list.text} title={label}>
          {label}
        </b>
        {isOneOfSeveral && (
          <TextInput
            aria-label={`Sheet for ${label}`}
            placeholder="Sheet name"
            value={table.sheet ?? ''}
            onChange={(sheet) => onChange({ ...table, sheet: sheet || undefined })}
          />
        )}
        {(isOneOfSeveral || isSaved) && (
          <IconButton icon={X} label={`Remove ${label}`} onClick={() => onChange(null)} />
        )}
      </div>
      {offered.length > 0 && (
        <div className={styles.columns}>
          <Checkbox checked={ticked.length === offered.length} onChange={(checked) => tick(checked ? offered : [])}>
            All columns
            <small>
              {formatCount(ticked.length)} of {formatCount(offered.length)}
            </small>
          </Checkbox>
          {offered.map((name) => (
            <Checkbox key={name} checked={ticked.includes(name)} onChange={() => tick(toggled(ticked, name))}>
              <span className={list.text}>{name}</span>
              {isSystemAttribute(name) && <small>System</small>}
            </Checkbox>
          ))}
        </div>
      )}
      {isSaved && attributes.length > 0 && !search && (
        <Checkbox checked={columns === undefined} onChange={(checked) => tick(ticked, !checked)}>
          Include columns that are added later
        </Checkbox>
      )}
      {arrangement.length > 0 && (
        <div className={styles.line}>
          <small className={list.text}>With {new Intl.ListFormat('en').format(arrangement)}</small>
          <Button
            variant="ghost"
            onClick={() => onChange({ ...table, filters: undefined, search: undefined, sort: undefined })}
          >
            Clear
          </Button>
        </div>
      )}
    </fieldset>
  );
}
