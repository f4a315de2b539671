import { Plus, Table2, X, type LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { containsText } from '#renderer/ui/format.ts';
import { Spacer } from '#renderer/ui/layout.tsx';
import { PickerButton, Popover, SearchItem, SearchList } from '#renderer/ui/menu.tsx';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import { columnLabel, type BuilderColumn, type BuilderColumns } from './builder-columns.ts';
import { termId, type BuilderModel, type ColumnRef } from './builder-model.ts';
import styles from './builder.module.css';

const MAX_LISTED = 200;

export type SectionProps = Readonly<{
  model: BuilderModel;
  columns: BuilderColumns;
  change: (change: Partial<BuilderModel>) => void;
}>;

export function Section({
  title,
  controls,
  children,
}: {
  title: string;
  controls?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div role="group" aria-label={title} className={styles.section}>
      <div className={styles.heading}>
        <h2>{title}</h2>
        <Spacer />
        {controls}
      </div>
      {children}
    </div>
  );
}

/** One filter, sort key or the like, with the button that removes it. */
export function Item({
  label,
  onRemove,
  children,
}: {
  label: string;
  onRemove: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    <div role="group" aria-label={label} className={styles.item}>
      <div>{children}</div>
      <IconButton icon={X} label={`Remove ${label.toLowerCase()}`} onClick={onRemove} />
    </div>
  );
}

export function addButton(label: string, text = 'Add'): ReactElement {
  return (
    <Button variant="ghost" icon={Plus} aria-label={label}>
      {text}
    </Button>
  );
}

export type Option<Value> = Readonly<{ id: string; label: string; icon: LucideIcon; detail?: string; value: Value }>;

type PickerProps<Value> = Readonly<{
  label: string;
  trigger: ReactElement;
  options: readonly Option<Value>[];
  onPick: (value: Value) => void;
}>;

export function Picker<Value>({ label, trigger, options, onPick }: PickerProps<Value>): ReactNode {
  return (
    <Popover label={label} trigger={trigger}>
      {(close) => (
        <SearchList label={label}>
          {(search) =>
            options
              .filter((option) => containsText(`${option.label} ${option.detail ?? ''}`, search))
              .slice(0, MAX_LISTED)
              .map(({ id, label: text, icon, detail, value }) => (
                <SearchItem
                  key={id}
                  id={id}
                  icon={icon}
                  detail={detail}
                  onSelect={() => {
                    close();
                    onPick(value);
                  }}
                >
                  {text}
                </SearchItem>
              ))
          }
        </SearchList>
      )}
    </Popover>
  );
}

export function datasetOptions(names: readonly string[]): Option<string>[] {
  return names.map((name) => ({ id: name, label: name, icon: Table2, value: name }));
}

export function columnOptions(
  columns: BuilderColumns,
  allows: (column: BuilderColumn) => boolean = () => true,
): Option<BuilderColumn>[] {
  return [...columns.values()].filter(allows).map((column) => ({
    id: termId(column.ref),
    label: columnLabel(column.ref, columns),
    icon: typeIcons[column.type.kind],
    detail: column.ref.metadata ? 'Metadata' : undefined,
    value: column,
  }));
}

type ColumnSelectProps = Readonly<{
  label: string;
  value: ColumnRef;
  columns: BuilderColumns;
  allows?: (column: BuilderColumn) => boolean;
  onChange: (column: BuilderColumn) => void;
}>;

export function ColumnSelect({ label, value, columns, allows, onChange }: ColumnSelectProps): ReactNode {
  const text = columnLabel(value, columns);
  return (
    <Picker
      label="Find a column"
      trigger={<PickerButton aria-label={`${label}: ${text}`} text={text} data-gone={!columns.has(termId(value))} />}
      options={columnOptions(columns, allows)}
      onPick={onChange}
    />
  );
}
