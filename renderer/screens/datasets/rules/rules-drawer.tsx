import { Ellipsis, ListChecks, Pencil, Plus, Trash2 } from 'lucide-react';
import { useEffect, useEffectEvent, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { navigate, rulesRoute } from '#renderer/navigation/route.ts';
import { ActionMenu } from '#renderer/ui/action-menu.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { Badge, EmptyState, Loaded, ProgressBar } from '#renderer/ui/feedback.tsx';
import { formatCount } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import { describeDefinition, type RuleDefinition, type RuleInfo } from '#shared/features/rules.ts';
import { listNames } from '#shared/names.ts';
import styles from './rules.module.css';

const states = {
  passed: { label: 'Passes', tone: 'good' },
  failed: { label: 'Fails', tone: 'bad' },
  warned: { label: 'Warns', tone: 'warn' },
  unchecked: { label: 'Unchecked', tone: 'neutral' },
} as const;

type RulesDrawerProps = Readonly<{
  dataset: string;
  writeIndex: number;
  onAdd: () => void;
  onEdit: (rule: RuleDefinition) => void;
  onClose: () => void;
}>;

export function RulesDrawer({ dataset, writeIndex, onAdd, onEdit, onClose }: RulesDrawerProps): ReactNode {
  const query = useCommand('rule.list', { dataset });
  const task = useTask();
  const check = (): void => attempt(task.run((options) => call('rule.check', { datasets: [dataset] }, options)));
  const waiting = (query.data ?? []).flatMap(({ state, definition }) => (state === 'unchecked' && definition) || []);
  // One try for each state of the rules and rows, so that a check that was cancelled or failed does not start again.
  const pending = waiting.length > 0 ? JSON.stringify([writeIndex, waiting]) : null;
  const checkPending = useEffectEvent(check);
  useEffect(() => {
    if (pending !== null) checkPending();
  }, [pending]);

  const add = (
    <Button icon={Plus} needs="curator" onClick={onAdd}>
      Add rule
    </Button>
  );
  return (
    <Drawer title="Rules" onClose={onClose}>
      <Loaded query={query}>
        {(rules) =>
          rules.length === 0 ? (
            <EmptyState
              icon={ListChecks}
              title="No rules yet"
              text="Say what must hold for these rows. Each import, refresh or run is checked against it."
            >
              {add}
            </EmptyState>
          ) : (
            <>
              <div className={styles.tools}>
                {add}
                {task.progress ? (
                  <ProgressBar progress={task.progress} onCancel={task.cancel} />
                ) : (
                  waiting.length > 0 && <Button onClick={check}>Check now</Button>
                )}
              </div>
              <ul className={styles.rules}>
                {rules.map((rule) => (
                  <RuleItem key={rule.name} dataset={dataset} rule={rule} onEdit={onEdit} />
                ))}
              </ul>
            </>
          )
        }
      </Loaded>
      <Enforced dataset={dataset} />
    </Drawer>
  );
}

/** The key and the required attributes refuse any write that would break them, so they never have failing rows. */
function Enforced({ dataset }: { dataset: string }): ReactNode {
  const { key = [], attributes = [] } = useCommand('dataset.describe', { dataset }).data ?? {};
  const required = attributes.filter((one) => one.required && !key.includes(one.name)).map(({ name }) => name);
  if (key.length + required.length === 0) return null;
  return (
    <p className={styles.enforced}>
      {key.length > 0 && `The key ${listNames(key)} is never blank or repeated. `}
      {required.length > 0 && `Every row must have ${listNames(required)}.`}
    </p>
  );
}

async function remove(rule: RuleDefinition): Promise<void> {
  await call('rule.delete', { rule: rule.name, dataset: rule.dataset });
  offerUndo(`Deleted the rule ${rule.name}`, () => call('rule.save', { rule }));
}

function RuleItem({
  dataset,
  rule,
  onEdit,
}: Pick<RulesDrawerProps, 'dataset' | 'onEdit'> & { rule: RuleInfo }): ReactNode {
  const { name, definition, component, message, counts, isRefused } = rule;
  const { label, tone } = states[rule.state];
  const Demand = definition && 'expression' in definition.test ? 'code' : 'span';
  return (
    <li aria-label={name}>
      <header>
        <b>{name}</b>
        <Badge tone={tone}>{label}</Badge>
        {definition && component === null && hasRights('curator') && (
          <ActionMenu
            trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}
            groups={() => [
              [
                { label: 'Edit…', icon: Pencil, onSelect: () => onEdit(definition) },
                {
                  label: definition.property ? 'Delete from all datasets' : 'Delete',
                  icon: Trash2,
                  onSelect: () => attempt(remove(definition)),
                },
              ],
            ]}
          />
        )}
      </header>
      <Demand className={styles.demand}>
        {definition ? describeDefinition(definition) : 'It reads attributes above your clearance.'}
      </Demand>
      {component !== null && <span className={styles.quiet}>A test of the read component {component}</span>}
      {(counts === null || isRefused) && <span>{message}</span>}
      {counts && (
        <>
          <div className={styles.share} aria-hidden>
            {counts.failing > 0 && (
              <span
                data-tone={tone}
                style={{ width: `${(100 * counts.failing) / (counts.passing + counts.failing)}%` }}
              />
            )}
          </div>
          <footer>
            <span>
              {formatCount(counts.passing)} passing, {formatCount(counts.failing)} failing
            </span>
            {counts.failing > 0 && (
              <Button onClick={() => navigate(rulesRoute(dataset, name))}>Show failing rows</Button>
            )}
          </footer>
        </>
      )}
    </li>
  );
}
