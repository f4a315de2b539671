import { Download, SlidersHorizontal } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { useTask } from '#renderer/api/use-task.ts';
import { Button } from '#renderer/ui/button.tsx';
import { ProgressBar } from '#renderer/ui/feedback.tsx';
import { baseName } from '#renderer/ui/format.ts';
import { WideLabel } from '#renderer/ui/layout.tsx';
import { Menu, MenuItem, MenuSeparator } from '#renderer/ui/menu.tsx';
import { attempt } from '#renderer/ui/toasts.ts';
import { exportOptions } from '#shared/features/export.ts';
import type { View } from '#shared/view.ts';
import { ExportDialog } from './export-dialog.tsx';
import { chooseFormat, fileStem, formatChoices, type Draft, type FormatChoice } from './formats.ts';
import { isSensitive } from './plan-summary.tsx';
import { showExported } from './show-exported.ts';
import { withoutSystemAttributes } from './table-fields.tsx';

/** A grid reads even the latest rows as of their write, which a saved export must not be tied to. */
async function unpinned(view: View): Promise<View> {
  const { source } = view;
  if (source.kind !== 'dataset') return view;
  const { summary } = await call('dataset.describe', { dataset: source.dataset });
  return summary.writeIndex === source.writeIndex
    ? { ...view, source: { kind: 'dataset', dataset: source.dataset } }
    : view;
}

export function ExportButton({ view, name }: { view: View | null; name: string }): ReactNode {
  const task = useTask();
  const [asking, setAsking] = useState<Draft | null>(null);
  const draftOf = (table: View): Draft => ({ name: fileStem(name), path: '', format: 'xlsx', tables: [table] });

  async function ask(draft: Draft): Promise<void> {
    const tables = await Promise.all(draft.tables.map(unpinned));
    setAsking({ ...draft, tables: tables.map(withoutSystemAttributes) });
  }

  async function choose(choice: FormatChoice): Promise<void> {
    if (!view) return;
    const draft = chooseFormat(draftOf(view), choice);
    if (isSensitive(await call('export.plan', { view }))) await ask(draft);
    else await exportOnce(draft);
  }

  async function exportOnce(draft: Draft): Promise<void> {
    const target = await host().pickExportTarget(`${fileStem(name)}.${draft.format}`);
    if (!target) return;
    // The user has just named the file, so no date is added.
    const request = { ...exportOptions.parse(draft), dated: false, view: draft.tables, path: target.path };
    const exported = await task.run((options) => call('export.run', request, options));
    await target.deliver(draft.manifest);
    showExported(exported);
  }

  async function runSaved(saved: string): Promise<void> {
    const exported = await task.run((options) => call('export.runSaved', { name: saved, force: true }, options));
    showExported(exported, baseName(exported.path));
  }

  return (
    <>
      {task.progress ? (
        <ProgressBar progress={task.progress} onCancel={task.cancel} />
      ) : (
        <Menu
          trigger={
            <Button variant="ghost" icon={Download} title="Export these rows and columns">
              <WideLabel>Export</WideLabel>
            </Button>
          }
        >
          {formatChoices.map((choice) => (
            <MenuItem
              key={choice.label}
              detail={`.${choice.format}`}
              disabled={!view}
              onSelect={() => attempt(choose(choice))}
            >
              {choice.label}
            </MenuItem>
          ))}
          <MenuSeparator />
          <MenuItem icon={SlidersHorizontal} disabled={!view} onSelect={() => view && attempt(ask(draftOf(view)))}>
            Set up or save an export…
          </MenuItem>
        </Menu>
      )}
      {asking && (
        <ExportDialog
          first={asking}
          onExport={(draft) => attempt(exportOnce(draft))}
          onSaved={(saved) => attempt(runSaved(saved))}
          onClose={() => setAsking(null)}
        />
      )}
    </>
  );
}
