import { Table2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { DatasetRows } from '#renderer/screens/datasets/dataset-rows.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import list from '#renderer/ui/list.module.css';
import type { ProjectDetail } from '#shared/model.ts';
import styles from './projects.module.css';

export function OutputTab({ project: { output, outputs } }: { project: ProjectDetail }): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const all = [...outputs, ...(output ? [output] : [])];
  const shown = (all.find(({ dataset }) => dataset === chosen) ?? all[0])?.dataset;
  if (shown === undefined)
    return <EmptyState icon={Table2} title="No output yet" text="Run the project to write its unified dataset." />;
  return (
    <>
      {all.length > 1 && (
        <div className={styles.outputs} role="group" aria-label="Output datasets">
          {all.map(({ dataset, rowCount }) => (
            <Button
              key={dataset}
              variant="ghost"
              icon={Table2}
              aria-pressed={dataset === shown}
              onClick={() => setChosen(dataset)}
            >
              <span className={list.text}>{dataset}</span>
              <small>{formatCount(rowCount)}</small>
            </Button>
          ))}
        </div>
      )}
      <Output key={shown} dataset={shown} />
    </>
  );
}

function Output({ dataset }: { dataset: string }): ReactNode {
  return (
    <Loaded query={useCommand('dataset.describe', { dataset })}>{(detail) => <DatasetRows detail={detail} />}</Loaded>
  );
}
