import { navigate } from '#renderer/navigation/route.ts';
import { formatCount, plural } from '#renderer/ui/format.ts';
import { showToast } from '#renderer/ui/toasts.ts';
import { describeChanges, type RefreshResult } from '#shared/features/read-components.ts';

export function showRefresh({ dataset, writeIndex, files, inserted, updated, deleted, notes }: RefreshResult): void {
  const rows = `${plural(inserted, 'row')} added${updated ? `, ${formatCount(updated)} updated` : ''}${deleted ? `, ${formatCount(deleted)} removed` : ''}`;
  const message = writeIndex === null ? `${dataset} is up to date` : `${dataset}: ${describeChanges(files)}; ${rows}`;
  showToast(message, {
    details: notes,
    action: { label: 'Open', run: () => navigate({ section: 'datasets', name: dataset }) },
  });
}
