import { sql, sqlList, type Sql } from '#shared/sql.ts';
import { EngineError } from '#main/engine/engine.ts';
import { stageProgress, type ReadRequest, type ReadResult } from '#main/ingest/reader.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { loadTable } from './load-table.ts';
import { runOnText } from '#main/ingest/worker/run-task.ts';

/** Below this size, a regular copy costs too little to be worth avoiding. */
const DIRECT_BYTES = 256 * 1024;

/** The engine reads a large, regular file by itself, strictly. Whatever it objects to is read through a regular copy. */
export function readCsv(request: ReadRequest, context: IngestContext): Promise<ReadResult> {
  return read(request, context, !request.preview && request.size > DIRECT_BYTES);
}

async function read(request: ReadRequest, context: IngestContext, allowDirect: boolean): Promise<ReadResult> {
  const { table, direct, encoding, delimiter } = await runOnText(
    'prepareCsv',
    { ...request, folder: context.folder, allowDirect },
    stageProgress(context, 'Reading the file', 0, 0.55),
  );

  try {
    const loaded = await loadTable(
      table,
      {
        hints: { ...request.options, separator: delimiter ?? '' },
        where: direct ? (cells) => failOnSkippedRow(cells, table.headers) : undefined,
        startsAt: direct ? 0 : 0.55,
      },
      context,
    );
    return { ...loaded, settings: { format: 'csv', encoding, delimiter, headerRow: table.headerRow } };
  } catch (error) {
    if (direct && error instanceof EngineError) return read(request, context, false);
    throw error;
  }
}

/** Blank rows and repeats of the header are skipped and reported by line, which only the regular copy can do. */
function failOnSkippedRow(cells: readonly Sql[], headers: readonly string[]): Sql {
  const last = headers.findLastIndex((name) => name !== '');
  const repeat = last < 1 ? sql`` : sql`WHEN ${cells[last] ?? null} = ${headers[last] ?? null} THEN error('header')`;
  // The first cells nearly always settle it.
  const quick = cells.slice(0, 3).map((cell) => sql`WHEN ${cell} >= '!' THEN TRUE`);
  return sql`CASE ${repeat} ${sqlList(quick, sql` `)} WHEN regexp_matches(concat(${sqlList(cells)}), '[^\\p{Cc} ]') THEN TRUE
    ELSE error('blank row') END`;
}
