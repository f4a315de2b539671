import type { ColumnMapping, Uploader, UploaderDefinition, UploadRequest } from '#shared/features/dataflows.ts';
import { withRemembered, type ReadOptions, type WriteMode } from '#shared/features/import.ts';
import type { User } from '#shared/features/users.ts';
import { hasWithheldConstant, refuseWithheld } from '#shared/language/withheld.ts';
import { freeName, listNames } from '#shared/names.ts';
import { formulaAt, holdsPrivateValues } from '#main/privacy/private-scripts.ts';
import type { Prepared } from './plan/prepare.ts';
import type { Upload } from './upload.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { refuseDerived, requireDataset, type Attribute, type Dataset } from '#main/store/catalog/datasets.ts';
import {
  dataflowsInto,
  findDataflow,
  listDataflows,
  requireDataflow,
  saveDataflow,
  type Dataflow,
} from '#main/store/catalog/dataflows.ts';

type Source = Readonly<{ column: string } | { formula: string }>;

/** As the catalog has it. Attributes are IDs, so that they can be renamed; a name is one that does not exist yet. */
type Remembered = Pick<UploadRequest, 'absent' | 'handEdits'> &
  Readonly<{
    mode: WriteMode;
    mapping: readonly (Source & Readonly<{ attribute: number | string }>)[];
    ignore: readonly string[];
    /** Where the last upload's columns went. */
    earlier: readonly Readonly<{ attribute: number; column: string }>[];
    /** What the user chose about reading the files. The rest is detected anew for each file. */
    options: ReadOptions;
    /** The files that a refresh reads again, as they were when they were last read. */
    followed?: readonly FollowedFile[];
  }>;

export type FollowedFile = Readonly<{ path: string; stamp: string; hash: string }>;

export type SavedUploader = Dataflow<Remembered>;

const blank: Remembered = { mode: 'append', mapping: [], ignore: [], earlier: [], options: {} };

export function findUploader(catalog: Catalog, name: string): SavedUploader | undefined {
  return findDataflow(catalog, 'uploader', name);
}

/** The one that a plain import uses: the dataset's first. */
export function defaultUploader(catalog: Catalog, dataset: Dataset): SavedUploader | undefined {
  return dataflowsInto<Remembered>(catalog, 'uploader', dataset.id)[0];
}

export function newUploaderName(catalog: Catalog, dataset: string): string {
  return freeName(`${dataset.slice(0, 230)} uploader`, (name) => findUploader(catalog, name) !== undefined);
}

function named<Entry extends { attribute: number | string }>(
  entries: readonly Entry[],
  dataset: Dataset | undefined,
): (Omit<Entry, 'attribute'> & { attribute: string })[] {
  return entries.flatMap((entry) => {
    const attribute =
      typeof entry.attribute === 'string'
        ? entry.attribute
        : dataset?.attributes.find(({ id }) => id === entry.attribute)?.name;
    return attribute === undefined ? [] : [{ ...entry, attribute }];
  });
}

/** The request's choices, then the uploader's, then the defaults. */
export function choicesOf(
  request: UploadRequest,
  uploader: SavedUploader | undefined,
  dataset: Dataset | undefined,
): Pick<Upload, 'absent' | 'handEdits' | 'mapping' | 'ignore' | 'earlier' | 'notes'> {
  const remembered = uploader?.definition ?? blank;
  const mapping = request.mapping ? [] : (named(remembered.mapping, dataset) as ColumnMapping[]);
  const ignore = request.ignore ? [] : [...remembered.ignore];
  const applied = [
    ...mapping.map((one) => `fills "${one.attribute}" from ${'formula' in one ? one.formula : `"${one.column}"`}`),
    ...(ignore.length > 0 ? [`ignores ${listNames(ignore)}`] : []),
  ];
  const isUnasked = request.uploader === undefined && applied.length > 0;
  return {
    // Rows are deleted only on the word of this request, or of an uploader that it names.
    absent: request.absent ?? (request.uploader === undefined ? undefined : remembered.absent) ?? 'keep',
    handEdits: request.handEdits ?? remembered.handEdits ?? 'merge',
    mapping: request.mapping ?? mapping,
    ignore: request.ignore ?? ignore,
    earlier: named(remembered.earlier, dataset),
    notes: isUnasked ? [`The uploader "${uploader?.name}" ${applied.join('; ')}.`] : [],
  };
}

/** A file's own options, then those that the uploader remembers. */
export function optionsOf(
  request: UploadRequest,
  own: ReadOptions | undefined,
  uploader: SavedUploader | undefined,
): ReadOptions {
  return withRemembered(own ?? {}, uploader?.definition.options ?? {}, request.uploader !== undefined);
}

type UploadChoices = Readonly<{
  request: UploadRequest;
  followed: readonly FollowedFile[] | undefined;
  uploader: SavedUploader | undefined;
  options: ReadOptions;
}>;

/** Creates the uploader, or changes its settings if the request says so. Returns its ID. */
export function rememberUpload(
  catalog: Catalog,
  dataset: number,
  idOf: (attribute: Pick<Attribute, 'id'>) => number,
  { upload, target }: Prepared,
  { request, uploader, options, followed }: UploadChoices,
): number {
  const before = uploader?.definition ?? blank;
  const idNamed = (wanted: string): number | string => {
    const attribute = target.attributes.find((one) => one.name.toLowerCase() === wanted.trim().toLowerCase());
    return attribute ? idOf(attribute) : wanted;
  };
  const fed = target.feeds.flatMap((feeds) =>
    [...feeds].flatMap(([id, feed]) =>
      'column' in feed ? [{ attribute: idOf({ id }), column: feed.column.name }] : [],
    ),
  );
  const earlier = [...new Map([...before.earlier, ...fed].map((entry) => [entry.column, entry])).values()];
  const unchanged: Remembered = {
    ...before,
    mapping: before.mapping.map((entry) =>
      typeof entry.attribute === 'string' ? { ...entry, attribute: idNamed(entry.attribute) } : entry,
    ),
    // A mapping for one upload must not decide where the next upload's columns go.
    earlier: request.mapping ? before.earlier : earlier,
  };
  const updated: Remembered = {
    mode: request.mode ?? (uploader ? before.mode : followed ? 'replace' : target.key.length > 0 ? 'upsert' : 'append'),
    followed: followed ?? before.followed,
    absent: request.absent ?? before.absent,
    handEdits: request.handEdits ?? before.handEdits,
    mapping: upload.mapping.map((entry) => ({ ...entry, attribute: idNamed(entry.attribute) })),
    ignore: upload.ignore,
    earlier,
    // An attribute keeps a type that was chosen for it, but only the choice itself lets misfits pass.
    options: { ...options, types: options.allowMisfits ? options.types : undefined },
  };
  return saveDataflow(catalog, 'uploader', {
    id: uploader?.id,
    name: uploader?.name ?? request.uploader ?? newUploaderName(catalog, upload.name),
    dataset,
    definition: uploader && !request.updateUploader && !followed ? unchanged : updated,
  });
}

export function listUploaders(catalog: Catalog): Uploader[] {
  return listDataflows<Remembered>(catalog, 'uploader').map(
    ({ id, name, lastRunAt, definition, dataset: datasetId }) => {
      const dataset = requireDataset(catalog, datasetId ?? 0);
      const { mode, absent, handEdits, ignore, options } = definition;
      return {
        id,
        name,
        lastRunAt,
        dataset: dataset.name,
        mode,
        absent,
        handEdits,
        ignore: [...ignore],
        answers: options,
        follows: definition.followed?.map(({ path }) => path) ?? [],
        mapping: named(definition.mapping, dataset) as ColumnMapping[],
      };
    },
  );
}

export function uploadersAt(catalog: Catalog, { clearance }: User): Uploader[] {
  return listUploaders(catalog).map((uploader) => {
    const shown = (entry: ColumnMapping): ColumnMapping =>
      'formula' in entry
        ? { ...entry, formula: formulaAt(catalog, requireDataset(catalog, uploader.dataset), entry, clearance) }
        : entry;
    return { ...uploader, mapping: uploader.mapping?.map(shown) };
  });
}

export function requireWholeUploader(catalog: Catalog, name: string, user: User): void {
  const { id } = requireDataflow(catalog, 'uploader', name);
  const mapping = uploadersAt(catalog, user).find((one) => one.id === id)?.mapping;
  if (hasWithheldConstant(JSON.stringify(mapping ?? []))) throw holdsPrivateValues(name, user);
}

export function saveUploader(
  catalog: Catalog,
  { name, dataset: datasetName, mapping = [], ignore = [], ...choices }: UploaderDefinition,
  previousName?: string,
): void {
  refuseWithheld(JSON.stringify(mapping));
  const dataset = requireDataset(catalog, datasetName);
  refuseDerived(dataset);
  const old = previousName === undefined ? undefined : requireDataflow<Remembered>(catalog, 'uploader', previousName);
  const kept = old?.dataset === dataset.id ? old.definition : blank;
  const entries = mapping.map((entry) => ({
    ...entry,
    attribute: dataset.attributes.find((one) => one.name === entry.attribute)?.id ?? entry.attribute,
  }));
  // A mapping that is taken out must not live on as the place where its column last went.
  const earlier = kept.earlier.filter(({ attribute }) => !kept.mapping.some((entry) => entry.attribute === attribute));
  const definition: Remembered = {
    earlier,
    options: kept.options,
    followed: kept.followed,
    ...choices,
    mapping: entries,
    ignore,
  };
  saveDataflow(catalog, 'uploader', { id: old?.id, name, dataset: dataset.id, definition });
}
