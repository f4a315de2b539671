import { ChevronDown, Search } from 'lucide-react';
import { useEffect, useId, useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import type { Role } from '#shared/features/users.ts';
import styles from './fields.module.css';
import { useShortcuts } from './shortcut.ts';

/** A label above a control, which takes the given ID. */
export function Field({ label, children }: { label: string; children: (id: string) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      {children(id)}
    </div>
  );
}

export type TextInputProps = Omit<ComponentProps<'input'>, 'onChange' | 'value'> & {
  value: string;
  onChange: (value: string) => void;
};

export function TextInput({ onChange, ...props }: TextInputProps): ReactNode {
  return (
    <input
      className={styles.input}
      autoComplete="off"
      spellCheck={false}
      onChange={(event) => onChange(event.target.value)}
      {...props}
    />
  );
}

export function TextField({ label, ...props }: TextInputProps & { label: string }): ReactNode {
  return <Field label={label}>{(id) => <TextInput id={id} {...props} />}</Field>;
}

type CheckboxProps = Readonly<{
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}>;

export function Checkbox({ onChange, children, ...props }: CheckboxProps): ReactNode {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" onChange={({ target }) => onChange(target.checked)} {...props} />
      {children}
    </label>
  );
}

export type Choice<Value> = Readonly<{ value: Value; label: string }>;

type SelectProps<Value> = Omit<ComponentProps<'select'>, 'onChange' | 'value'> & {
  value: Value | undefined;
  choices: readonly Choice<Value>[];
  onChange: (value: Value) => void;
  /** Shown while the value is none of the choices. */
  placeholder?: string;
};

export function Select<Value>({ value, choices, onChange, placeholder, ...props }: SelectProps<Value>): ReactNode {
  const chosen = choices.findIndex((choice) => choice.value === value);
  return (
    <span className={styles.select}>
      <select
        className={styles.input}
        value={chosen}
        onChange={(event) => {
          const choice = choices[Number(event.target.value)];
          if (choice) onChange(choice.value);
        }}
        {...props}
      >
        {chosen < 0 && (
          <option value={-1} disabled>
            {placeholder}
          </option>
        )}
        {choices.map(({ label }, index) => (
          <option key={index} value={index}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

export function SelectField<Value>({ label, ...props }: SelectProps<Value> & { label: string }): ReactNode {
  return <Field label={label}>{(id) => <Select id={id} {...props} />}</Field>;
}

export function choicesOf<Value extends string>(values: readonly Value[]): Choice<Value>[] {
  return values.map((value) => ({ value, label: value }));
}

export function SearchInput({ label, ...props }: TextInputProps & { label: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcuts({ f: () => input.current?.select() });
  return (
    <span className={styles.search}>
      <Search />
      <TextInput ref={input} type="search" aria-label={label} placeholder={label} {...props} />
    </span>
  );
}

type InlineEditProps = Readonly<{
  label: string;
  value: string;
  /** A user without this role can only read it. */
  needs?: Role;
  readOnly?: boolean;
  placeholder?: string;
  /** Shown on hover, in place of the value. */
  title?: string;
  /** Long text takes as many lines as it needs. */
  wraps?: boolean;
  /** Resolves once the change has been made or refused. */
  onCommit: (value: string) => Promise<unknown>;
}>;

/** Text that is edited where it stands. Enter or leaving keeps the change; Escape drops it. */
export function InlineEdit({ label, value, needs = 'analyst', wraps, onCommit, ...hints }: InlineEditProps): ReactNode {
  const [edited, setEdited] = useState<string | null>(null);
  // A long list removes the rows that scroll out of sight, and a field that is removed gets no blur event.
  const unsaved = useRef<() => unknown>(null);
  useEffect(() => () => void unsaved.current?.(), []);
  const Control = wraps ? 'textarea' : 'input';
  return (
    <Control
      className={styles.inline}
      aria-label={label}
      autoComplete="off"
      spellCheck={false}
      placeholder={hints.placeholder}
      title={wraps ? undefined : (hints.title ?? value)}
      readOnly={hints.readOnly === true || !hasRights(needs)}
      value={edited ?? value}
      onChange={({ target: { value: typed } }) => {
        setEdited(typed);
        unsaved.current = typed === value ? null : () => onCommit(typed);
      }}
      onBlur={() => {
        unsaved.current = null;
        if (edited === null || edited === value) setEdited(null);
        else void onCommit(edited).finally(() => setEdited(null));
      }}
      onKeyDown={(event) => {
        if (event.key === 'Enter' && !(wraps && event.shiftKey) && !event.nativeEvent.isComposing) {
          event.preventDefault();
          event.currentTarget.blur();
        }
        if (event.key === 'Escape' && edited !== null) {
          event.preventDefault();
          unsaved.current = null;
          setEdited(null);
        }
      }}
    />
  );
}
