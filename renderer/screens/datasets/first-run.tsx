import { BookOpen, FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { ImportButton } from '#renderer/components/import-button.tsx';
import { actions } from '#renderer/navigation/actions.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState } from '#renderer/ui/feedback.tsx';
import styles from './datasets.module.css';

const steps = [
  ['Import', 'Every row remembers the file and record it came from.'],
  ['Describe', 'Give datasets and attributes properties, such as a country.'],
  ['Transform', 'Write scripts that read them, with a live preview.'],
] as const;

export function FirstRun(): ReactNode {
  return (
    <div className={styles.firstRun}>
      <div className={styles.dropZone}>
        <EmptyState
          icon={FileUp}
          tone="accent"
          title="Drop files here to begin"
          text="CSV, TSV, Excel, JSON or Parquet. Your files stay on this computer and are never changed."
        >
          <ImportButton />
          <Button icon={BookOpen} needs="curator" onClick={actions['open-example']}>
            Open the example
          </Button>
        </EmptyState>
      </div>
      <dl>
        {steps.map(([name, about]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{about}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
