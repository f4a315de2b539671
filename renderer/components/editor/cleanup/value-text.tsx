import type { ReactNode } from 'react';
import styles from './cleanup.module.css';

/** A value with its stray white space marked, which is often all that tells it from another. */
export function ValueText({ value }: { value: string | null }): ReactNode {
  if (!value) return <i className={styles.remark}>{value === null ? 'null' : 'empty text'}</i>;
  const pieces = value.split(/(^\s+|\s+$|\s{2,}|[^\S ])/);
  return (
    <span className={styles.value} title={value}>
      {pieces.map((piece, index) => (index % 2 === 0 ? piece : <mark key={index}>{'·'.repeat(piece.length)}</mark>))}
    </span>
  );
}
