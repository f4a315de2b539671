import { Download, Shield } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { Button } from '#renderer/ui/button.tsx';
import { ProgressBar } from '#renderer/ui/feedback.tsx';
import { plural } from '#renderer/ui/format.ts';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { Menu, MenuItem, MenuSeparator } from '#renderer/ui/menu.tsx';
import { attempt, showToast } from '#renderer/ui/toasts.ts';
import { describeHighest, type PrivacyLimit } from '#shared/features/privacy.ts';
import { exportFormat, type ExportFormat, type View } from '#shared/view.ts';
import { ExportDialog, isSensitive } from './export-dialog.tsx';
import { fileStem, formatLabels } from './formats.ts';

export function ExportButton({ view, name }: { view: View | null; name: string }): ReactNode {
  const task = useTask();
  const [asking, setAsking] = useState<Readonly<{ view: View; firstFormat: ExportFormat }> | null>(null);

  async function choose(format: ExportFormat): Promise<void> {
    if (!view) return;
    if (isSensitive(await call('export.plan', { view }))) setAsking({ view, firstFormat: format });
    else await exportAs(view, format);
  }

  async function exportAs(chosen: View, format: ExportFormat, limit?: PrivacyLimit): Promise<void> {
    const target = await host().pickExportTarget(`${fileStem(name)}.${format}`);
    if (!target) return;
    const { rowCount, guardedCells, privacy } = await task.run((options) =>
      call('export.run', { view: chosen, limit, path: target.path }, options),
    );
    await target.deliver();
    showToast(`Exported ${plural(rowCount, 'row')}. Highest privacy level: ${describeHighest(privacy)}`, {
      details:
        guardedCells > 0
          ? [`${plural(guardedCells, 'value')} that a spreadsheet would run as a formula got a leading apostrophe.`]
          : [],
    });
  }

  if (task.progress) return <ProgressBar progress={task.progress} onCancel={task.cancel} />;
  return (
    <>
      <Menu
        trigger={
          <Button variant="ghost" icon={Download} title="Export these rows and columns">
            <WideLabel>Export</WideLabel>
          </Button>
        }
      >
        {exportFormat.options.map((format) => (
          <MenuItem key={format} detail={`.${format}`} disabled={!view} onSelect={() => attempt(choose(format))}>
            {formatLabels[format]}
          </MenuItem>
        ))}
        <MenuSeparator />
        <MenuItem icon={Shield} disabled={!view} onSelect={() => view && setAsking({ view, firstFormat: 'csv' })}>
          With a privacy limit…
        </MenuItem>
      </Menu>
      {asking && (
        <ExportDialog
          {...asking}
          onExport={(format, limit) => attempt(exportAs(asking.view, format, limit))}
          onClose={() => setAsking(null)}
        />
      )}
    </>
  );
}
