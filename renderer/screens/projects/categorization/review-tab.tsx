import { CircleCheck, Tag, Tags } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded, ProgressBar } from '#renderer/ui/feedback.tsx';
import { SearchInput, Select } from '#renderer/ui/fields.tsx';
import { Toolbar } from '#renderer/ui/layout.tsx';
import { PickerButton } from '#renderer/ui/menu.tsx';
import { Picker } from '#renderer/ui/picker.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { useDebounced } from '#renderer/ui/use-debounced.ts';
import type { ReviewFilter, TaxonomyInfo } from '#shared/features/categorization.ts';
import type { KindTabProps } from '../kind-tab-props.ts';
import styles from './categorization.module.css';
import { ReviewBatch } from './review-batch.tsx';
import { useBatches } from './use-review.ts';

const SEARCH_DELAY = 250;
const ALL = 'All categories';

const lists = [
  { value: 'unverified', label: 'Least sure first' },
  { value: 'hand-labelled', label: 'Labelled by hand' },
] as const;

export function ReviewTab(props: KindTabProps): ReactNode {
  const { project } = props;
  const taxonomy = useCommand('taxonomy.get', { project: project.name });
  if (project.output === null) return <NoRows {...props} />;
  return <Loaded query={taxonomy}>{(info) => <Reviewing {...props} taxonomy={info} />}</Loaded>;
}

function NoRows({ project, run, isRunning }: KindTabProps): ReactNode {
  const task = useTask();
  if (project.settings.labelAttribute !== null)
    return (
      <EmptyState
        icon={Tags}
        title="Nothing to review yet"
        text={`Run the project to learn from “${project.settings.labelAttribute}”.`}
      >
        <Button needs="curator" variant="primary" disabled={isRunning} onClick={run}>
          Learn and categorize
        </Button>
      </EmptyState>
    );
  return (
    <EmptyState
      icon={Tags}
      title="Teach it by example"
      text="Label a few rows of each category. Each run then learns from them and categorizes the rest."
    >
      {task.progress ? (
        <ProgressBar progress={task.progress} onCancel={task.cancel} />
      ) : (
        <Button
          needs="curator"
          variant="primary"
          disabled={isRunning}
          onClick={() => attempt(task.run((options) => call('categories.prepare', { project: project.name }, options)))}
        >
          Start labelling
        </Button>
      )}
    </EmptyState>
  );
}

function Reviewing({ taxonomy, ...props }: KindTabProps & { taxonomy: TaxonomyInfo }): ReactNode {
  const [show, setShow] = useState<ReviewFilter['show']>('unverified');
  const [category, setCategory] = useState<string>();
  const [typed, setTyped] = useState('');
  const search = useDebounced(typed, SEARCH_DELAY);
  const batches = useBatches(props.project, { show, category, search });
  const isFiltered = category !== undefined || search !== '';
  const options = [undefined, ...taxonomy.paths].map((path) => ({
    id: path ?? '> all',
    label: path ?? ALL,
    icon: path ? Tag : Tags,
    value: path,
  }));
  return (
    <>
      <Toolbar>
        <SearchInput label="Search rows" value={typed} onChange={setTyped} />
        <Select aria-label="Rows to review" value={show} choices={lists} onChange={setShow} />
        <span className={styles.filter}>
          <Picker
            label="Category"
            trigger={<PickerButton text={category ?? ALL} />}
            options={options}
            onPick={setCategory}
          />
        </span>
      </Toolbar>
      <Loaded query={batches.query}>
        {(queue) =>
          queue.records.length > 0 ? (
            <ReviewBatch
              key={batches.key}
              {...props}
              taxonomy={taxonomy}
              queue={queue}
              isOfLabels={show === 'hand-labelled'}
              onNext={batches.next}
            />
          ) : (
            <EmptyState
              icon={isFiltered || show !== 'unverified' ? Tags : CircleCheck}
              title={
                isFiltered
                  ? 'No row matches'
                  : show === 'unverified'
                    ? 'Every row has a label'
                    : 'No row has been labelled by hand'
              }
            />
          )
        }
      </Loaded>
    </>
  );
}
