import type { ColumnMapping, UploadPlan } from '#shared/features/dataflows.ts';
import type { Transaction } from '#main/commit/transaction.ts';
import { uploadNotes } from '../notes.ts';
import { absentEdits, absentRows, rowCounts, similarKeys } from './effects.ts';
import type { Prepared } from './prepare.ts';

export async function describePlan(
  prepared: Prepared,
  uploader: string,
  transaction: Transaction,
): Promise<UploadPlan> {
  const { upload, target, issues } = prepared;
  const mapping = target.attributes.flatMap(({ id, name: attribute }): ColumnMapping[] => {
    const feed = target.feeds.map((feeds) => feeds.get(id)).find((one) => one !== undefined);
    if (feed === undefined) return [];
    return ['column' in feed ? { attribute, column: feed.column.name } : { attribute, formula: feed.source }];
  });
  return {
    dataset: upload.name,
    exists: upload.state !== null,
    uploader,
    mode: upload.mode,
    key: target.key.map(({ name }) => name),
    absentChoice: upload.mode === 'replace' ? 'delete' : upload.absent,
    handEditChoice: upload.handEdits,
    attributes: target.attributes.map(({ id, name, type, required }) => ({
      name,
      type,
      isNew: id < 0,
      required: required ?? false,
    })),
    columns: [...new Set(upload.incoming.flatMap(({ columns }) => columns.map(({ name }) => name)))],
    mapping,
    ignore: upload.ignore,
    ...(await rowCounts(prepared, transaction)),
    absent: await absentRows(prepared, transaction),
    handEdits: prepared.review,
    absentEdits: await absentEdits(prepared, transaction),
    similarKeys: await similarKeys(prepared, transaction),
    issues,
    notes: uploadNotes(upload, target),
  };
}
