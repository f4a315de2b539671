import { resolve } from 'node:path';
import { checkFormat, withDate, type ExportedFile, type ExportRequest } from '#shared/features/export.ts';
import { describeHighest, type ExportPlan } from '#shared/features/privacy.ts';
import { countOf, listNames } from '#shared/names.ts';
import type { Exported, RowSource } from '#shared/view.ts';
import { joinLines } from '#main/engine/files/pieces.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import type { Services } from '#main/features/services.ts';
import { audit } from '#main/privacy/audit-log.ts';
import { replaceTarget } from './check-target.ts';
import { openTables, planOf, writeRows } from './write-rows.ts';

type Hooks = Readonly<{
  /** The file as the audit log names it. */
  describeFile: (path: string) => string;
  /** May refuse the very rows that are about to be written. */
  checkPlan?: (plan: ExportPlan) => void;
}>;

/** Every export to a file, saved or not. A failure leaves the earlier file as it was. */
export async function exportFile(
  request: ExportRequest,
  services: Services,
  { signal, report }: RunningJob,
  { describeFile, checkPlan }: Hooks,
): Promise<ExportedFile> {
  const format = checkFormat(request);
  const path = resolve(request.dated ? withDate(request.path) : request.path);
  const reader = { ...services, signal };
  const onProgress = (fraction: number): void => report({ stage: 'Writing rows', fraction });
  const { target, result } = await replaceTarget(path, services.workspace, async (temporary) => {
    const tables = await openTables(request.tables, reader, request.limit);
    checkPlan?.(planOf(tables));
    return writeRows(tables, format, { ...reader, options: request, path: temporary, joinLines, onProgress });
  });
  const summary = summaryOf(request, describeFile(target), result);
  await audit(services.workspace, services.actor, [{ kind: 'export', summary }]);
  return { ...result, path };
}

function summaryOf({ tables }: ExportRequest, file: string, { rowCount, privacy }: Exported): string {
  const what = tables.map(({ source }) => describeSource(source)).join(', ');
  const withheld = [...privacy.withheld.map(({ name }) => name), ...privacy.withheldInputs];
  const without = withheld.length === 0 ? '' : `, without ${listNames(withheld)}`;
  return `Exported ${countOf(rowCount, 'row')} of ${what} to ${file}, up to ${describeHighest(privacy)}${without}`;
}

function describeSource(source: RowSource): string {
  if (source.kind === 'dataset') return `"${source.dataset}"`;
  if (source.kind === 'failing rows') return `the rows that fail the rule "${source.rule}"`;
  if (source.kind === 'source records')
    return `the source records behind a row of ${describeSource(source.of.view.source)}`;
  return source.project ? `a script of "${source.project}"` : 'a query';
}
