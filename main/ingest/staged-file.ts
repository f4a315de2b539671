import type { DataType } from '#shared/data-type.ts';
import type { OpenQuestion } from '#shared/errors.ts';
import type { ReadOptions, ReadSettings } from '#shared/features/import.ts';
import type { Progress, Property, SourceFile } from '#shared/model.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { StoredColumn } from '#main/store/values/stored-column.ts';

export type IngestContext = Readonly<{
  engine: Engine;
  /** An empty folder for this file alone. The caller removes it, whatever happens. */
  folder: string;
  signal: AbortSignal;
  report: (progress: Progress) => void;
}>;

/** How to tell on which line a record starts. */
export type RecordLines = Readonly<
  /** Each record that does not start on the line after the one before, with its line. */
  | { jumps: readonly (readonly [record: number, line: number])[] }
  /** The file must be read again. */
  | {
      file: Readonly<{ path: string; size: number; options: ReadOptions; preview: false }>;
      delimiter: string;
      skip: number;
    }
>;

export type StagedColumn = StoredColumn &
  Readonly<{
    /** The attribute's name: not blank, trimmed, and unique in the file ignoring case. */
    name: string;
    /** The header exactly as the file has it. */
    sourceName: string;
    /** Every value of the column fits it without loss. */
    type: DataType;
    /** True when the column holds no value, so that its type says nothing. */
    empty: boolean;
    /** It holds nothing but markers such as NA, so it fits an attribute of any type. */
    onlyMarkers?: true;
    /** Where the user's own missing-value markers are null in `field`: the field that still has them. */
    rawField?: string;
    /** Set when the column stays text until this is answered. */
    question?: OpenQuestion;
    /** Its text is that of JSON numbers and booleans, which the raw source record does not quote. */
    unquoted?: true;
    /** The user asked for this type. */
    typeChosen?: true;
  }>;

/** A source file turned into a segment, ready to be committed. */
export type StagedFile = Readonly<{
  /** A Parquet file inside the context's folder, with one row a record, in the file's order. */
  segmentPath: string;
  columns: readonly StagedColumn[];
  source: SourceFile;
  settings: ReadSettings;
  /** Absent for a format that has no lines. */
  lines?: RecordLines;
  /** The columns of a database table's primary key. */
  key?: readonly string[];
  /** Properties that the file carries with it. */
  properties: readonly Omit<Property, 'dataset'>[];
  notes: readonly string[];
}>;

/** One of several files that were read together. `index` is its place among those that were asked for. */
export type BatchMember = Pick<StagedFile, 'source' | 'settings' | 'lines' | 'notes'> & Readonly<{ index: number }>;

/** The fields in which a batch's rows hold the place of their file among its members, and their record number there. */
export const BATCH_FIELDS = { member: 'batch_member', record: 'batch_record' } as const;

/** Files with the same columns, spelt the same way, as one segment: one file's rows after another's. */
export type StagedBatch = Pick<StagedFile, 'segmentPath' | 'columns' | 'properties' | 'notes'> &
  Readonly<{ members: readonly BatchMember[] }>;

/** Whether the column's type follows from a value or a choice. If not, it fits an attribute of any type. */
export function tellsType({ empty, onlyMarkers }: StagedColumn): boolean {
  return !empty && !onlyMarkers;
}
