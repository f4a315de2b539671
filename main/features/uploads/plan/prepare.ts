import { sql, type Sql } from '#shared/sql.ts';
import { requireCleared } from '#main/privacy/actor.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { mapColumns, type Target } from '../mapping/map-columns.ts';
import { mappedRows, type MappedRows } from '../mapping/mapped-rows.ts';
import { withMixedNumbers } from '../mapping/mixed-numbers.ts';
import type { Upload } from '../upload.ts';
import { validate, type Validation } from './issues.ts';
import { matchRows, type Matches } from './match-rows.ts';

/** An upload that has been mapped, matched against the dataset and validated. It can be described or written. */
export type Prepared = Validation &
  Readonly<{ upload: Upload; target: Target; files: readonly MappedRows[]; matches: Matches }>;

export async function prepareUpload(upload: Upload, transaction: Transaction): Promise<Prepared> {
  if (upload.state) requireCleared(upload.state.catalog, transaction.actor, upload.state.dataset);
  const target = await withMixedNumbers(upload, mapColumns(upload), transaction);
  const files = upload.incoming.map((incoming, index) =>
    mappedRows(incoming, target.feeds[index] ?? new Map(), target, upload),
  );
  const matches = await matchRows(upload, target, files, transaction);
  return { upload, target, files, matches, ...(await validate(upload, target, files, matches, transaction)) };
}

/** Those of the rows, which have a `file` and a `record`, that will be written. */
export function accepted(rows: Sql, { leftOut }: Prepared): Sql {
  return leftOut ? sql`(FROM ${rows} ANTI JOIN ${leftOut} USING (file, record))` : rows;
}
