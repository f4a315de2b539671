import { UserError } from '#shared/errors.ts';
import type { RowAddress } from '#shared/features/history.ts';
import { joinedIn, sql, type Sql } from '#shared/sql.ts';
import type { Engine } from '#main/engine/engine.ts';
import { liveRows } from './live-rows.ts';
import type { TableState } from './table-state.ts';

export type RowIdentity = Readonly<{ createdBy: number; ordinal: number }>;

export function rowKeyOf(createdBy: Sql, ordinal: Sql): Sql {
  return sql`concat(${createdBy}, ':', ${ordinal})`;
}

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
  const rows = liveRows(
    state,
    ids.length === 0 ? {} : { id: '_internal_id', created_by: 'createdBy', ordinal: 'ordinal' },
  );
  const query = sql`SELECT id, ${rowKeyOf(sql`created_by`, sql`ordinal`)} FROM ${rows}
    WHERE ${joinedIn(sql`id`, ids)} LIMIT ${ids.length}`;
  const keys = new Map(ids.length === 0 ? [] : ((await engine.rows(query, { signal })) as [string, string][]));
  return addresses.map((address) => {
    const [, createdBy, ordinal] =
      /^(\d{1,15}):(\d{1,15})$/.exec('id' in address ? (keys.get(idOf(address)) ?? '') : address.key) ?? [];
    if (ordinal !== undefined) return { createdBy: Number(createdBy), ordinal: Number(ordinal) };
    throw 'id' in address
      ? new UserError('not-found', `No row of "${state.dataset.name}" has the internal ID "${address.id}".`)
      : noSuchRow(state);
  });
}
