import type { Utf8 } from 'apache-arrow';
import type { ResultColumn, View } from '#shared/view.ts';
import { call } from './connection.ts';
import type { RowBlock, IndexRange } from './row-block.ts';

/** With `columnSpan`, the block names every column but has the values of only those. */
export async function readRows(
  view: View,
  offset: number,
  limit: number,
  signal?: AbortSignal,
  columnSpan?: IndexRange,
): Promise<RowBlock> {
  let columns: readonly ResultColumn[] = [];
  let privacy: RowBlock['privacy'];
  const rowKeys = view.source.kind === 'dataset';
  const streams: Uint8Array[] = [];
  const [{ tableFromIPC }] = await Promise.all([
    import('./arrow.ts'),
    call(
      'rows.read',
      { view, offset, limit, columnSpan, rowKeys },
      {
        signal,
        onEvent(event) {
          if (event.kind === 'columns') ({ columns, privacy } = event);
          else if (event.kind === 'batch') streams.push(event.bytes);
        },
      },
    ),
  ]);
  const batches = streams
    .flatMap((bytes) => tableFromIPC<Record<string, Utf8>>(bytes).batches)
    .map((batch) => ({
      length: batch.numRows,
      vectors: Array.from({ length: batch.numCols }, (_, index) => batch.getChildAt<Utf8>(index)),
    }));
  const sent = columns.slice(Math.min(columnSpan?.from ?? 0, columns.length - 1), columnSpan?.to);
  const positions = new Map(sent.map(({ name }, index) => [name, index]));
  function value(row: number, position: number): string | null | undefined {
    let rest = row;
    for (const { length, vectors } of batches) {
      if (rest < length) return vectors[position]?.get(rest);
      rest -= length;
    }
    return undefined;
  }
  return {
    columns,
    privacy,
    length: batches.reduce((sum, { length }) => sum + length, 0),
    cell: (row, column) => value(row, positions.get(column) ?? -1),
    key: (row) => value(row, sent.length) ?? undefined,
  };
}
