import { CircleAlert, FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { FirstRows } from '#renderer/screens/import/file-preview.tsx';
import { EmptyState, FailureState, Loading, Note } from '#renderer/ui/feedback.tsx';
import { formatBytes, formatCount, plural } from '#renderer/ui/format.ts';
import { StatusBar } from '#renderer/ui/layout.tsx';
import type { Failure } from '#shared/errors.ts';
import type { ComponentPreview } from '#shared/features/read-components.ts';
import styles from './read-components.module.css';

type FolderPreviewProps = Readonly<{
  preview: ComponentPreview | undefined;
  failure: Failure | null;
  lacksFolder: boolean;
  isStale: boolean;
}>;

export function FolderPreview({ preview, failure, lacksFolder, isStale }: FolderPreviewProps): ReactNode {
  const problem =
    failure &&
    (failure.script ? (
      <EmptyState icon={CircleAlert} title="No preview" text="The problem is shown under the YAML." />
    ) : (
      <FailureState failure={failure} />
    ));
  return (
    <>
      {preview && !lacksFolder && <MatchedFiles {...preview} />}
      <section className={styles.rows} aria-label="What would be read" aria-busy={isStale}>
        {lacksFolder ? (
          <EmptyState icon={FolderOpen} title="No folder yet" text="Choose a connection, or add one." />
        ) : (
          (problem ?? (preview ? <Sample preview={preview} /> : <Loading />))
        )}
      </section>
    </>
  );
}

function MatchedFiles({ files, fileCount }: ComponentPreview): ReactNode {
  return (
    <div className={styles.files}>
      <h2>{plural(fileCount, 'file')}</h2>
      <ul aria-label="Matched files" tabIndex={0}>
        {files.map(({ path, size }) => (
          <li key={path} title={path}>
            <span>
              <bdi>{path}</bdi>
            </span>
            <small>{formatBytes(size)}</small>
          </li>
        ))}
        {fileCount > files.length && <li>and {formatCount(fileCount - files.length)} more</li>}
      </ul>
    </div>
  );
}

function Sample({ preview }: { preview: ComponentPreview }): ReactNode {
  return (
    <>
      <FirstRows preview={preview} />
      {preview.notes.length > 0 && (
        <div className={styles.notes} role="group" aria-label="Notes" tabIndex={0}>
          {preview.notes.map((note) => (
            <Note key={note} tone="neutral">
              {note}
            </Note>
          ))}
        </div>
      )}
      <StatusBar>
        <span>
          The first rows of {preview.sampled < preview.fileCount ? `${preview.sampled} of the files` : 'each file'}
        </span>
        <span>{plural(preview.columns.length, 'column')}</span>
      </StatusBar>
    </>
  );
}
