import type { ProjectSchema } from '#shared/language/schema.ts';
import type { Property } from '#shared/model.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';

/** A dataset as a run read it, under the name that it had then. */
export type DatasetVersion = Readonly<{ id: number; name: string; writeIndex: number }>;

/** All that a project's script was checked against, apart from its datasets. */
export type RunDefinition = Readonly<{
  script: string;
  project: Omit<ProjectSchema, 'inputs' | 'unified'> &
    Readonly<{
      inputs: readonly number[];
      unified: readonly (Omit<ProjectSchema['unified'][number], 'mapped'> & Readonly<{ mapped: readonly number[] }>)[];
    }>;
  /** Of the datasets whose properties the script read. */
  properties: readonly Property[];
}>;

/** What it takes to work out later which rows one of a project's outputs was made from. */
export type RunInputs = Readonly<
  /** `definition` is the ID of a document, which runs share until the project changes. */
  | { kind: 'script'; definition: number; datasets: readonly DatasetVersion[]; at: string }
  /** Each row stands for the rows of another output that have the same value in the attribute `by`. */
  | { kind: 'rows'; from: DatasetVersion; by: string }
>;

/** Format 1 recorded none. */
export function runInputsAt(catalog: Catalog, write: number): RunInputs | undefined {
  const row = catalog.first<{ id: number }>(
    'SELECT inputs_id AS id FROM writes WHERE write_index = ? AND id IS NOT NULL',
    write,
  );
  return row && catalog.document<RunInputs>(row.id);
}
