import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { useUploads } from '#renderer/host/uploads.ts';
import { useShell } from '#renderer/navigation/actions.ts';
import { href } from '#renderer/navigation/route.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { ProgressBar, Spinner } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import styles from './shell.module.css';

/** What is going on in the background, for the foot of the sidebar. */
export function Activity(): ReactNode {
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
