import { Workflow } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { writeRoute } from '#renderer/components/history/use-id-links.ts';
import { href } from '#renderer/navigation/route.ts';
import { Button } from '#renderer/ui/button.tsx';
import { formatBytes, formatTime, plural } from '#renderer/ui/format.ts';
import { attempt } from '#renderer/ui/toasts.ts';
import { call } from '#renderer/api/connection.ts';
import { Drawer } from '#renderer/ui/layout.tsx';
import list from '#renderer/ui/list.module.css';
import { hiddenNameIn } from '#shared/language/hidden-columns.ts';
import type { DatasetDetail } from '#shared/model.ts';
import { fileNameOf } from '#shared/names.ts';
import styles from './datasets.module.css';

/** Each file that is listed costs a count of the rows. */
const PAGE = 10;

export function SourcesDrawer({ detail, onClose }: { detail: DatasetDetail; onClose: () => void }): ReactNode {
  const { summary, sourceFiles, usedBy, key } = detail;
  const [listed, setListed] = useState(PAGE);
  return (
    <Drawer title="Sources" onClose={onClose}>
      <div className={styles.sources}>
        <Followed dataset={summary.name} />
        {sourceFiles.length > 0 && (
          <>
            <h3>{plural(sourceFiles.length, 'file')} read into this dataset</h3>
            <ul>
              {sourceFiles.slice(0, listed).map((file, index) => (
                <SourceItem key={index} detail={detail} file={file} />
              ))}
            </ul>
            {listed < sourceFiles.length && <Button onClick={() => setListed(listed + PAGE)}>Show older</Button>}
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

function SourceItem({
  detail,
  file,
}: {
  detail: DatasetDetail;
  file: DatasetDetail['sourceFiles'][number];
}): ReactNode {
  const { uri, size, rowCount, hash, ingestedAt, writeIndex } = file;
  const dataset = detail.summary.name;
  const filters = Object.entries({ _source_uri: uri, _ingested_at: ingestedAt }).map(([hidden, value]) => ({
    column: hiddenNameIn(hidden, (taken) => detail.attributes.some(({ name }) => name === taken)),
    operator: 'equals' as const,
    value,
    matchCase: true,
  }));
  const remaining = useCommand('rows.count', { view: { source: { kind: 'dataset', dataset }, filters } }).data;
  return (
    <li>
      <b>{fileNameOf(uri)}</b>
      <span className={styles.uri}>{uri}</span>
      <span>
        <a href={href(writeRoute({ dataset, writeIndex }))}>Write {writeIndex}</a> · {formatTime(ingestedAt)}
      </span>
      <span>
        {plural(rowCount, 'record')} · {formatBytes(size)}
      </span>
      {remaining !== undefined && (
        <span>
          {remaining === 0 ? 'No current row comes from it' : `The source of ${plural(remaining, 'current row')}`}
        </span>
      )}
      <code className={list.text} title={hash}>
        {hash}
      </code>
    </li>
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

function Followed({ dataset }: { dataset: string }): ReactNode {
  const uploaders = useCommand('uploader.list', {}).data ?? [];
  const paths = uploaders.flatMap((uploader) => (uploader.dataset === dataset ? uploader.follows : []));
  return (
    paths.length > 0 && (
      <>
        <h3>Read again on a refresh</h3>
        <ul>
          {paths.map((path) => (
            <li key={path}>{path}</li>
          ))}
        </ul>
        <Button needs="curator" onClick={() => attempt(call('refresh.unfollow', { dataset }))}>
          Stop following
        </Button>
      </>
    )
  );
}
