import { Rows3 } from 'lucide-react';
import { memo, useMemo, type ReactNode } from 'react';
import { DataGrid } from '#renderer/components/grid/data-grid.tsx';
import { useGridTable } from '#renderer/components/grid/grid-table.ts';
import { fixedRows } from '#renderer/components/grid/row-set.ts';
import { EmptyState, FailureState, Loading, Note } from '#renderer/ui/feedback.tsx';
import { formatBytes, plural } from '#renderer/ui/format.ts';
import { StatusBar } from '#renderer/ui/layout.tsx';
import type { ImportPreview, PreviewColumn } from '#shared/features/import.ts';
import styles from './import.module.css';
import type { PlannedFile } from './request/use-files.ts';

const AS_IN_THE_FILE = { enableSorting: false, enableHiding: false };

export const FilePreview = memo(function FilePreview({ file }: { file: PlannedFile }): ReactNode {
  const { preview, failure } = file;
  if (failure) return <FailureState failure={failure} />;
  if (!preview) return <Loading />;
  return (
    <div className={styles.preview}>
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
    </div>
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
