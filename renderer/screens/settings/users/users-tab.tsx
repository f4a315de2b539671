import { Ellipsis, Eye, Pencil, UserCheck, UserPlus, UserX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { hasRights, refusalFor } from '#renderer/api/rights.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { ActionMenu } from '#renderer/ui/action-menu.tsx';
import { Button, IconButton } from '#renderer/ui/button.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Badge, Loaded, Note } from '#renderer/ui/feedback.tsx';
import { choicesOf, Select, SelectField, TextField } from '#renderer/ui/fields.tsx';
import { Spacer, Toolbar } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { Heading, List } from '#renderer/ui/list.tsx';
import { NameDialog } from '#renderer/ui/name-dialog.tsx';
import { attempt, offerUndo } from '#renderer/ui/toasts.ts';
import { clearance } from '#shared/features/privacy.ts';
import { role, type Role, type User } from '#shared/features/users.ts';
import { describeRights, roleNames } from './rights-text.ts';
import styles from './users.module.css';

const roles = role.options.map((value) => ({ value, label: roleNames[value] }));
const clearances = choicesOf(clearance.options);

const abilities: Readonly<Record<Role, string>> = {
  analyst: 'Reads, queries and exports',
  curator: 'Also changes data, properties and projects',
  admin: 'Everything, users included',
};

export function UsersTab(): ReactNode {
  const users = useCommand('user.list', {});
  const workspace = useCommand('workspace.info', {}).data;
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Toolbar>
        <span className={list.quiet}>
          A user is an account of this computer. An unknown or disabled one is an analyst at P1.
        </span>
        <Spacer />
        <Button icon={UserPlus} needs="admin" onClick={() => setAdding(true)}>
          Add user
        </Button>
      </Toolbar>
      <Loaded query={users}>
        {(all) => (
          <List
            label="Users"
            columns="minmax(0, 2fr) 120px 90px minmax(0, 3fr) 130px"
            head={['Name', 'Role', 'Clearance', 'Can do', 'Actions'].map((name) => (
              <Heading key={name}>{name}</Heading>
            ))}
          >
            {all.map((user) => (
              <UserRow key={user.name} user={user} isCurrent={user.name === workspace?.user} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <AddUserDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function UserRow({ user, isCurrent }: { user: User; isCurrent: boolean }): ReactNode {
  const [givingUp, setGivingUp] = useState<User | null>(null);
  const [renaming, setRenaming] = useState(false);
  const locked = { disabled: !hasRights('admin') || user.disabled, title: refusalFor('admin') };

  async function save(changed: User, message = `${user.name}: ${describeRights(changed)}`): Promise<void> {
    if (isCurrent && changed.role !== 'admin') return setGivingUp(changed);
    await call('user.save', { ...changed, previousName: user.name });
    offerUndo(message, () => call('user.save', { ...user, previousName: changed.name, expected: changed }));
  }
  const { disabled, ...enabled } = user;
  const toggle = disabled
    ? { label: 'Enable', icon: UserCheck, onSelect: () => attempt(save(enabled, `Enabled ${user.name}`)) }
    : {
        label: 'Disable',
        icon: UserX,
        onSelect: () => attempt(save({ ...user, disabled: true }, `Disabled ${user.name}`)),
      };

  return (
    <div role="row" className={list.row}>
      <div role="cell" className={list.inline}>
        <span className={list.text}>{user.name}</span>
        {isCurrent && <Badge>You</Badge>}
        {disabled && <Badge tone="warn">Disabled</Badge>}
      </div>
      <div role="cell" className={styles.choice}>
        <Select
          aria-label={`Role of ${user.name}`}
          value={user.role}
          choices={roles}
          onChange={(value) => attempt(save({ ...user, role: value }))}
          {...locked}
        />
      </div>
      <div role="cell" className={styles.choice}>
        <Select
          aria-label={`Clearance of ${user.name}`}
          value={user.clearance}
          choices={clearances}
          onChange={(value) => attempt(save({ ...user, clearance: value }))}
          {...locked}
        />
      </div>
      <div role="cell" className={list.quiet}>
        {disabled ? 'Only what an unknown account can' : abilities[user.role]}
      </div>
      <div role="cell" className={styles.actions}>
        {!isCurrent && (
          <Button
            icon={Eye}
            needs="admin"
            aria-label={`View as ${user.name}`}
            onClick={() => attempt(call('user.actAs', { user: user.name }))}
          >
            View as
          </Button>
        )}
        {!isCurrent && hasRights('admin') && (
          <ActionMenu
            trigger={<IconButton icon={Ellipsis} label={`Change ${user.name}`} />}
            groups={() => [[{ label: 'Rename…', icon: Pencil, onSelect: () => setRenaming(true) }, toggle]]}
          />
        )}
      </div>
      {renaming && (
        <NameDialog
          title="Rename user"
          initial={user.name}
          onSubmit={(name) => save({ ...user, name }, `Renamed ${user.name} to ${name}`)}
          onClose={() => setRenaming(false)}
        />
      )}
      {givingUp && (
        <FormDialog
          title="Stop being an admin"
          submitLabel="Change my role"
          canSubmit
          onSubmit={() => call('user.save', givingUp)}
          onClose={() => setGivingUp(null)}
        >
          <Note tone="warn">
            Your role will be {roleNames[givingUp.role]}. Only another admin can make you an admin again.
          </Note>
        </FormDialog>
      )}
    </div>
  );
}

function AddUserDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [user, setUser] = useState<User>({ name: '', role: 'analyst', clearance: 'P1' });
  return (
    <FormDialog
      title="Add user"
      submitLabel="Add"
      canSubmit={user.name.trim() !== ''}
      onClose={onClose}
      onSubmit={() => call('user.save', { ...user, isNew: true })}
    >
      <TextField label="Account name" value={user.name} onChange={(name) => setUser({ ...user, name })} />
      <SelectField
        label="Role"
        value={user.role}
        choices={roles}
        onChange={(value) => setUser({ ...user, role: value })}
      />
      <SelectField
        label="Clearance"
        value={user.clearance}
        choices={clearances}
        onChange={(value) => setUser({ ...user, clearance: value })}
      />
      <Note tone="neutral">
        The name is the one that they sign in to this computer with. Columns above their clearance are withheld, and
        unclassified ones count as P4.
      </Note>
    </FormDialog>
  );
}
