import { useMutation } from '@tanstack/react-query';
import { Monitor, Moon, Sun } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { href, settingsTabs, type SettingsTab } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FailureNote, Loaded, Note } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Page, Scroll } from '#renderer/ui/layout.tsx';
import { shortcutLabel } from '#renderer/ui/shortcut.ts';
import { setTheme, useTheme } from '#renderer/ui/theme.ts';
import { BackupButtons } from './backup-buttons.tsx';
import styles from './settings.module.css';
import { AuditTab } from './users/audit-tab.tsx';
import { describeRights } from './users/rights-text.ts';
import { TakeoverDialog } from './users/takeover-dialog.tsx';
import { UsersTab } from './users/users-tab.tsx';

const themes = [
  { value: 'system', label: 'System', icon: Monitor },
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
] as const;

const shortcuts = [
  ['Find a dataset, project or command', shortcutLabel('K')],
  ['Import files', shortcutLabel('O')],
  ['Search the list or rows on screen', shortcutLabel('F')],
  ['Undo an edit or a deletion', shortcutLabel('Z')],
  ['Save the script', shortcutLabel('S')],
  ['Run the project, or confirm a dialog', shortcutLabel('Enter')],
  ['Accept a completion', 'Tab'],
  ['Reach the menu of the selected column', 'Alt ↓'],
] as const;

const tabs: Readonly<Record<SettingsTab, Readonly<{ label: string; content: ReactNode }>>> = {
  general: { label: 'General', content: <GeneralTab /> },
  users: { label: 'Users', content: <UsersTab /> },
  audit: { label: 'Audit log', content: <AuditTab /> },
};

export function SettingsPage({ tab }: { tab: SettingsTab }): ReactNode {
  return (
    <Page
      title="Settings"
      tabs={settingsTabs.map((pane) => (
        <a key={pane} href={href({ section: 'settings', pane })} aria-current={pane === tab ? 'page' : undefined}>
          {tabs[pane].label}
        </a>
      ))}
    >
      {tabs[tab].content}
    </Page>
  );
}

function GeneralTab(): ReactNode {
  const [takingOver, setTakingOver] = useState(false);
  const { theme } = useTheme();
  const workspace = useCommand('workspace.info', {});
  return (
    <Scroll>
      <div className={styles.settings}>
        <h2>Appearance</h2>
        <dl>
          <Setting name="Theme">
            {themes.map(({ value, label, icon }) => (
              <Button
                key={value}
                variant="ghost"
                icon={icon}
                aria-pressed={theme === value}
                onClick={() => setTheme(value)}
              >
                {label}
              </Button>
            ))}
          </Setting>
        </dl>
        <h2>Workspace</h2>
        <Loaded query={workspace}>
          {(info) => (
            <dl>
              <Setting name="Folder" about="Holds all your data.">
                <code>{info.folder}</code>
              </Setting>
              <Setting name="User" about="Recorded with every import and run.">
                {info.user}
              </Setting>
              <Setting name="Rights">
                {describeRights(info)}
                {info.canTakeOver && <Button onClick={() => setTakingOver(true)}>Take over…</Button>}
                {takingOver && <TakeoverDialog workspace={info} onClose={() => setTakingOver(false)} />}
              </Setting>
              <WorkspaceCheck />
              <Setting name="Backup" about="One file with everything, at every privacy level.">
                <BackupButtons />
              </Setting>
            </dl>
          )}
        </Loaded>
        <h2>Shortcuts</h2>
        <dl>
          {shortcuts.map(([name, keys]) => (
            <Setting key={name} name={name}>
              <kbd>{keys}</kbd>
            </Setting>
          ))}
        </dl>
      </div>
    </Scroll>
  );
}

function Setting({ name, about, children }: { name: string; about?: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>
        {name}
        {about && <small>{about}</small>}
      </dt>
      <dd>{children}</dd>
    </div>
  );
}

function WorkspaceCheck(): ReactNode {
  const check = useMutation({ mutationFn: () => call('workspace.check', {}), networkMode: 'always' });
  return (
    <Setting name="Integrity" about="Verifies that every stored row is there.">
      {check.data?.problems.length === 0 && (
        <span role="status">No problems in {plural(check.data.datasets, 'dataset')}</span>
      )}
      <Button disabled={check.isPending} onClick={() => check.mutate()}>
        Check now
      </Button>
      {check.data?.problems.map((problem) => (
        <Note key={problem} tone="bad">
          {problem}
        </Note>
      ))}
      {check.error && <FailureNote failure={failureOf(check.error)} />}
    </Setting>
  );
}
