import { UserError } from '#shared/errors.ts';
import type { RowAddress } from '#shared/view.ts';
import { joinedIn, sql, type Sql } from '#shared/sql.ts';
import type { Engine } from '#main/engine/engine.ts';
import { liveRows } from './live-rows.ts';
import type { TableState } from './table-state.ts';

/** Where a row is, and which row must be there. */
export type RowIdentity = Readonly<{ createdBy: number; ordinal: number; serial: number }>;

export function rowKeyOf(createdBy: Sql, ordinal: Sql, serial: Sql): Sql {
  return sql`concat_ws(':', ${createdBy}, ${ordinal}, nullif(${serial}, ${ordinal}))`;
}

/** The fields behind `ROW_KEY`. */
export const identityFields = { created_by: 'createdBy', ordinal: 'ordinal', serial: 'serial' } as const;
export const ROW_KEY = rowKeyOf(sql`created_by`, sql`ordinal`, sql`serial`);

export function noSuchRow({ dataset }: TableState): UserError {
  return new UserError('not-found', `That row is not in "${dataset.name}".`, {
    hint: 'It may have been deleted or replaced.',
  });
}

/** In the order of the addresses. A key is only taken apart: whoever reads the row must check that it is there. */
export async function identifyRows(
  state: TableState,
  addresses: readonly RowAddress[],
  engine: Engine,
  signal: AbortSignal,
): Promise<RowIdentity[]> {
  const idOf = (address: { id: string }): string => address.id.trim().toLowerCase();
  const ids = addresses.flatMap((address) => ('id' in address ? [idOf(address)] : []));
  const rows = liveRows(state, ids.length === 0 ? {} : { id: '_internal_id', ...identityFields });
  const query = sql`SELECT id, ${ROW_KEY} FROM ${rows}
    WHERE ${joinedIn(sql`id`, ids)} LIMIT ${ids.length}`;
  const keys = new Map(ids.length === 0 ? [] : ((await engine.rows(query, { signal })) as [string, string][]));
  return addresses.map((address) => {
    const [, createdBy, ordinal, serial = ordinal] =
      /^(\d{1,15}):(\d{1,15})(?::(\d{1,15}))?$/.exec('id' in address ? (keys.get(idOf(address)) ?? '') : address.key) ??
      [];
    if (ordinal !== undefined)
      return { createdBy: Number(createdBy), ordinal: Number(ordinal), serial: Number(serial) };
    throw 'id' in address
      ? new UserError('not-found', `No row of "${state.dataset.name}" has the internal ID "${address.id}".`)
      : noSuchRow(state);
  });
}
