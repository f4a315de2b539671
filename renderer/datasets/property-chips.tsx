import type { ReactNode } from 'react';
import { Badge } from '#renderer/ui/feedback.tsx';
import list from '#renderer/ui/list.module.css';
import type { KeyAndValue } from '#shared/property-keys.ts';
import { propertiesText } from './dataset-table.ts';
import styles from './datasets.module.css';

/** A list's cell with the first properties, and how many more there are. */
export function PropertyChips({ properties, shown }: { properties: readonly KeyAndValue[]; shown: number }): ReactNode {
  return (
    <div role="gridcell" className={list.inline} title={propertiesText({ properties })}>
      {properties.slice(0, shown).map(({ key, value }) => (
        <span key={key} className={styles.property}>
          <span>{key}</span> <b>{value}</b>
        </span>
      ))}
      {properties.length > shown && <Badge>+{properties.length - shown}</Badge>}
    </div>
  );
}
