import { z } from 'zod';
import { typeChoice, type DataType } from '../data-type.ts';
import { readOptions } from './import.ts';
import type { HiddenName } from '../language/hidden-columns.ts';

/** `text` is typed as the grid shows it. Null empties the cell, and so does blank text in any type but string. */
export const cellValue = z.object({ attribute: z.string(), text: z.string().nullable() });
export type CellValue = z.infer<typeof cellValue>;

export const MAX_EDITED_CELLS = 100_000;

export const typeChange = {
  attribute: z.string(),
  type: typeChoice,
  ...readOptions.pick({ dateOrder: true, decimalMark: true }).shape,
};

export const schemaChange = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('add'), name: z.string(), type: typeChoice }),
  z.object({ kind: z.literal('rename'), attribute: z.string(), name: z.string() }),
  z.object({ kind: z.literal('remove'), attribute: z.string() }),
  /** The attributes named come first, in this order. */
  z.object({ kind: z.literal('reorder'), attributes: z.array(z.string()) }),
  z.object({ kind: z.literal('require'), attribute: z.string(), required: z.boolean() }),
  /** No attributes means no key. */
  z.object({ kind: z.literal('key'), attributes: z.array(z.string()) }),
  /** Refused if values would not fit, unless `allowMisfits`. They then read as null, and changing back restores them. */
  z.object({ kind: z.literal('type'), ...typeChange, allowMisfits: z.boolean().optional() }),
]);
export type SchemaChange = z.infer<typeof schemaChange>;

export type Misfits = Readonly<{ type: DataType; count: number; examples: readonly string[] }>;

export type WriteKind =
  'import' | 'append' | 'upsert' | 'replace' | 'edit' | 'schema' | 'restore' | 'undo' | 'redo' | 'erase' | 'run';

/** Rows that a write added, wrote again (whether or not a value changed) and removed. */
export type WriteCounts = Readonly<{ inserted: number; updated: number; deleted: number }>;

export type WriteResult = WriteCounts & Readonly<{ writeIndex: number }>;

export type DataflowRef = Readonly<{ id: number; kind: 'uploader' | 'pipeline' | 'read component'; name: string }>;

export type WriteEntry = WriteResult &
  Readonly<{
    dataset: string;
    kind: WriteKind;
    /** What was done, in a few words. It never holds a cell's value. */
    summary: string;
    at: string;
    user: string;
    jobId: string;
    dataflow: DataflowRef | null;
    /** The dataset's rows after the write. */
    rowCount: number;
    /** Whether the dataset can still be read as of this write. */
    readable: boolean;
  }>;

export type History = Readonly<{
  /** Newest first. */
  writes: readonly WriteEntry[];
  total: number;
  /** The summary of the write that undo or redo would act on, or null when there is none. */
  undo: string | null;
  redo: string | null;
}>;

export type RowDifference = Readonly<{
  kind: 'inserted' | 'changed' | 'deleted';
  rowKey: string;
  /** The row's key, or its number. */
  label: string;
  /** The cells that differ. */
  cells: readonly Readonly<{ attribute: string; before: string | null; after: string | null }>[];
}>;

export type Difference = Readonly<{
  inserted: number;
  changed: number;
  deleted: number;
  changedCells: number;
  /** Changes to the attributes, in words. */
  schema: readonly string[];
  rows: readonly RowDifference[];
}>;

export type RowVersion = Readonly<{
  write: WriteEntry;
  /** By attribute; null for the write that deleted the row. */
  values: readonly (string | null)[] | null;
  /** The attributes whose value differs from the version before. */
  changed: readonly string[];
}>;

/** Where a cell's value came from: the write that gave it. An undo or a restore gives none of its own. */
export type CellOrigin = Readonly<{
  kind:
    | 'file'
    /** Typed in the review of an upload, in place of what the file had. */
    | 'correction'
    | 'edit'
    /** Made by a formula or a script. */
    | 'computed'
    /** Nothing has given the cell a value. */
    | 'none'
    /** The history that would tell has been erased. The value was there by this write. */
    | 'erased';
  write: WriteEntry;
  /** The record that held the value, or that it was computed from. Null where there is no such one record. */
  source: Readonly<{ uri: string; record: number }> | null;
  /** The value as the file spelt it, or as it was typed in an edit. */
  raw: string | null;
}>;

export type RowDetail = Readonly<{
  rowKey: string;
  cells: readonly Readonly<{ attribute: string; type: DataType; value: string | null; origin: CellOrigin }>[];
  metadata: Readonly<Record<HiddenName, string | null>>;
  /** The raw source record is above the user's clearance. */
  isRawWithheld?: true;
  /** Newest first. */
  versions: readonly RowVersion[];
}>;

/** What the IDs in row metadata stand for. */
export type IdNames = Readonly<{
  users: readonly Readonly<{ id: number; name: string }>[];
  dataflows: readonly DataflowRef[];
  /** The writes of the jobs that were asked for. */
  writes: readonly WriteEntry[];
}>;

/** What to say of an origin, besides its file and record. */
export const originLabels: Readonly<Record<CellOrigin['kind'], string | null>> = {
  file: null,
  correction: 'Corrected by hand during the upload',
  edit: 'A hand edit',
  computed: 'Computed',
  none: 'Nothing has given it a value',
  erased: 'An earlier write, whose history was erased',
};
