import { OctagonAlert, RefreshCw, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '#renderer/navigation/route.ts';
import { Banner } from '#renderer/ui/banner.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { Badge, Note, ProgressBar, type Tone } from '#renderer/ui/feedback.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { describeTask, type State } from '#shared/features/refresh.ts';
import { refresh, taskRoute, useDatasetStanding, useRefresh } from './use-refresh.ts';

export const stateTones: Readonly<Record<State, Tone>> = {
  'Up to date': 'good',
  'Out of date': 'warn',
  Blocked: 'bad',
  Failing: 'bad',
};

/** Beside a dataset's name in a list. It shows nothing while all is well. */
export function DatasetState({ dataset }: { dataset: string }): ReactNode {
  const standing = useDatasetStanding(dataset);
  if (standing === undefined || standing.state === 'Up to date') return null;
  return (
    <span title={standing.reasons.map(({ message }) => message).join('\n')}>
      <Badge tone={stateTones[standing.state]}>{standing.state}</Badge>
    </span>
  );
}

/** In a dialog that is about to use the dataset. */
export function DatasetStatusNote({ dataset }: { dataset: string }): ReactNode {
  const standing = useDatasetStanding(dataset);
  if (standing === undefined || standing.state === 'Up to date') return null;
  return (
    <Note tone="warn">
      {dataset} is {standing.state.toLowerCase()}. {standing.reasons[0]?.message.split('\n')[0]}
    </Note>
  );
}

/** Above a dataset's rows, wherever they are shown. */
export function DatasetStatusBanner({ dataset }: { dataset: string }): ReactNode {
  const standing = useDatasetStanding(dataset);
  if (standing === undefined || standing.state === 'Up to date') return null;
  const { state, reasons, cause } = standing;
  return (
    <Banner
      tone={cause ? 'bad' : 'warn'}
      icon={cause ? OctagonAlert : TriangleAlert}
      label="Status"
      actions={
        <>
          {cause && <Button onClick={() => navigate(taskRoute(cause))}>Open {describeTask(cause)}</Button>}
          <RefreshButton names={[dataset]} />
        </>
      }
    >
      <b>{state}.</b> {reasons[0]?.message.split('\n')[0]}
    </Banner>
  );
}

/** Without `names` it refreshes everything. It gives way to the progress of any refresh that is running. */
export function RefreshButton({ names, isMain }: { names?: string[]; isMain?: boolean }): ReactNode {
  const running = useRefresh((state) => state.running);
  if (running) return <ProgressBar progress={running.progress} onCancel={running.cancel} />;
  return (
    <Button
      variant={isMain ? 'primary' : 'plain'}
      icon={RefreshCw}
      needs="curator"
      onClick={() => attempt(refresh(names))}
    >
      {names ? 'Refresh' : 'Refresh all'}
    </Button>
  );
}
