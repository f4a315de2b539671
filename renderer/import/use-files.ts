import pLimit from 'p-limit';
import { startTransition, useEffect, useEffectEvent, useRef, useState } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { isCancellation, type Failure } from '#shared/errors.ts';
import type { FileRef, ImportPreview, ReadOptions } from '#shared/import.ts';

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

const inTurn = pLimit(2);

function unread(file: FileRef, id: number): PlannedFile {
  const name = file.path.split(/[\\/]/).at(-1) ?? file.path;
  const outcome = { preview: undefined, failure: null, loading: true, ambiguousDates: [] };
  return { id, file, name, dataset: name, options: {}, ...outcome };
}

function withPreview(file: PlannedFile, preview: ImportPreview): PlannedFile {
  const ambiguousDates = preview.columns
    .filter(({ name, needsDateOrder }) => needsDateOrder || file.ambiguousDates.includes(name))
    .map(({ name }) => name);
  return { ...file, preview, ambiguousDates, failure: null, loading: false };
}

export function useFiles(chosen: readonly FileRef[]): Files {
  const [all, setAll] = useState<readonly PlannedFile[]>(() => chosen.map(unread));
  const [shownId, setShownId] = useState(0);
  const open = useRef<AbortSignal>(undefined);
  const shown = all.find(({ id }) => id === shownId) ?? all[0];

  async function read({ id, file, options }: PlannedFile, signal: AbortSignal | undefined): Promise<void> {
    const settle = (outcome: (file: PlannedFile) => PlannedFile): void =>
      // With hundreds of files, answers must not get in the way of typing.
      startTransition(() =>
        setAll((now) => now.map((one) => (one.id === id && one.options === options ? outcome(one) : one))),
      );
    try {
      signal?.throwIfAborted();
      const preview = await call('import.preview', { file, options }, { signal });
      settle((one) => withPreview(one, preview));
    } catch (error) {
      if (!isCancellation(error)) settle((one) => ({ ...one, failure: failureOf(error), loading: false }));
    }
  }

  /** The file in sight does not wait behind the others. */
  function readAll(files: readonly PlannedFile[]): void {
    const signal = open.current;
    for (const file of files) void (file.id === shown?.id ? read(file, signal) : inTurn(read, file, signal));
  }

  const start = useEffectEvent(() => readAll(all));
  useEffect(() => {
    const controller = new AbortController();
    open.current = controller.signal;
    start();
    return () => controller.abort();
  }, []);

  return {
    all,
    shown,
    show(id) {
      setShownId(id);
      const waiting = all.find((file) => file.id === id && file.loading);
      if (waiting) void read(waiting, open.current);
    },
    rename: (id, dataset) => setAll((now) => now.map((file) => (file.id === id ? { ...file, dataset } : file))),
    setOptions(optionsFor) {
      const changed = new Map<number, PlannedFile>();
      for (const file of all) {
        const options = optionsFor(file);
        if (options) changed.set(file.id, { ...file, options, loading: true });
      }
      setAll((now) => now.map((file) => changed.get(file.id) ?? file));
      readAll([...changed.values()]);
    },
    remove: (id) => setAll((now) => now.filter((file) => file.id !== id)),
  };
}
