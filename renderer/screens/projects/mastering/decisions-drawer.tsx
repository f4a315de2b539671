import { History, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Badge, EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { formatCount, formatTime } from '#renderer/ui/format.ts';
import { KeyButton } from '#renderer/ui/key-button.tsx';
import { Drawer, Spacer, StatusBar, WideLabel, WithDrawer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Pager } from '#renderer/ui/pager.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { decisionLabels, statusLabels, type DecisionInfo } from '#shared/features/mastering.ts';
import styles from './mastering.module.css';

const PAGE = 50;

/** `children` is given the button that opens the list of decisions beside it. */
export function WithDecisions({
  project,
  children,
}: {
  project: string;
  children: (button: ReactNode) => ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const drawer = isOpen && (
    <Drawer title="Decisions" onClose={() => setOpen(false)}>
      <Decisions project={project} />
    </Drawer>
  );
  return (
    <WithDrawer drawer={drawer}>
      {children(
        <KeyButton
          letter="D"
          variant="ghost"
          icon={History}
          title="Decisions"
          aria-pressed={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <WideLabel>Decisions</WideLabel>
        </KeyButton>,
      )}
    </WithDrawer>
  );
}

function Decisions({ project }: { project: string }): ReactNode {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded query={useCommand('mastering.decisions', { project, offset, limit: PAGE }, { live: true })}>
      {({ total, decisions }) =>
        total === 0 ? (
          <EmptyState
            icon={History}
            title="No decisions yet"
            text="Answers, merges, splits and locks are listed here, and can be undone."
          />
        ) : (
          <>
            <ul className={styles.decisions} aria-label="Decisions, the latest first" tabIndex={0}>
              {decisions.map((decision) => (
                <DecisionItem key={decision.id} project={project} decision={decision} />
              ))}
            </ul>
            <StatusBar>
              <Spacer />
              <Pager offset={offset} size={PAGE} total={total} onChange={setOffset} />
            </StatusBar>
          </>
        )
      }
    </Loaded>
  );
}

function DecisionItem({ project, decision }: { project: string; decision: DecisionInfo }): ReactNode {
  const { id, kind, status, user, at, records, recordCount } = decision;
  const more = recordCount - records.length;
  return (
    <li>
      <div className={list.inline}>
        <b>
          {id}. {decisionLabels[kind]}
        </b>
        {status !== 'applied' && <Badge tone={status === 'waiting' ? 'accent' : 'warn'}>{statusLabels[status]}</Badge>}
        <Spacer />
        <IconButton
          needs="curator"
          icon={Undo2}
          label={`Undo decision ${id}`}
          onClick={() => attempt(call('mastering.undo', { project, id }))}
        />
      </div>
      {records.map((record) => (
        <p key={record.id} className={list.text} title={`Cluster ${record.cluster}: ${record.label}`}>
          {record.label}
        </p>
      ))}
      <small>
        {more > 0 && records.length > 0 && `And ${formatCount(more)} more · `}
        {user} · {formatTime(at)}
      </small>
    </li>
  );
}
