import { useState, type ReactNode } from 'react';
import type { Tone } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import styles from './card.module.css';

const FEW = 5;

type CardProps = Readonly<{
  label: string;
  tone: Tone;
  title: string;
  text?: string;
  control?: ReactNode;
  children: ReactNode;
}>;

export function Card({ label, tone, title, text, control, children }: CardProps): ReactNode {
  return (
    <div role="group" aria-label={`About the ${label.toLowerCase()}`} className={styles.card} data-tone={tone}>
      <div className={styles.cardHead}>
        <div>
          <b>{title}</b>
          {text && <p>{text}</p>}
        </div>
        {control}
      </div>
      {children}
    </div>
  );
}

export function IgnoredCard({ children }: { children: ReactNode }): ReactNode {
  const text = 'They become no attribute, but formulas can read them and the raw source record keeps them.';
  return (
    <Card label="Ignored columns" tone="neutral" title="Ignored columns" text={text}>
      {children}
    </Card>
  );
}

type ExamplesProps = Readonly<{
  head: readonly string[];
  rows: readonly (readonly (string | null)[])[];
  /** Of which `rows` are the first. */
  count: number;
}>;

export function Examples({ head, rows, count }: ExamplesProps): ReactNode {
  const [expanded, setExpanded] = useState(false);
  const shown = expanded ? rows : rows.slice(0, FEW);
  return (
    <>
      <table className={styles.table}>
        <thead>
          <tr>
            {head.map((label) => (
              <th key={label}>{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={index}>
              {row.map((value, column) => (
                <td key={column} title={value ?? undefined}>
                  {value === null ? <i>null</i> : <samp>{value}</samp>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {count > shown.length && (
        <p className={styles.more}>
          The first {shown.length} of {formatCount(count)}.{' '}
          {rows.length > shown.length && (
            <button type="button" onClick={() => setExpanded(true)}>
              Show more
            </button>
          )}
        </p>
      )}
    </>
  );
}
