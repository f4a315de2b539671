import { DatabaseZap } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { navigate } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { ProgressBar } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { useIsMounted } from '#renderer/ui/use-is-mounted.ts';
import { keepAsProject } from './keep-as-project.ts';

type KeepButtonProps = Readonly<{
  /** Null while the query is not complete. */
  script: string | null;
  isPrimary?: boolean;
  /** Called once a project holds the script. */
  onKept?: () => void;
}>;

export function KeepButton({ script, isPrimary, onKept }: KeepButtonProps): ReactNode {
  const task = useTask();
  const isMounted = useIsMounted();

  async function keep(text: string): Promise<void> {
    const { rowCount, dataset, findings } = await task.run(async (options) => {
      const project = await keepAsProject(call, text);
      try {
        return await call('project.run', { project }, options);
      } finally {
        // After a failed run too, since the steps are now the project's, and are mended there.
        if (isMounted()) navigate({ section: 'projects', name: project, tab: 'transformations' });
        onKept?.();
      }
    });
    showToast(`Wrote ${plural(rowCount, 'row')} to ${dataset}`, {
      details: findings.map(({ message }) => message),
      action: { label: 'View', run: () => navigate({ section: 'datasets', name: dataset }) },
    });
  }

  if (task.progress) return <ProgressBar progress={task.progress} onCancel={task.cancel} />;
  return (
    <Button
      needs="curator"
      variant={isPrimary ? 'primary' : 'plain'}
      icon={DatabaseZap}
      title="Make a project of these steps, and write its rows to a dataset that can be kept up to date"
      disabled={script === null}
      onClick={() => script !== null && attempt(keep(script))}
    >
      Keep as dataset
    </Button>
  );
}
