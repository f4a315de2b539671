import { Table, tableToIPC, Utf8, vectorFromArray } from 'apache-arrow';
import type { TextColumns } from '#main/query/read-rows.ts';

/** A complete Arrow IPC stream. Fields are named by position; the names travel once, with the types. */
export function arrowBatch(columns: TextColumns): Uint8Array {
  const vectors = columns.map((values, index) => [`c${index}`, vectorFromArray(values, new Utf8())] as const);
  return tableToIPC(new Table(Object.fromEntries(vectors)), 'stream');
}
