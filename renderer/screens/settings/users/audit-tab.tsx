import { Lock, ScrollText } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { hasRights } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Badge, EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { Select, type Choice } from '#renderer/ui/fields.tsx';
import { formatTime } from '#renderer/ui/format.ts';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { Pager } from '#renderer/ui/pager.tsx';
import type { AuditEvent } from '#shared/features/users.ts';
import styles from './users.module.css';

const PAGE_SIZE = 100;

type Kind = AuditEvent['kind'] | undefined;

const kinds: readonly Choice<Kind>[] = [
  { value: undefined, label: 'All events' },
  { value: 'level', label: 'Levels' },
  { value: 'property', label: 'Properties' },
  { value: 'user', label: 'Users' },
  { value: 'export', label: 'Exports' },
  { value: 'backup', label: 'Backups' },
  { value: 'import', label: 'Imported labels and decisions' },
  { value: 'deletion', label: 'Deletions' },
  { value: 'refusal', label: 'Refused attempts' },
];

export function AuditTab(): ReactNode {
  if (hasRights('curator')) return <AuditLog />;
  return (
    <EmptyState icon={Lock} title="The audit log is for curators and admins" text="An admin can change your role." />
  );
}

function AuditLog(): ReactNode {
  const [{ kind, offset }, setPage] = useState<{ kind: Kind; offset: number }>({ kind: undefined, offset: 0 });
  const log = useCommand('audit.list', { kind, offset, limit: PAGE_SIZE }, { live: true });
  const total = log.data?.total ?? 0;
  return (
    <>
      <Toolbar>
        <Select
          aria-label="Kind of event"
          value={kind}
          choices={kinds}
          onChange={(value) => setPage({ kind: value, offset: 0 })}
        />
        <Spacer />
        <Pager offset={offset} size={PAGE_SIZE} total={total} onChange={(next) => setPage({ kind, offset: next })} />
      </Toolbar>
      <Loaded query={log}>
        {({ events }) =>
          events.length === 0 ? (
            <EmptyState
              icon={ScrollText}
              title={kind ? 'No events of this kind' : 'No events yet'}
              text="Changes to levels, properties and users are recorded here, and so is every export and deletion."
            />
          ) : (
            <List
              key={offset}
              label="Audit log"
              columns="156px minmax(0, 1fr) 76px minmax(0, 5fr)"
              head={['When', 'Who', 'Kind', 'What'].map((name) => (
                <Heading key={name}>{name}</Heading>
              ))}
            >
              {events.map((event, index) => (
                <EventRow key={index} {...event} />
              ))}
            </List>
          )
        }
      </Loaded>
    </>
  );
}

function EventRow({ at, user, actualUser, kind, summary }: AuditEvent): ReactNode {
  return (
    <div role="row" className={list.row}>
      <div role="cell" className={list.quiet} title={at}>
        {formatTime(at)}
      </div>
      <div role="cell" className={styles.wrapped}>
        {actualUser === undefined ? user : `${actualUser} as ${user}`}
      </div>
      <div role="cell" className={list.inline}>
        <Badge>{kind}</Badge>
      </div>
      <div role="cell" className={styles.wrapped}>
        {summary}
      </div>
    </div>
  );
}
