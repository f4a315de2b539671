import { useMutation } from '@tanstack/react-query';
import { Monitor, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { Button } from '#renderer/ui/button.tsx';
import { FailureNote, Loaded, Note } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { Page, Scroll } from '#renderer/ui/layout.tsx';
import { shortcutLabel } from '#renderer/ui/shortcut.ts';
import styles from './settings.module.css';
import { setTheme, useTheme } from './theme.ts';

const themes = [
  { value: 'system', label: 'System', icon: Monitor },
  { value: 'light', label: 'Light', icon: Sun },
  { value: 'dark', label: 'Dark', icon: Moon },
] as const;

const shortcuts = [
  ['Find a dataset, project or command', shortcutLabel('K')],
  ['Import files', shortcutLabel('O')],
  ['Search the list or rows on screen', shortcutLabel('F')],
  ['Undo a deletion', shortcutLabel('Z')],
  ['Save the script', shortcutLabel('S')],
  ['Run the project', shortcutLabel('Enter')],
  ['Accept a completion', 'Tab'],
  ['Reach the menu of the selected column', 'Alt ↓'],
] as const;

export function SettingsPage(): ReactNode {
  const { theme } = useTheme();
  const workspace = useCommand('workspace.info', {});
  return (
    <Page title="Settings">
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
            {({ folder, user }) => (
              <dl>
                <Setting name="Folder" about="Holds all your data. Copy it to make a backup.">
                  <code>{folder}</code>
                </Setting>
                <Setting name="User" about="Recorded with every import and run.">
                  {user}
                </Setting>
                <WorkspaceCheck />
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
    </Page>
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
