import { Search, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { actions, useShell } from '#renderer/navigation/actions.ts';
import { places } from '#renderer/navigation/places.ts';
import { href, sections, useRoute, type Section } from '#renderer/navigation/route.ts';
import { describeRights, roleNames } from '#renderer/screens/settings/users/rights-text.ts';
import { baseName, formatCount, plural } from '#renderer/ui/format.ts';
import { Spacer } from '#renderer/ui/layout.tsx';
import { shortcutLabel } from '#renderer/ui/shortcut.ts';
import { useUploads } from '#renderer/host/uploads.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { ProgressBar, Spinner } from '#renderer/ui/feedback.tsx';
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

/** What is going on in the background, for the foot of the sidebar. */
function Activity(): ReactNode {
  const { uploads } = useUploads();
  const busy = useShell((state) => state.busy);
  const running = useCommand('job.list', {}).data?.filter(({ status }) => status === 'running') ?? [];
  const [job] = running;
  return (
    <>
      {uploads.map(({ id, name, fraction, cancel }) => (
        <div key={id} className={styles.upload}>
          <span title={name}>{name}</span>
          <IconButton icon={X} label={`Cancel the upload of ${name}`} onClick={cancel} />
          <ProgressBar progress={{ stage: 'Uploading', fraction }} />
        </div>
      ))}
      {job && (
        <a className={styles.activity} href={href({ section: 'jobs' })}>
          <span>{running.length > 1 ? `${plural(running.length, 'job')} running` : job.title}</span>
          <ProgressBar progress={job.progress ?? { stage: 'Starting', fraction: null }} />
        </a>
      )}
      {busy && !job && uploads.length === 0 && (
        <div className={styles.activity} role="status">
          <span>
            <Spinner /> {busy}
          </span>
        </div>
      )}
    </>
  );
}
