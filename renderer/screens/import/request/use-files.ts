import { useEffect, useState, type Dispatch, type SetStateAction } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { baseName } from '#renderer/ui/format.ts';
import type { Failure } from '#shared/errors.ts';
import type { FileRef, ImportPreview, ReadOptions } from '#shared/features/import.ts';

/** A file in the import dialog: what the user chose for it, and how it reads that way. */
export type PlannedFile = Readonly<{
  id: number;
  file: FileRef;
  name: string;
  dataset: string;
  options: ReadOptions;
  /** The last preview that worked, so that a bad choice can be taken back. */
  preview: ImportPreview | undefined;
  failure: Failure | null;
  loading: boolean;
  /** The columns whose dates read two ways, whether or not the user has said which. */
  ambiguousDates: readonly string[];
}>;

export type Files = Readonly<{
  all: readonly PlannedFile[];
  shown: PlannedFile | undefined;
  show: (id: number) => void;
  rename: (id: number, dataset: string) => void;
  /** `optionsFor` gives null for a file that stays as it is. */
  setOptions: (optionsFor: (file: PlannedFile) => ReadOptions | null) => void;
  remove: (id: number) => void;
}>;

function unread(file: FileRef, id: number): PlannedFile {
  const name = baseName(file.path);
  const outcome = { preview: undefined, failure: null, loading: true, ambiguousDates: [] };
  return { id, file, name, dataset: name, options: {}, ...outcome };
}

function withPreview(file: PlannedFile, preview: ImportPreview): PlannedFile {
  const ambiguousDates = preview.columns
    .filter(({ name, needsDateOrder }) => needsDateOrder || file.ambiguousDates.includes(name))
    .map(({ name }) => name);
  return { ...file, preview, ambiguousDates, failure: null, loading: false };
}

/** Previews one file, and gives that up as soon as another file or other options are wanted. */
function usePreview(wanted: PlannedFile | undefined, setAll: Dispatch<SetStateAction<readonly PlannedFile[]>>): void {
  const { file, options } = wanted ?? {};
  useEffect(() => {
    if (!file) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    const settle = (outcome: (file: PlannedFile) => PlannedFile): void => {
      if (!signal.aborted)
        setAll((now) => now.map((one) => (one.file === file && one.options === options ? outcome(one) : one)));
    };
    call('import.preview', { file, options }, { signal }).then(
      (preview) => settle((one) => withPreview(one, preview)),
      (error: unknown) => settle((one) => ({ ...one, failure: failureOf(error), loading: false })),
    );
    return () => controller.abort();
  }, [file, options, setAll]);
}

/** The file in sight is read at once, and the others one by one. `paused` leaves the machine to the import itself. */
export function useFiles(chosen: readonly FileRef[], paused: boolean): Files {
  const [all, setAll] = useState<readonly PlannedFile[]>(() => chosen.map(unread));
  const [shownId, show] = useState(0);
  const shown = all.find(({ id }) => id === shownId) ?? all[0];
  usePreview(shown?.loading ? shown : undefined, setAll);
  usePreview(paused ? undefined : all.find((file) => file.loading && file !== shown), setAll);

  return {
    all,
    shown,
    show,
    rename: (id, dataset) => setAll((now) => now.map((file) => (file.id === id ? { ...file, dataset } : file))),
    setOptions: (optionsFor) =>
      setAll((now) =>
        now.map((file) => {
          const options = optionsFor(file);
          return options ? { ...file, options, loading: true } : file;
        }),
      ),
    remove: (id) => setAll((now) => now.filter((file) => file.id !== id)),
  };
}
