import { plural } from '#renderer/ui/format.ts';
import { showToast } from '#renderer/ui/toasts.ts';
import type { ExportedFile } from '#shared/features/export.ts';
import type { Exported } from '#shared/view.ts';
import { describeHighest } from '#shared/features/privacy.ts';

/** `file` is given where the user has not just chosen it. */
export function showExported(
  { rowCount, guardedCells, privacy, manifestPath }: Exported & Pick<ExportedFile, 'manifestPath'>,
  file?: string,
): void {
  const where = file === undefined ? '' : ` to ${file}`;
  showToast(
    `Exported ${plural(rowCount, 'row')}${where}${manifestPath ? ', with a manifest' : ''}. Highest privacy level: ${describeHighest(privacy)}`,
    {
      details: [
        ...(privacy.leftOut ? [`Left out, as they could undo a lowering: ${privacy.leftOut.join(', ')}.`] : []),
        ...(guardedCells > 0
          ? [`${plural(guardedCells, 'value')} that a spreadsheet would run as a formula got a leading apostrophe.`]
          : []),
        ...(file !== undefined && privacy.withheld.length + privacy.withheldInputs.length > 0
          ? [`Withheld: ${[...privacy.withheld.map(({ name }) => name), ...privacy.withheldInputs].join(', ')}.`]
          : []),
      ],
    },
  );
}
