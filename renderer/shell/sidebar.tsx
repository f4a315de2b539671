import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { actions } from '#renderer/navigation/actions.ts';
import { places } from '#renderer/navigation/places.ts';
import { href, sections, useRoute, type Section } from '#renderer/navigation/route.ts';
import { describeRights, roleNames } from '#renderer/screens/settings/users/rights-text.ts';
import { baseName, formatCount } from '#renderer/ui/format.ts';
import { Spacer } from '#renderer/ui/layout.tsx';
import { shortcutLabel } from '#renderer/ui/shortcut.ts';
import { Activity } from './activity.tsx';
import logo from './logo.svg?no-inline';
import styles from './shell.module.css';

export function Sidebar(): ReactNode {
  const current = useRoute((route) => route.section);
  const workspace = useCommand('workspace.info', {}).data;
  const counts: Partial<Record<Section, number>> = {
    datasets: useCommand('dataset.list', {}).data?.length,
    projects: useCommand('project.list', {}).data?.length,
  };
  return (
    <nav className={styles.sidebar} aria-label="Main">
      <div className={styles.brand}>
        <img src={logo} alt="" /> Colophon
      </div>
      <button type="button" className={styles.find} onClick={actions['command-palette']}>
        <Search /> Go to… <kbd>{shortcutLabel('K')}</kbd>
      </button>
      {sections.map((section) => {
        const { label, icon: Icon, key } = places[section];
        const count = counts[section];
        return (
          <a
            key={section}
            className={styles.place}
            href={href({ section })}
            data-leads-to-page
            title={shortcutLabel(key)}
            aria-current={section === current ? 'page' : undefined}
          >
            <Icon /> {label}
            {count ? <small aria-hidden>{formatCount(count)}</small> : null}
          </a>
        );
      })}
      <Spacer />
      <Activity />
      {workspace && (
        <div className={styles.identity} title={workspace.folder}>
          <span aria-hidden>{workspace.user.charAt(0).toUpperCase()}</span>
          <b>{workspace.user}</b>
          <small title={describeRights(workspace)}>
            {roleNames[workspace.role]} · {workspace.clearance}
          </small>
          <small>{baseName(workspace.folder)}</small>
        </div>
      )}
    </nav>
  );
}
