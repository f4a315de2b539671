import { z } from 'zod';
import { chart } from './chart.ts';
import type { DataType } from '../data-type.ts';
import { fileRef, readOptions, writeMode, type ReadOptions, type WriteMode } from './import.ts';
import type { WriteCounts } from './history.ts';
import type { ScriptSource } from '../view.ts';

/** Fills an attribute from a column of the file, or from a formula: an expression of the script language over its columns. */
const columnMapping = z.union([
  z.strictObject({ attribute: z.string(), column: z.string() }),
  z.strictObject({ attribute: z.string(), formula: z.string() }),
]);
export type ColumnMapping = z.infer<typeof columnMapping>;

/** `merge` lets an edit stand until a file changes that very cell. */
export const handEditChoice = z.enum(['merge', 'overwrite', 'keep']);
export type HandEditChoice = z.infer<typeof handEditChoice>;

/** What an upsert does beyond the rows that it is given. */
const upsertChoices = {
  /** Rows whose key is not in the file. The default is to keep them. */
  absent: z.enum(['keep', 'delete']).optional(),
  /** Cells that were edited by hand since they were uploaded. The default is to merge. */
  handEdits: handEditChoice.optional(),
};

const uploadChoices = {
  ...upsertChoices,
  /** Columns that are not listed go to the attribute of their name, or become new attributes. */
  mapping: z.array(columnMapping).optional(),
  /** Columns that fill no attribute. They stay in the raw source record. */
  ignore: z.array(z.string()).optional(),
};

/** `file` is an index into the request's files; `record` counts from 1. */
const recordAddress = { file: z.int().min(0), record: z.int().min(1) };
const MAX_CORRECTIONS = 5_000;

export const uploadRequest = {
  files: z.array(z.object({ file: fileRef, dataset: z.string().optional(), options: readOptions.optional() })).min(1),
  key: z.array(z.string()).optional(),
  /** Needed for a dataset that exists, unless an uploader is named. */
  mode: writeMode.optional(),
  /** Gives the dataset and every choice that is left out. A name that is not in use yet makes a new uploader. */
  uploader: z.string().optional(),
  /** Saves this request's choices in an uploader that exists. Otherwise they apply to this upload alone. */
  updateUploader: z.boolean().optional(),
  /** A refresh reads these files again when they have changed, with this request's choices. */
  follow: z.boolean().optional(),
  ...uploadChoices,
  /** Values to write in place of the file's, typed as the grid shows them. The raw record keeps the file's. */
  fixes: z
    .array(z.object({ ...recordAddress, attribute: z.string(), text: z.string().nullable() }))
    .max(MAX_CORRECTIONS)
    .optional(),
  skip: z.array(z.object(recordAddress)).max(MAX_CORRECTIONS).optional(),
  /** Leaves out the records that have issues, where they would stop the write. Never remembered. */
  skipInvalid: z.boolean().optional(),
};
export type UploadRequest = z.infer<z.ZodObject<typeof uploadRequest>>;

export type UploadIssue = Readonly<{
  file: number;
  record: number;
  /** The line or sheet row, where the format has them. */
  line: number | null;
  kind: 'null-key' | 'repeated-key' | 'existing-key' | 'missing-required' | 'wrong-type';
  attribute: string;
  value: string | null;
  message: string;
}>;

/** A total, with the first few. */
export type Some<Item> = Readonly<{ count: number; first: readonly Item[] }>;

/** `key` is the row's key, or its number. */
export type HandEdit = Readonly<{
  key: string;
  attribute: string;
  edited: string | null;
  incoming: string | null;
  stands: boolean;
}>;

/** What an upload would do to one dataset. The counts leave out records that have issues or are skipped. */
export type UploadPlan = Readonly<{
  dataset: string;
  exists: boolean;
  uploader: string;
  mode: WriteMode;
  key: readonly string[];
  absentChoice: 'keep' | 'delete';
  handEditChoice: HandEditChoice;
  /** The dataset's attributes after the write. */
  attributes: readonly Readonly<{ name: string; type: DataType; isNew: boolean; required: boolean }>[];
  /** The files' columns, and the mapping in effect. Together with `ignore`, it can be changed and sent back. */
  columns: readonly string[];
  mapping: readonly ColumnMapping[];
  ignore: readonly string[];
  inserted: number;
  changed: number;
  same: number;
  /** The keys of rows that the files lack. */
  absent: Some<string>;
  /** Edited cells for which the files have another value, first those that they overwrite. */
  handEdits: Some<HandEdit> & Readonly<{ overwritten: number }>;
  /** Edited cells in the rows that the files lack. */
  absentEdits: number;
  /** New keys that differ from an existing one only by case, spaces or leading zeros. */
  similarKeys: Some<Readonly<{ incoming: string; existing: string }>>;
  issues: Some<UploadIssue>;
  notes: readonly string[];
}>;

export type UploadResult = WriteCounts &
  Readonly<{
    dataset: string;
    writeIndex: number;
    /** The records that were written. */
    rowCount: number;
    attributeCount: number;
    notes: readonly string[];
  }>;

export const uploaderDefinition = z.object({
  name: z.string(),
  dataset: z.string(),
  mode: writeMode,
  ...uploadChoices,
});
export type UploaderDefinition = z.infer<typeof uploaderDefinition>;

export const pipelineDefinition = z.object({
  name: z.string(),
  /** A query: a script that starts with USE. Its rows are the raw source records. */
  source: z.string(),
  /** A read component to refresh first, for a source that reads its dataset. Empty means none. */
  readComponent: z.string().optional(),
  /** Statements that turn the source's rows into the destination's. May be empty. */
  script: z.string(),
  /** Created by the first run, if need be. */
  dataset: z.string(),
  mode: writeMode,
  key: z.array(z.string()).optional(),
  ...upsertChoices,
});
export type PipelineDefinition = z.infer<typeof pipelineDefinition>;

/** A pipeline's source and its script as one script. */
export function wholeScript({ source, script }: Pick<PipelineDefinition, 'source' | 'script'>): ScriptSource {
  return { kind: 'script', script: `${source}\n;\n${script}` };
}

type Saved = Readonly<{ id: number; lastRunAt: string | null }>;
/** `answers` were given for an earlier file, and hold for one that comes without its own. */
export type Uploader = UploaderDefinition & Saved & Readonly<{ answers: ReadOptions; follows: readonly string[] }>;
export type SavedPipeline = PipelineDefinition & Saved;

export const savedQuery = z.object({
  name: z.string(),
  script: z.string(),
  /** Null for a query that opens in the editor. Any other opens in the Query Builder, which reads its script. */
  builder: z.string().nullable(),
  chart: chart.optional(),
});
export type SavedQuery = z.infer<typeof savedQuery>;
