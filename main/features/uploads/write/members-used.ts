import type { MembersUsed } from '#main/store/tables/writes.ts';
import { recordMembers } from '../mapping/mapped-rows.ts';
import type { Prepared } from '../plan/prepare.ts';
import type { IdOf } from './column-levels.ts';

/** Which members of the raw source record went into which attribute, so that erasing can take them out with it. */
export function membersUsed({ upload, target }: Prepared, idOf: IdOf): MembersUsed {
  const taken: Record<number, string[]> = {};
  const computed: Record<number, string[]> = {};
  upload.incoming.forEach(({ record, recordNames }, index) => {
    const members = recordMembers(record, (column) => column);
    const byField = new Map(members.map(({ name, column }) => [column.field, name]));
    const byName = new Map(record.map(({ name, field }, place) => [recordNames?.[place] ?? name, byField.get(field)]));
    for (const [attribute, feed] of target.feeds[index] ?? []) {
      const id = idOf({ id: attribute });
      const own = 'column' in feed ? byField.get(feed.column.field) : undefined;
      const reads = 'column' in feed ? (feed.column.madeFrom ?? []) : feed.formula.reads;
      const [used, names] =
        own === undefined ? [computed, reads.flatMap((name) => byName.get(name) ?? [])] : [taken, [own]];
      used[id] = [...new Set([...(used[id] ?? []), ...names])];
    }
  });
  return { taken, computed };
}
