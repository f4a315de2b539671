import { plural } from '#renderer/ui/format.ts';
import { showToast } from '#renderer/ui/toasts.ts';
import { describeHighest } from '#shared/features/privacy.ts';
import type { Exported } from '#shared/view.ts';

/** `file` is given where the user has not just chosen it. */
export function showExported({ rowCount, guardedCells, privacy }: Exported, file?: string): void {
  const where = file === undefined ? '' : ` to ${file}`;
  showToast(`Exported ${plural(rowCount, 'row')}${where}. Highest privacy level: ${describeHighest(privacy)}`, {
    details: [
      ...(guardedCells > 0
        ? [`${plural(guardedCells, 'value')} that a spreadsheet would run as a formula got a leading apostrophe.`]
        : []),
      ...(file !== undefined && privacy.withheld.length + privacy.withheldInputs.length > 0
        ? [`Withheld: ${[...privacy.withheld.map(({ name }) => name), ...privacy.withheldInputs].join(', ')}.`]
        : []),
    ],
  });
}
