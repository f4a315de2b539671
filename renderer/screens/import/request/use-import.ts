import { useState } from 'react';
import { useCommand } from '#renderer/api/use-command.ts';
import type { ImportTarget } from '#renderer/navigation/actions.ts';
import type { Uploader, UploadRequest } from '#shared/features/dataflows.ts';
import type { WriteMode } from '#shared/features/import.ts';
import type { DatasetDetail } from '#shared/model.ts';
import { requestOf, type Correction } from './corrections.ts';
import type { Mapping } from './mapping.ts';
import type { PlannedFile } from './use-files.ts';

type Choices = Pick<
  UploadRequest,
  'mode' | 'key' | 'absent' | 'handEdits' | 'mapping' | 'ignore' | 'updateUploader' | 'follow'
>;
type Handling = Readonly<{ corrections: readonly Correction[]; skipInvalid: boolean }>;

/** One dataset for all the files. `picked` tells a choice from the list from a name that happens to be taken. */
export type Shared = ImportTarget & Readonly<{ picked: boolean }>;

export type Import = Readonly<{
  request: UploadRequest;
  /** False until the lists that decide where the files go have arrived. */
  known: boolean;
  shared: Shared | null;
  setShared: (shared: Shared | null) => void;
  destinations: readonly string[];
  /** Those of the destinations that exist. */
  existing: readonly string[];
  /** Of the only destination, if it exists. */
  detail: DatasetDetail | undefined;
  /** The one that was chosen, or else that dataset's first. */
  uploader: Uploader | undefined;
  mode: WriteMode | undefined;
  key: readonly string[];
  mapping: Mapping;
  choose: (change: Choices) => void;
  handling: Handling;
  handle: (change: Partial<Handling>) => void;
}>;

/** These decide which record has which number. */
const RECORD_OPTIONS = [
  'encoding',
  'delimiter',
  'widths',
  'headerRow',
  'headerRows',
  'lastRow',
  'firstColumn',
  'lastColumn',
  'skipRows',
  'keepRows',
  'sheet',
  'records',
] as const;
const NOTHING_DONE: Handling = { corrections: [], skipInvalid: false };

/** State that starts afresh whenever `scope` changes. */
function useScoped<Value>(scope: unknown, initial: Value): [Value, (value: Value) => void] {
  const id = JSON.stringify(scope);
  const [held, setHeld] = useState({ id, value: initial });
  return [held.id === id ? held.value : initial, (value) => setHeld({ id, value })];
}

/** Where the files go and how, as the request that would write them. */
export function useImport(files: readonly PlannedFile[], target: ImportTarget | undefined): Import {
  const [shared, setShared] = useState<Shared | null>(target ? { ...target, picked: true } : null);
  const datasets = useCommand('dataset.list', {}).data;
  const uploaders = useCommand('uploader.list', {}).data;

  const datasetOf = (file: PlannedFile): string => (shared?.dataset ?? file.dataset).trim().normalize();
  const destinations = [...new Set(files.map(datasetOf))];
  const taken = new Set(datasets?.map(({ name }) => name));
  const existing = destinations.filter((name) => taken.has(name));
  const only = destinations.length === 1 ? existing[0] : undefined;
  const detail = useCommand('dataset.describe', { dataset: only ?? '' }, { enabled: only !== undefined }).data;
  const uploader = uploaders?.find(({ name, dataset }) => dataset === only && name === (shared?.uploader ?? name));

  const place = [existing, destinations.length > 1, shared?.uploader];
  const [choices, setChoices] = useScoped<Choices>(place, {});
  const records = files.map(({ id, options }) => [id, ...RECORD_OPTIONS.map((option) => options[option])]);
  const [handling, setHandling] = useScoped([place, records], NOTHING_DONE);

  const mode = existing.length > 0 ? (choices.mode ?? usualMode(shared, uploader, detail)) : undefined;
  const key = detail ? choices.key : choices.key?.filter((column) => isInEveryFile(column, files));
  return {
    request: {
      ...choices,
      files: files.map((file) => ({ file: file.file, dataset: datasetOf(file), options: file.options })),
      uploader: shared?.uploader,
      mode,
      key: detail || key?.length ? key : undefined,
      ...requestOf(handling.corrections),
    },
    known: datasets !== undefined && uploaders !== undefined && (only === undefined || detail !== undefined),
    shared,
    setShared,
    destinations,
    existing,
    detail,
    uploader,
    mode,
    key: key ?? detail?.key ?? [],
    mapping: { mapping: choices.mapping ?? uploader?.mapping ?? [], ignore: choices.ignore ?? uploader?.ignore ?? [] },
    choose(change) {
      setChoices({ ...choices, ...change });
      // Other records may have issues now, and nobody has agreed to leave those out.
      if (change.mode || change.key || change.mapping) setHandling({ ...handling, skipInvalid: false });
    },
    handling,
    handle: (change) => setHandling({ ...handling, ...change }),
  };
}

/** One key applies to the whole import. */
export function isInEveryFile(column: string, files: readonly PlannedFile[]): boolean {
  return files.every(({ preview }) => preview?.columns.some(({ name }) => name === column) ?? true);
}

function usualMode(
  shared: Shared | null,
  uploader: Uploader | undefined,
  detail: DatasetDetail | undefined,
): WriteMode | undefined {
  if (shared?.uploader !== undefined) return uploader?.mode;
  if (!shared?.picked || !detail) return undefined;
  return detail.key.length > 0 ? 'upsert' : 'append';
}
