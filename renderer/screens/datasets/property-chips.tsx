import type { ReactNode } from 'react';
import { Badge } from '#renderer/ui/feedback.tsx';
import list from '#renderer/ui/list.module.css';
import type { KeyAndValue } from '#shared/features/property-keys.ts';
import { propertiesText } from './dataset-table.ts';
import styles from './datasets.module.css';

/** A list's cell with the first property, and how many more there are. */
export function PropertyChips({ properties }: { properties: readonly KeyAndValue[] }): ReactNode {
  return (
    <div role="gridcell" className={list.inline} title={propertiesText({ properties })}>
      {properties.slice(0, 1).map(({ key, value }) => (
        <span key={key} className={styles.property}>
          <span>{key}</span> <b>{value}</b>
        </span>
      ))}
      {properties.length > 1 && <Badge>+{properties.length - 1}</Badge>}
    </div>
  );
}
