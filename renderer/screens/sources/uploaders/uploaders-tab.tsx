import { Inbox, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import { ImportButton } from '#renderer/components/import-button.tsx';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loaded } from '#renderer/ui/feedback.tsx';
import { Page, StatusBar } from '#renderer/ui/layout.tsx';
import type { Uploader } from '#shared/features/dataflows.ts';
import { DataflowCells, DataflowList, NewButton } from '../dataflow-list.tsx';
import { MissingDataflow } from '../dataflows.tsx';
import type { SourceTabProps } from '../source-tab.ts';
import styles from '../sources.module.css';
import { UploaderPage } from './uploader-page.tsx';
import { uploadThrough, useUploaderDrop } from './use-uploader-drop.ts';

export function UploadersTab({ id, frame }: SourceTabProps): ReactNode {
  const uploaders = useCommand('uploader.list', {});
  const canCreate = useCommand('dataset.list', {}).data?.some(({ derived }) => !derived);
  if (id === 'new') return <UploaderPage />;
  if (id !== undefined) {
    const saved = uploaders.data?.find((uploader) => uploader.id === id);
    return saved ? <UploaderPage saved={saved} /> : <MissingDataflow kind="uploader" query={uploaders} />;
  }
  const create = canCreate && <NewButton kind="uploader" />;
  return (
    <Page {...frame} actions={uploaders.data?.length ? create : null}>
      <Loaded query={uploaders}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState
              icon={Inbox}
              title="No uploaders yet"
              text="An uploader remembers how files go into a dataset, so that the next one is a single drop. Importing a file makes one."
            >
              {create || <ImportButton />}
            </EmptyState>
          ) : (
            <>
              <DataflowList label="Uploaders">
                {all.map((uploader) => (
                  <UploaderRow key={uploader.id} uploader={uploader} />
                ))}
              </DataflowList>
              <StatusBar>
                Drop a file on an uploader. You will see what it would change before anything is written.
              </StatusBar>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function UploaderRow({ uploader }: { uploader: Uploader }): ReactNode {
  return (
    <div role="row" className={styles.dropRow} {...useUploaderDrop(uploader)}>
      <DataflowCells kind="uploader" icon={Inbox} dataflow={uploader}>
        <Button
          needs="curator"
          variant="ghost"
          icon={Upload}
          aria-label={`Upload through ${uploader.name}`}
          onClick={() => uploadThrough(uploader)}
        >
          Upload
        </Button>
      </DataflowCells>
    </div>
  );
}
