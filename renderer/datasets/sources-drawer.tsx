import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { href } from '#renderer/shell/route.ts';
import { formatBytes, formatTime, plural } from '#renderer/ui/format.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import type { DatasetDetail } from '#shared/model.ts';
import styles from './datasets.module.css';

export function SourcesDrawer({ detail, onClose }: { detail: DatasetDetail; onClose: () => void }): ReactNode {
  const { summary, sourceFiles, usedBy, key } = detail;
  return (
    <Drawer title="Sources" onClose={onClose}>
      <div className={styles.sources}>
        {sourceFiles.length > 0 && (
          <>
            <h3>Imported from {plural(sourceFiles.length, 'file')}</h3>
            <ul>
              {sourceFiles.map(({ uri, size, rowCount, hash, ingestedAt }, index) => (
                <li key={index}>
                  <b>{uri}</b>
                  <span>
                    {plural(rowCount, 'row')} · {formatBytes(size)} · {formatTime(ingestedAt)}
                  </span>
                  <code className={list.text} title={hash}>
                    {hash}
                  </code>
                </li>
              ))}
            </ul>
          </>
        )}
        <Projects heading="Written by" names={summary.project === null ? [] : [summary.project]} />
        <Projects heading="Used by" names={usedBy} />
        <h3>Key</h3>
        <p>{key.length > 0 ? key.join(', ') : 'None'}</p>
      </div>
    </Drawer>
  );
}

function Projects({ heading, names }: { heading: string; names: readonly string[] }): ReactNode {
  if (names.length === 0) return null;
  return (
    <>
      <h3>{heading}</h3>
      {names.map((name) => (
        <p key={name} className={list.inline}>
          <Workflow />
          <a className={list.link} href={href({ section: 'projects', name })}>
            {name}
          </a>
        </p>
      ))}
    </>
  );
}
