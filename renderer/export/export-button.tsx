import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { Button } from '#renderer/ui/button.tsx';
import { ProgressBar } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { Menu, MenuItem } from '#renderer/ui/menu.tsx';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { exportFormat, type ExportFormat, type View } from '#shared/view.ts';

const formatLabels: Readonly<Record<ExportFormat, string>> = {
  csv: 'CSV',
  tsv: 'TSV',
  jsonl: 'JSON Lines',
  parquet: 'Parquet',
  xlsx: 'Excel workbook',
};

function fileStem(name: string): string {
  return name.replace(/\.(csv|tsv|txt|jsonl?|parquet|xlsx)$/i, '').replace(/[\\/:*?"<>|]/g, '_');
}

export function ExportButton({ view, name }: { view: View | null; name: string }): ReactNode {
  const task = useTask();

  async function exportAs(format: ExportFormat): Promise<void> {
    if (!view) return;
    const target = await host().pickExportTarget(`${fileStem(name)}.${format}`);
    if (!target) return;
    const { rowCount, guardedCells } = await task.run((options) =>
      call('export.run', { view, path: target.path }, options),
    );
    await target.deliver();
    showToast(`Exported ${plural(rowCount, 'row')}`, {
      details:
        guardedCells > 0
          ? [`${plural(guardedCells, 'value')} that a spreadsheet would run as a formula got a leading apostrophe.`]
          : [],
    });
  }

  if (task.progress) return <ProgressBar progress={task.progress} onCancel={task.cancel} />;
  return (
    <Menu
      trigger={
        <Button variant="ghost" icon={Download} title="Export these rows and columns">
          <WideLabel>Export</WideLabel>
        </Button>
      }
    >
      {exportFormat.options.map((format) => (
        <MenuItem key={format} detail={`.${format}`} disabled={!view} onSelect={() => attempt(exportAs(format))}>
          {formatLabels[format]}
        </MenuItem>
      ))}
    </Menu>
  );
}
