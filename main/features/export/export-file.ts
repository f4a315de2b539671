import { writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { Input } from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { chartView, namesIn } from '#shared/features/chart.ts';
import { checkFormat, manifestPath, withDate, type ExportedFile, type ExportRequest } from '#shared/features/export.ts';
import { describeHighest, type ExportPlan } from '#shared/features/privacy.ts';
import { countOf, listNames } from '#shared/names.ts';
import type { Exported, RowSource, View } from '#shared/view.ts';
import { joinLines } from '#main/engine/files/pieces.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import type { Services } from '#main/features/services.ts';
import { audit } from '#main/privacy/audit-log.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { openView, requireColumn } from '#main/query/checked-view.ts';
import { countRows } from '#main/query/read-rows.ts';
import { usesLevels } from '#main/store/catalog/properties.ts';
import { replaceTarget } from './check-target.ts';
import { manifestOf } from './manifest.ts';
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
  const write = (manifest?: string): Promise<Readonly<{ target: string; result: Exported }>> =>
    replaceTarget(path, services.workspace, async (written) => {
      const tables = await openTables(request.tables, reader, request.limit);
      checkPlan?.(planOf(tables));
      const result = await writeRows(tables, format, {
        ...reader,
        options: request,
        path: written,
        joinLines,
        onProgress,
      });
      if (manifest) await writeFile(manifest, await manifestOf(tables, { ...result, path, written }, reader));
      return result;
    });
  // Neither file takes its place until both are written.
  const { target, result } = request.manifest
    ? (await replaceTarget(manifestPath(path), services.workspace, write)).result
    : await write();
  const summary = summaryOf(request, describeFile(target), result);
  await audit(services.workspace, services.actor, [{ kind: 'export', summary }]);
  return { ...result, path, ...(request.manifest && { manifestPath: manifestPath(path) }) };
}

type Shown = Pick<Exported, 'rowCount' | 'privacy'>;

/** A window draws the picture, so all that is left is to check what it shows, write it and log it. */
export async function exportChart(
  { view, chart, path, image }: Input<'export.chart'>,
  reader: Services & Reader,
  { describeFile }: Hooks,
): Promise<Shown> {
  if (!/\.(png|svg)$/i.test(path))
    throw new UserError('refused', `The name "${basename(path)}" must end in .png or .svg.`);
  const checked = await openView(chartView(view, chart), reader);
  for (const name of namesIn(chart)) requireColumn(checked, name);
  const shown = { rowCount: await countRows(checked, reader), privacy: checked.privacy() };
  const { target } = await replaceTarget(resolve(path), reader.workspace, (temporary) => writeFile(temporary, image));
  const summary = summaryOf({ tables: [view] }, `${describeFile(target)} as a chart`, shown);
  await audit(reader.workspace, reader.actor, [{ kind: 'export', summary }]);
  return shown;
}

/** Printed rows can be redirected to a file. They are logged first, as the reader may leave before the last one. */
export async function auditPrinting(
  { source }: View,
  privacy: ExportPlan,
  { workspace, actor }: Reader,
): Promise<void> {
  if (privacy.level === 'P1' || !(await workspace.read(usesLevels))) return;
  await audit(workspace, actor, [
    { kind: 'export', summary: `Printed the rows of ${describeSource(source)}, up to ${describeHighest(privacy)}` },
  ]);
}

function summaryOf({ tables }: Pick<ExportRequest, 'tables'>, file: string, shown: Shown): string {
  return exportSummary(tables.map(({ source }) => describeSource(source)).join(', '), file, shown);
}

export function exportSummary(what: string, file: string, { rowCount, privacy }: Shown): string {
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
