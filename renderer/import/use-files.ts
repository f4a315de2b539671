import { useQueries } from '@tanstack/react-query';
import pLimit from 'p-limit';
import { useState } from 'react';
import { call } from '#renderer/api/connection.ts';
import { failureOf } from '#renderer/api/failure.ts';
import type { Failure } from '#shared/errors.ts';
import type { FileRef, ImportPreview, ReadOptions } from '#shared/import.ts';

type Choices = Readonly<{ id: number; file: FileRef; dataset?: string; options: ReadOptions }>;

/** A file in the import dialog: what the user chose for it, and how it reads that way. */
export type PlannedFile = Choices &
  Readonly<{
    name: string;
    dataset: string;
    /** The last preview that worked, so that a bad choice can be taken back. */
    preview: ImportPreview | undefined;
    failure: Failure | null;
    loading: boolean;
    /** Dates in it could be read two ways, so they stay text until the user says which. */
    needsDateOrder: boolean;
  }>;

export type ImportPlan = Readonly<{
  files: readonly PlannedFile[];
  change: (id: number, change: Partial<Pick<Choices, 'dataset' | 'options'>>) => void;
  remove: (id: number) => void;
}>;

const inTurn = pLimit(2);

function baseName({ path }: FileRef): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}

export function useImportPlan(initial: readonly FileRef[], dataset?: string): ImportPlan {
  const [choices, setChoices] = useState<readonly (Choices & { earlier?: ImportPreview })[]>(() =>
    initial.map((file, id) => ({ id, file, dataset, options: {} })),
  );
  const previews = useQueries({
    queries: choices.map(({ id, file, options }) => ({
      queryKey: ['import.preview', id, file, options],
      queryFn: ({ signal }: { signal: AbortSignal }) => {
        const read = (): Promise<ImportPreview> => call('import.preview', { file, options }, { signal });
        // A setting that the user has just changed does not wait behind the other files.
        return Object.keys(options).length > 0 ? read() : inTurn(read);
      },
      gcTime: 0,
    })),
  });

  const files = choices.map(({ earlier, ...choice }, index): PlannedFile => {
    const query = previews[index];
    const preview = query?.data ?? earlier;
    const name = preview?.fileName ?? baseName(choice.file);
    return {
      ...choice,
      name,
      dataset: choice.dataset ?? name,
      preview,
      failure: query?.error ? failureOf(query.error) : null,
      loading: query?.isPending ?? true,
      needsDateOrder: !choice.options.dateOrder && (preview?.columns.some((column) => column.needsDateOrder) ?? false),
    };
  });

  return {
    files,
    change: (id, change) =>
      setChoices(
        choices.map((choice, index) =>
          choice.id === id ? { ...choice, ...change, earlier: files[index]?.preview } : choice,
        ),
      ),
    remove: (id) => setChoices(choices.filter((choice) => choice.id !== id)),
  };
}
