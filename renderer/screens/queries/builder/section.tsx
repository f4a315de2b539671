import { Plus, Table2, X } from 'lucide-react';
import { Children, useEffect, useRef, type ReactElement, type ReactNode } from 'react';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Spacer } from '#renderer/ui/layout.tsx';
import { PickerButton } from '#renderer/ui/menu.tsx';
import { Picker, type Option } from '#renderer/ui/picker.tsx';
import { typeIcons } from '#renderer/ui/type-icon.ts';
import styles from './builder.module.css';
import { columnLabel, type BuilderColumn, type BuilderColumns } from './columns.ts';
import { termId, type BuilderModel, type ColumnRef } from './model.ts';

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
  const section = useRef<HTMLDivElement>(null);
  const count = Children.count(children);
  const before = useRef(count);
  // In a low window, what was just added would be out of sight.
  useEffect(() => {
    if (count > before.current && controls) section.current?.scrollIntoView({ block: 'nearest' });
    before.current = count;
  }, [count, controls]);
  return (
    <div ref={section} role="group" aria-label={title} className={styles.section}>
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
  /** Whether it is clear without the alias which dataset is meant. */
  short?: boolean;
  allows?: (column: BuilderColumn) => boolean;
  onChange: (column: BuilderColumn) => void;
}>;

export function ColumnSelect({ label, value, columns, short, allows, onChange }: ColumnSelectProps): ReactNode {
  const text = (short && columns.get(termId(value))?.label) || columnLabel(value, columns);
  return (
    <Picker
      label="Find a column"
      trigger={<PickerButton aria-label={`${label}: ${text}`} text={text} data-gone={!columns.has(termId(value))} />}
      options={columnOptions(columns, allows)}
      onPick={onChange}
    />
  );
}
