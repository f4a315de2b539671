import { Rows3 } from 'lucide-react';
import { memo, useMemo, type ReactNode } from 'react';
import { DataGrid } from '#renderer/components/grid/data-grid.tsx';
import { useGridTable } from '#renderer/components/grid/grid-table.ts';
import { fixedRows } from '#renderer/components/grid/row-set.ts';
import { EmptyState, FailureState, Loading, Note } from '#renderer/ui/feedback.tsx';
import { formatBytes, plural } from '#renderer/ui/format.ts';
import { StatusBar } from '#renderer/ui/layout.tsx';
import { withRemembered, type ImportPreview, type PreviewColumn, type ReadOptions } from '#shared/features/import.ts';
import styles from './import.module.css';
import type { PlannedFile } from './request/use-files.ts';
import { SourceRows } from './source-rows.tsx';

const AS_IN_THE_FILE = { enableSorting: false, enableHiding: false };

type FilePreviewProps = Readonly<{
  file: PlannedFile;
  remembered: ReadOptions;
  onChange: (options: ReadOptions) => void;
}>;

export function FilePreview({ file, remembered, onChange }: FilePreviewProps): ReactNode {
  const { preview, failure, options } = file;
  if (!preview) return failure ? <FailureState failure={failure} /> : <Loading />;
  return (
    <div className={styles.preview}>
      {/* It stays after a failure, so that the click that caused it can be taken back. */}
      {preview.sourceRows && (
        <>
          <h3 className={styles.caption}>
            In the file <span>Tick a row to import it. Its label has more choices.</span>
          </h3>
          <SourceRows
            rows={preview.sourceRows}
            settings={preview.settings}
            options={withRemembered(options, remembered, true)}
            onChange={(change) => onChange({ ...options, ...change })}
          />
          <h3 className={styles.caption}>As imported</h3>
        </>
      )}
      {failure ? <FailureState failure={failure} /> : <Imported preview={preview} />}
    </div>
  );
}

const Imported = memo(function Imported({ preview }: { preview: ImportPreview }): ReactNode {
  return (
    <>
      <FirstRows preview={preview} />
      {preview.notes.length > 0 && (
        <div className={styles.notes} role="group" aria-label="Notes" tabIndex={0}>
          {preview.notes.map((note, index) => (
            <Note key={index} tone="neutral">
              {note}
            </Note>
          ))}
        </div>
      )}
      <StatusBar>
        <span>First {plural(preview.rows.length, 'row')}</span>
        <span>{plural(preview.columns.length, 'column')}</span>
        <span>{formatBytes(preview.size)}</span>
      </StatusBar>
    </>
  );
});

type Sample = Pick<ImportPreview, 'rows'> & Readonly<{ columns: readonly Pick<PreviewColumn, 'name' | 'type'>[] }>;

export function FirstRows({ preview }: { preview: Sample }): ReactNode {
  const rows = useMemo(
    () =>
      fixedRows(
        preview.columns.map(({ name, type }) => ({
          name,
          type,
          privacy: 'Unclassified' as const,
          change: null,
          sources: [],
        })),
        preview.rows,
      ),
    [preview],
  );
  const table = useGridTable(rows.columns, rows.textLengths, AS_IN_THE_FILE);
  return (
    <DataGrid
      label="File preview"
      table={table}
      rows={rows}
      empty={<EmptyState icon={Rows3} title="This file has no rows" />}
    />
  );
}
