import { chartView } from '#shared/features/chart.ts';
import type { Context } from '#shared/language/check/context.ts';
import type { Table } from '#shared/language/check/table.ts';
import type { ScriptColumn } from '#shared/view.ts';
import type { Handlers, HandlersOf } from '#main/features/services.ts';
import { checkSource } from '#main/query/checked-source.ts';
import { findingsOf } from '#main/query/findings.ts';
import { openView, requireColumn, sourceNames } from '#main/query/checked-view.ts';
import { auditPrinting } from '#main/features/export/export-file.ts';
import { describeSources } from '#main/features/lineage/source-records.ts';
import { chartData } from './chart.ts';
import { profileColumn } from './profile.ts';
import { totalsOf } from './totals.ts';
import { describedColumns } from './described-columns.ts';
import { countRows, readRows, type TextColumns } from '#main/query/read-rows.ts';

export const rowHandlers: HandlersOf<'script'> &
  Pick<Handlers, 'rows.read' | 'rows.count' | 'rows.profile' | 'rows.totals' | 'rows.chart' | 'rows.sources'> = {
  'rows.read': async ({ view, offset = 0, limit = null, columnSpan, rowKeys = false, unpacked = false }, call) => {
    const [checked, arrow] = await Promise.all([openView(view, call), unpacked ? null : import('./arrow-batch.ts')]);
    if (unpacked) await auditPrinting(view, checked.privacy(), call);
    await call.emit({
      kind: 'columns',
      columns: await call.workspace.read((catalog) => describedColumns(catalog, checked)),
      privacy: checked.privacy(),
    });
    const onRows = (columns: TextColumns): Promise<void> =>
      call.emit(arrow ? { kind: 'batch', bytes: arrow.arrowBatch(columns) } : { kind: 'texts', columns });
    const withRowKeys = rowKeys && view.source.kind === 'dataset';
    const read = (): Promise<number> =>
      readRows(checked, { offset, limit }, { ...call, onRows }, withRowKeys, columnSpan);
    // The grid then reads again, and is refused with the cause.
    const onLateDamage = (): void => {
      void call.results.clear();
      call.announce({ kind: 'changed' });
    };
    const isGrid = arrow !== null && limit !== null;
    return { rowCount: await (isGrid ? call.workspace.segmentChecks.withoutWaiting(onLateDamage, read) : read()) };
  },

  'rows.count': async ({ view }, call) => countRows(await openView(view, call), call),

  'rows.profile': async ({ view, column, brief = false }, call) =>
    profileColumn(await openView(view, call), column, brief, call),

  'rows.totals': async ({ view, columns, ...window }, call) => {
    const checked = await openView(view, call);
    return totalsOf(
      checked,
      columns.map((name) => requireColumn(checked, name)),
      window,
      call,
    );
  },

  'rows.chart': async ({ view, chart }, call) => chartData(await openView(chartView(view, chart), call), chart, call),

  'rows.sources': describeSources,

  'script.check': async ({ source, cursor = source.script.length }, call) => {
    const { context, problems, statements, result } = await checkSource(source, call);
    // A statement that has no semicolon yet goes on to the cursor.
    const current = statements.find(({ span }) => cursor < span.to || !/[;}]/.test(source.script.charAt(span.to - 1)));
    const table = current ? current.input : result;
    return {
      problems,
      statements: statements.map(({ span }) => span),
      columns: table ? readableColumns(table, context) : [],
    };
  },

  'script.findings': async ({ source }, call) => findingsOf(await openView({ source }, call), call),
};

function readableColumns({ columns, hidden, aliases }: Table, context: Context): ScriptColumn[] {
  const namesOf = sourceNames(context);
  const list = (
    from: Table['columns'],
    qualifier: string | null,
    isHidden: (name: string) => boolean,
  ): ScriptColumn[] =>
    Array.from(from, ([name, { type, sources }]) => ({
      name,
      qualifier,
      type,
      sources: namesOf(sources),
      hidden: isHidden(name),
    }));
  return [
    ...list(columns, null, () => false),
    ...list(hidden, null, () => true),
    ...[...aliases].flatMap(([alias, joined]) => list(joined.columns, alias, (name) => joined.hiddenNames.has(name))),
  ];
}
