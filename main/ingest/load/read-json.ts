import { stageProgress, type Reader } from '#main/ingest/reader.ts';
import { loadTable } from './load-table.ts';
import { runOnText } from '#main/ingest/worker/run-task.ts';

export function jsonReader(format: 'json' | 'jsonl'): Reader {
  return async (request, context) => {
    const { table, columns, encoding } = await runOnText(
      'prepareJson',
      { ...request, folder: context.folder, lines: format === 'jsonl' },
      stageProgress(context, 'Reading the file', 0, 0.7),
    );
    const loaded = await loadTable(table, { hints: request.options, columns, startsAt: 0.7 }, context);
    return { ...loaded, settings: { format, encoding } };
  };
}
