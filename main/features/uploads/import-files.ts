import { basename } from 'node:path';
import { UserError } from '#shared/errors.ts';
import type { UploadPlan, UploadRequest, UploadResult } from '#shared/features/dataflows.ts';
import type { ReadOptions } from '#shared/features/import.ts';
import { groupBy } from '#shared/group-by.ts';
import type { Progress } from '#shared/model.ts';
import { begin, datasetLocks, transact, type Change, type Transaction } from '#main/commit/transaction.ts';
import { stageFiles } from '#main/ingest/stage-files.ts';
import type { RunningJob } from '#main/features/jobs/jobs.ts';
import type { Services } from '#main/features/services.ts';
import { tableState } from '#main/store/tables/table-state.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import { findDataset, refuseDerived, requireDataset, type Dataset } from '#main/store/catalog/datasets.ts';
import { requireDataflow } from '#main/store/catalog/dataflows.ts';
import {
  choicesOf,
  defaultUploader,
  findUploader,
  newUploaderName,
  optionsOf,
  rememberUpload,
  type SavedUploader,
} from './uploaders.ts';
import { describePlan } from './plan/describe-plan.ts';
import { prepareUpload } from './plan/prepare.ts';
import type { Staging } from '#main/ingest/staged-files.ts';
import { expandFiles } from './expand-files.ts';
import type { IngestContext } from '#main/ingest/staged-file.ts';
import { incomingOf, sheetLabel, type Incoming, type Upload } from './upload.ts';
import { deliver, type Delivery } from './write-uploads.ts';
import { followedFiles, stampsToFollow } from './followed-files.ts';
import { withPartitions } from './partition-columns.ts';

const MIN_BATCHED_FILES = 16;

/** Where one file goes. */
type Route = Readonly<{
  name: string;
  dataset: Dataset | undefined;
  uploader: SavedUploader | undefined;
  options: ReadOptions;
}>;

export async function importFiles(
  { rerunOf, ...given }: UploadRequest & Pick<Upload, 'rerunOf'>,
  services: Services,
  { author, signal, report }: RunningJob,
): Promise<UploadResult[]> {
  await using staging = services.staged.begin();
  // Before the files are read, so that a change during the import is noticed afterwards.
  const stamps = given.follow ? await stampsToFollow(given.files) : undefined;
  const { request, incoming } = await stageAll(given, staging, services, signal, report);
  report({ stage: 'Writing rows', fraction: 1 });
  const locks = (catalog: Catalog): string[] =>
    datasetLocks(...routesOf(catalog, request).map(({ dataset }) => dataset?.id));
  return await transact({ ...services, signal }, { locks, author }, async (transaction) => {
    const changes: Change<UploadResult>[] = [];
    for (const delivery of await deliveriesOf(request, incoming, transaction, stamps))
      changes.push(await deliver({ ...delivery, upload: { ...delivery.upload, rerunOf } }, transaction));
    return (commit) => changes.map((change) => change(commit));
  });
}

export async function planImport(
  given: UploadRequest,
  services: Services,
  signal: AbortSignal,
  report: (progress: Progress) => void,
): Promise<UploadPlan[]> {
  const { workspace } = services;
  await using staging = services.staged.begin();
  try {
    const { request, incoming } = await stageAll(given, staging, services, signal, report);
    report({ stage: 'Comparing with the dataset', fraction: 1 });
    await using transaction = await begin({ ...services, signal });
    const plans: UploadPlan[] = [];
    for (const { upload, uploader } of await deliveriesOf(request, incoming, transaction)) {
      const uploaderName = uploader ?? (await workspace.read((catalog) => newUploaderName(catalog, upload.name)));
      plans.push(await describePlan(await prepareUpload(upload, transaction), uploaderName, transaction));
    }
    return plans;
  } finally {
    staging.putBack();
  }
}

function routesOf(catalog: Catalog, request: UploadRequest): Route[] {
  const chosen = request.uploader === undefined ? undefined : findUploader(catalog, request.uploader);
  const own = chosen && requireDataset(catalog, chosen.dataset ?? 0).name;
  if (
    request.uploader !== undefined &&
    chosen === undefined &&
    request.files.some(({ dataset }) => dataset === undefined)
  ) {
    requireDataflow(catalog, 'uploader', request.uploader);
  }
  const destinationNamed = (wanted: string): Omit<Route, 'options'> => {
    const name = cleanName(wanted, "A dataset's name");
    if (own !== undefined && name !== own)
      throw new UserError('refused', `The uploader "${chosen?.name}" writes to "${own}", not to "${name}".`);
    const dataset = findDataset(catalog, name);
    if (dataset) refuseDerived(dataset);
    if (dataset && request.mode === undefined && chosen === undefined) {
      const hint = 'Choose whether to append, upsert or replace (--mode), or give the new one another name.';
      throw new UserError('conflict', `There is already a dataset named "${name}".`, { hint });
    }
    const uploader = request.uploader === undefined ? dataset && defaultUploader(catalog, dataset) : chosen;
    return { name, dataset, uploader };
  };
  const destinations = new Map<string, Omit<Route, 'options'>>();
  return request.files.map(({ file, dataset: given, options }) => {
    const wanted = given ?? own ?? basename(file.path);
    const destination = destinations.get(wanted) ?? destinationNamed(wanted);
    destinations.set(wanted, destination);
    return { ...destination, options: optionsOf(request, options, destination.uploader) };
  });
}

/** Gives the request back with an entry for each file and sheet that was read. */
async function stageAll(
  given: UploadRequest,
  staging: Staging,
  { workspace, engine }: Services,
  signal: AbortSignal,
  report: (progress: Progress) => void,
): Promise<Readonly<{ request: UploadRequest; incoming: Incoming[] }>> {
  const newContext = async (): Promise<IngestContext> => ({ engine, signal, report, folder: await staging.folder() });
  const wantedOptions = await workspace.read((catalog) => {
    const uploader = given.uploader === undefined ? undefined : findUploader(catalog, given.uploader);
    return given.files.map(({ options }) => optionsOf(given, options, uploader));
  });
  const { request, partitions } = await expandFiles(given, wantedOptions, newContext);
  const { files } = request;
  const routes = await workspace.read((catalog) => routesOf(catalog, request));
  refuseNameClash(request, routes);
  const labelOf = (index: number): string => {
    const { file, options } = files[index] ?? {};
    const isOneOfSeveral = [files[index - 1], files[index + 1]].some((other) => other?.file.path === file?.path);
    return sheetLabel(basename(file?.path ?? ''), isOneOfSeveral ? options?.sheet : undefined);
  };
  const [first] = routes;
  if (first && canBatch(request, routes)) {
    const staged = await stageFiles(
      files.map(({ file }, index) => ({ ...file, sheet: routes[index]?.options.sheet })),
      { ...first.options, sheet: undefined },
      await newContext(),
    );
    return {
      request,
      incoming: withPartitions(
        staged.map((one) => incomingOf(one, labelOf)),
        partitions,
      ),
    };
  }
  const wanted = files.map(({ file }, index) => ({ file, options: routes[index]?.options ?? {} }));
  const staged = await staging.stageEach(wanted, { engine, signal, report });
  return {
    request,
    incoming: withPartitions(
      staged.map((one, index) => incomingOf({ ...one, index }, labelOf)),
      partitions,
    ),
  };
}

/** Many files that go the same way, with no correction to the records of any one. */
function canBatch({ fixes = [], skip = [] }: UploadRequest, routes: readonly Route[]): boolean {
  const ways = new Set(routes.map(({ name, options }) => JSON.stringify([name, { ...options, sheet: undefined }])));
  return routes.length >= MIN_BATCHED_FILES && ways.size === 1 && fixes.length + skip.length === 0;
}

/** Files of one name from two folders would otherwise become one dataset without anyone asking for that. */
function refuseNameClash({ files, uploader, mode }: UploadRequest, routes: readonly Route[]): void {
  const names = routes
    .filter((_, index) => files[index]?.dataset === undefined && uploader === undefined && mode === undefined)
    .map(({ name }) => name);
  const twice = names.toSorted().find((name, index, sorted) => name === sorted[index + 1]);
  if (twice === undefined) return;
  throw new UserError('conflict', `More than one of the files is named "${twice}".`, {
    hint: 'Name one dataset for all of them, or import them one by one.',
  });
}

function deliveriesOf(
  request: UploadRequest,
  incoming: readonly Incoming[],
  transaction: Transaction,
  stamps?: ReadonlyMap<string, string>,
): Promise<(Delivery & Readonly<{ uploader: string | undefined }>)[]> {
  return transaction.workspace.read((catalog) => {
    const routes = routesOf(catalog, request);
    const byDataset = groupBy(incoming, ({ index }) => routes[index]?.name);
    return Array.from(
      new Map(routes.map((route) => [route.name, route])).values(),
      ({ name, dataset, uploader, options: last }) => {
        const sheets = [
          ...new Set(routes.flatMap((route) => (route.name === name ? (route.options.sheet ?? []) : []))),
        ];
        const options =
          last.sheets || sheets.length > 1 ? { ...last, sheet: undefined, sheets: last.sheets ?? sheets } : last;
        const upload: Upload = {
          name,
          state: dataset ? tableState(transaction, catalog, dataset) : null,
          mode: request.mode ?? uploader?.definition.mode ?? 'append',
          key: request.key,
          incoming: byDataset.get(name) ?? [],
          fixes: request.fixes ?? [],
          skip: request.skip ?? [],
          skipInvalid: request.skipInvalid ?? false,
          ...choicesOf(request, uploader, dataset),
        };
        const followed = stamps && followedFiles(stamps, request, upload.incoming);
        return {
          upload,
          uploader: uploader?.name ?? request.uploader,
          saveDataflow: (latest, datasetId, idOf, prepared) => ({
            dataflow: rememberUpload(latest, datasetId, idOf, prepared, { request, uploader, options, followed }),
          }),
        };
      },
    );
  });
}
