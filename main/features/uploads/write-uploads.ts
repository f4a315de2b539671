import { UserError } from '#shared/errors.ts';
import type { UploadResult } from '#shared/features/dataflows.ts';
import { workbench, type Workbench, type Writer } from '#main/store/tables/change-table.ts';
import type { Author } from '#main/store/tables/writes.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import {
  commitUpload,
  DatasetAppeared,
  readyUpload,
  type Dataflowing,
  type ReadyUpload,
} from './commit/commit-upload.ts';
import { prepareUpload, type Prepared } from './plan/prepare.ts';
import type { Upload } from './upload.ts';

/** One dataset's share of a request, against the catalog as it is at that moment. */
export type Delivery = Readonly<{
  upload: Upload;
  dataflowing: (catalog: Catalog, prepared: Prepared) => Dataflowing;
  /** Throws to stop the write, and otherwise gives more notes. */
  verify?: (prepared: Prepared, bench: Workbench) => Promise<readonly string[]>;
  /** Records more in the same transaction. */
  committed?: (catalog: Catalog, result: UploadResult) => void;
}>;

const MAX_ATTEMPTS = 3;

/** Writes all the deliveries or none. `resolve` is called again whenever the datasets may have changed. */
export async function writeUploads(
  writer: Writer,
  author: Author,
  resolve: (catalog: Catalog) => readonly Delivery[],
): Promise<UploadResult[]> {
  const { workspace, signal } = writer;
  const idsOf = (deliveries: readonly Delivery[]): number[] =>
    deliveries.flatMap(({ upload }) => upload.state?.dataset.id ?? []);
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt += 1) {
    const ids = idsOf(await workspace.readLatest(resolve));
    await using _lock = await workspace.lockDatasets(ids, signal);
    const deliveries = await workspace.readLatest(resolve);
    if (idsOf(deliveries).join() !== ids.join()) continue;

    await using folder = await workspace.scratch.newFolder();
    const bench = workbench(writer, folder.path, author);
    const ready: (readonly [ReadyUpload, Delivery])[] = [];
    for (const delivery of deliveries) {
      const one = await readyUpload(await prepareUpload(delivery.upload, bench), bench);
      const notes = (await delivery.verify?.(one.prepared, bench)) ?? [];
      ready.push([{ ...one, notes: [...one.notes, ...notes] }, delivery]);
    }
    try {
      return await workspace.write(
        (catalog, adopt) =>
          ready.map(([one, { dataflowing, committed }]) => {
            const result = commitUpload(catalog, adopt, one, bench, dataflowing(catalog, one.prepared));
            committed?.(catalog, result);
            return result;
          }),
        signal,
      );
    } catch (error) {
      if (!(error instanceof DatasetAppeared)) throw error;
    }
  }
  throw new UserError(
    'conflict',
    'The dataset keeps being created, renamed or deleted by someone else. Nothing was written.',
  );
}
