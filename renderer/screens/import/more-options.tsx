import { useState, type ReactNode } from 'react';
import { TextField } from '#renderer/ui/fields.tsx';
import { readOptions, type ReadOptions, type ReadSettings } from '#shared/features/import.ts';
import styles from './import.module.css';

type MoreOptionsProps = Readonly<{
  options: ReadOptions;
  settings: ReadSettings | undefined;
  onChange: (change: ReadOptions) => void;
}>;

const COLUMN_OPTIONS: readonly (keyof ReadOptions)[] = ['widths', 'firstColumn', 'lastColumn'];

const listIn = (text: string): string[] =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
const numbersIn = (text: string): number[] => listIn(text).map(Number);

/** The choices that are typed. Row numbers reach the rows of a large file that its preview does not show. */
export function MoreOptions({ options, settings, onChange }: MoreOptionsProps): ReactNode {
  const field = (
    option: keyof ReadOptions,
    label: string,
    placeholder: string,
    parse: (text: string) => unknown,
  ): ReactNode => {
    const value = options[option] as number | readonly (string | number)[] | undefined;
    return (
      <TypedOption
        label={label}
        placeholder={placeholder}
        value={[value ?? []].flat().join(', ')}
        parse={(text) => readOptions.safeParse({ [option]: text.trim() === '' ? undefined : parse(text) }).data}
        // The chosen types do not apply to other columns.
        onChange={(change) => onChange(COLUMN_OPTIONS.includes(option) ? { ...change, types: undefined } : change)}
      />
    );
  };
  const hasRows = settings?.headerRow !== undefined;
  return (
    <details className={styles.more}>
      <summary>More options</summary>
      <div className={styles.options}>
        {field('missing', 'Read as null', 'Such as -999', listIn)}
        {field('yearsFrom', 'Two-digit years from', 'Detected', Number)}
        {hasRows && field('keepRows', 'Keep rows', 'None', numbersIn)}
        {hasRows && field('skipRows', 'Leave out rows', 'None', numbersIn)}
        {hasRows && field('lastRow', 'Last row', 'Detected', Number)}
        {hasRows && field('firstColumn', 'First column', 'Detected', Number)}
        {hasRows && field('lastColumn', 'Last column', 'Detected', Number)}
        {(settings?.format ?? 'csv') === 'csv' &&
          field('widths', 'Fixed widths', settings?.widths?.join(', ') ?? 'Such as 5, 10, 8', numbersIn)}
      </div>
    </details>
  );
}

type TypedOptionProps = Readonly<{
  label: string;
  placeholder: string;
  value: string;
  /** Undefined for text that is not valid, which stays in the field, marked. */
  parse: (text: string) => ReadOptions | undefined;
  onChange: (change: ReadOptions) => void;
}>;

function TypedOption({ value, parse, onChange, ...field }: TypedOptionProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  const change = typed === null ? undefined : parse(typed);
  const commit = (): void => {
    if (change === undefined) return;
    setTyped(null);
    onChange(change);
  };
  return (
    <TextField
      {...field}
      value={typed ?? value}
      aria-invalid={typed !== null && change === undefined}
      onChange={setTyped}
      onBlur={commit}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || typed === null) return;
        event.preventDefault();
        commit();
      }}
    />
  );
}
