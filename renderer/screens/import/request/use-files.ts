import { useEffect, useState, type Dispatch, type SetStateAction } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import { baseName } from '#renderer/ui/format.ts';
import type { Failure } from '#shared/errors.ts';
import { withRemembered, type FileRef, type ImportPreview, type ReadOptions } from '#shared/features/import.ts';

/** What can be chosen within a file, by which option, and the one that is read when none is. */
type Parts = Readonly<{
  label: string;
  option: 'sheet' | 'records';
  names: readonly string[];
  first: string | undefined;
}>;

/** A file, or one part of it, in the import dialog: what the user chose for it, and how it reads that way. */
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
  parts?: Parts;
}>;

export type Files = Readonly<{
  all: readonly PlannedFile[];
  shown: PlannedFile | undefined;
  show: (id: number) => void;
  rename: (id: number, dataset: string) => void;
  /** `optionsFor` gives null for a file that stays as it is. */
  setOptions: (optionsFor: (file: PlannedFile) => ReadOptions | null) => void;
  /** Has one entry for each of these parts of the file. */
  setParts: (file: FileRef, names: readonly string[]) => void;
  remove: (id: number) => void;
  /** What the uploader adds to each file's own options. */
  remembered: ReadOptions;
  remember: (options: ReadOptions) => void;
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
  return { ...file, preview, ambiguousDates, parts: file.parts ?? partsOf(preview), failure: null, loading: false };
}

function partsOf({
  fileName,
  settings: { format, sheet, sheets, records, recordPaths },
}: ImportPreview): Parts | undefined {
  if (sheets === undefined)
    return recordPaths && { label: 'Records', option: 'records', names: recordPaths, first: records };
  const label = /\.zip$/i.test(fileName)
    ? 'Members'
    : ['sqlite', 'duckdb', 'html'].includes(format)
      ? 'Tables'
      : 'Sheets';
  return { label, option: 'sheet', names: sheets, first: sheet };
}

export function partOf({ parts, options }: PlannedFile): string | undefined {
  return parts && (options[parts.option] ?? parts.first);
}

function withParts(all: readonly PlannedFile[], file: FileRef, names: readonly string[]): PlannedFile[] {
  const old = all.filter((one) => one.file === file);
  const parts = old[0]?.parts;
  if (parts === undefined || names.length === 0) return [...all];
  const fileName = baseName(file.path);
  const lastId = Math.max(...all.map(({ id }) => id));
  const entries = parts.names
    .filter((name) => names.includes(name))
    .map((name, index): PlannedFile => {
      const entry = old.find((one) => partOf(one) === name) ?? { ...unread(file, lastId + 1 + index), parts };
      const options = entry.options[parts.option] === name ? entry.options : { ...entry.options, [parts.option]: name };
      // A name that the user has typed stays.
      const dataset = entry.dataset === fileName && names.length > 1 ? name : entry.dataset;
      return {
        ...entry,
        options,
        loading: entry.loading || options !== entry.options,
        dataset,
        name: `${name} (${fileName})`,
      };
    });
  return all.flatMap((one) => (one === old[0] ? entries : one.file === file ? [] : [one]));
}

/** Previews one file, and gives that up as soon as another file or other options are wanted. */
function usePreview(
  wanted: PlannedFile | undefined,
  remembered: ReadOptions,
  setAll: Dispatch<SetStateAction<readonly PlannedFile[]>>,
): void {
  const { file, options } = wanted ?? {};
  useEffect(() => {
    if (!file || !options) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    const settle = (outcome: (file: PlannedFile) => PlannedFile): void => {
      if (!signal.aborted)
        setAll((now) => now.map((one) => (one.file === file && one.options === options ? outcome(one) : one)));
    };
    call('import.preview', { file, options: withRemembered(options, remembered, true) }, { signal }).then(
      (preview) => settle((one) => withPreview(one, preview)),
      (error: unknown) => settle((one) => ({ ...one, failure: failureOf(error), loading: false })),
    );
    return () => controller.abort();
  }, [file, options, remembered, setAll]);
}

/** The file in sight is read at once, and the others one by one. `paused` leaves the machine to the import itself. */
export function useFiles(chosen: readonly FileRef[], paused: boolean): Files {
  const [all, setAll] = useState<readonly PlannedFile[]>(() => chosen.map(unread));
  const [shownId, show] = useState(0);
  const shown = all.find(({ id }) => id === shownId) ?? all[0];
  const [remembered, setRemembered] = useState<ReadOptions>({});
  usePreview(shown?.loading ? shown : undefined, remembered, setAll);
  usePreview(paused ? undefined : all.find((file) => file.loading && file !== shown), remembered, setAll);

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
    setParts(file, names) {
      const next = withParts(all, file, names);
      setAll((now) => withParts(now, file, names));
      const [added, ...more] = next.filter((one) => !all.some(({ id }) => id === one.id));
      show(
        (added && more.length === 0
          ? added
          : (next.find(({ id }) => id === shown?.id) ?? next.find((one) => one.file === file))
        )?.id ?? 0,
      );
    },
    remembered,
    remember(options) {
      if (JSON.stringify(options) === JSON.stringify(remembered)) return;
      setRemembered(options);
      setAll((now) => now.map((file) => ({ ...file, loading: true })));
    },
    remove: (id) => setAll((now) => now.filter((file) => file.id !== id)),
  };
}
