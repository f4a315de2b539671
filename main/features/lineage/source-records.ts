import type { SourceRecords, SourceRecordSet } from '#shared/features/lineage.ts';
import { hiddenNameIn, type HiddenName } from '#shared/language/hidden-columns.ts';
import { sql } from '#shared/sql.ts';
import type { CellAddress } from '#shared/view.ts';
import { unionAll } from '#main/engine/part.ts';
import type { Reader } from '#main/query/checked-source.ts';
import { arrange, traceView } from '#main/query/checked-view.ts';
import { readRows, type TextColumns } from '#main/query/read-rows.ts';
import { checkRecords, PLACE_COLUMNS } from '#main/query/source-records.ts';
import type { FoundRows, Trace } from '#main/query/trace-cell.ts';

const LISTED_RECORDS = 3;
/** A total over hundreds of inputs lists records for only the first of them. */
const SETS_WITH_RECORDS = 8;

export async function describeSources(cell: CellAddress, reader: Reader): Promise<SourceRecords> {
  const trace = await traceView(cell, reader);
  const { found, steps } = trace;
  const sets: SourceRecordSet[] = [];
  // The datasets that gave the value come first.
  for (const rows of found.toSorted((a, b) => Math.sign(b.attributes.size) - Math.sign(a.attributes.size)))
    sets.push(await describeSet(rows, trace, cell, sets.length < SETS_WITH_RECORDS ? LISTED_RECORDS : 0, reader));
  return { steps, sets };
}

async function describeSet(
  rows: FoundRows,
  trace: Trace,
  cell: CellAddress,
  limit: number,
  reader: Reader,
): Promise<SourceRecordSet> {
  const { name, writeIndex, attributes: all } = rows.state.dataset;
  const source = { kind: 'source records', of: cell, only: { writeIndex } } as const;
  const checked = arrange(await checkRecords({ ...trace, found: [rows] }, false, reader), { source }, reader);
  const visible = checked.table.columns;
  const attributes = all.filter((one) => rows.attributes.has(one.id) && visible.has(one.name)).map((one) => one.name);
  const hiddenName = (hidden: HiddenName): string =>
    hiddenNameIn(hidden, (taken) => all.some((one) => one.name === taken));
  const wanted = [...PLACE_COLUMNS.map(hiddenName), ...attributes];
  const columns = new Map([...visible].filter(([one]) => wanted.includes(one)));

  const first: SourceRecordSet['first'][number][] = [];
  const onRows = async (texts: TextColumns): Promise<void> => {
    const names = [...columns.keys()];
    for (const row of texts[0]?.keys() ?? []) {
      const [uri = null, sheet = null, record = null, ...values] = wanted.map(
        (one) => texts[names.indexOf(one)]?.[row] ?? null,
      );
      first.push({ uri, sheet, record: record === null ? null : Number(record), values });
    }
  };
  if (columns.size > 0)
    await readRows(
      { ...checked, table: { ...checked.table, columns } },
      { offset: 0, limit },
      { ...reader, onRows },
      false,
    );
  const count = await reader.results.count(
    sql`SELECT count(DISTINCT ordinal) FROM (${unionAll(rows.ordinals)})`,
    reader.signal,
  );
  return { dataset: name, writeIndex, count, attributes, stopped: rows.stopped, first };
}
