import { useState, type ReactNode } from 'react';
import { call, host } from '#renderer/api/connection.ts';
import { useCommand } from '#renderer/api/use-command.ts';
import { levelMeanings } from '#renderer/components/privacy-levels/level-badge.tsx';
import { FormDialog } from '#renderer/ui/dialog.tsx';
import { Note } from '#renderer/ui/feedback.tsx';
import { SelectField, type Choice } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { showToast } from '#renderer/ui/toasts.ts';
import { defaultLevel, type DictionaryFormat } from '#shared/features/dictionary.ts';
import { clearance, isCleared, type Clearance } from '#shared/features/privacy.ts';

const formats: readonly Choice<DictionaryFormat>[] = [
  { value: 'html', label: 'Web page, in one file' },
  { value: 'xlsx', label: 'Excel workbook' },
  { value: 'csv', label: 'CSV, with a row for each attribute' },
];

/** With no `datasets`, it describes all. */
export function DictionaryDialog({
  datasets,
  onClose,
}: Readonly<{ datasets?: string[]; onClose: () => void }>): ReactNode {
  const { usesLevels = true, clearance: own = 'P1' } = useCommand('workspace.info', {}).data ?? {};
  const [format, setFormat] = useState<DictionaryFormat>('html');
  const [chosenLevel, setLevel] = useState<Clearance>();
  const level = chosenLevel ?? defaultLevel(usesLevels, own);
  const levels = clearance.options
    .filter((one) => isCleared(own, one))
    .map((value) => ({ value, label: `${value}: ${levelMeanings[value]}` }));
  const subject = datasets?.length === 1 ? datasets[0] : datasets ? plural(datasets.length, 'dataset') : 'all datasets';

  async function write(): Promise<void> {
    const target = await host().pickExportTarget(`Data dictionary.${format}`);
    if (!target) return;
    const { datasetCount } = await call('dictionary.write', { path: target.path, level, datasets });
    await target.deliver();
    showToast(`Exported the dictionary of ${plural(datasetCount, 'dataset')}, with no value above ${level}`);
  }

  return (
    <FormDialog
      title={`Data dictionary of ${subject}`}
      submitLabel="Export"
      canSubmit
      onSubmit={write}
      onClose={onClose}
    >
      <SelectField label="Format" value={format} choices={formats} onChange={setFormat} />
      {usesLevels && <SelectField label="For readers cleared for" value={level} choices={levels} onChange={setLevel} />}
      <Note tone="neutral">
        It lists every attribute with its type, description, level, rules and lineage, and names the source files. It
        holds no rows.
        {usesLevels && ` Values above ${level} that scripts and rules quote are withheld.`}
      </Note>
    </FormDialog>
  );
}
