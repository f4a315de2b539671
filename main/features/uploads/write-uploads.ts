import type { UploadResult } from '#shared/features/dataflows.ts';
import type { Change, Transaction } from '#main/commit/transaction.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { prepareUpload, type Prepared } from './plan/prepare.ts';
import type { Upload } from './upload.ts';
import { commitUpload, readyUpload, type SaveDataflow } from './write/commit-upload.ts';

/** One dataset's share of a request. */
export type Delivery = Readonly<{
  upload: Upload;
  saveDataflow: SaveDataflow;
  /** Throws to stop the write, and otherwise gives more notes. */
  verify?: (prepared: Prepared) => readonly string[];
  /** Records more in the same commit. */
  committed?: (catalog: Catalog, result: UploadResult) => void;
}>;

/** Validates the upload and writes its segments, ready to be committed. */
export async function deliver(delivery: Delivery, transaction: Transaction): Promise<Change<UploadResult>> {
  const ready = await readyUpload(await prepareUpload(delivery.upload, transaction), transaction);
  const notes = [...ready.notes, ...(delivery.verify?.(ready.prepared) ?? [])];
  return (commit) => {
    const result = commitUpload(commit, { ...ready, notes }, delivery.saveDataflow);
    delivery.committed?.(commit.catalog, result);
    return result;
  };
}
