import type { DataType } from '#shared/data-type.ts';
import type { DecimalMark, ImportPreview, ReadSettings } from '#shared/features/import.ts';
import type { ReadRequest } from '#main/ingest/reader.ts';
import type { CellSource, NewCells } from './cell-file.ts';
import type { CellKind } from './cell-kind.ts';

export type ValueFamily = Exclude<CellKind, 'text'>;

/** What a format knows about a column besides its text. */
export type ColumnPlan = Readonly<{
  /** What its text may stand for; any family when absent. */
  families?: readonly ValueFamily[];
  /** In a format with numbers of its own: any mark in this column was typed by a person, as in a text file. */
  typedMarks?: boolean;
  /** For values that read either way, where each file of a batch has settled that by itself. */
  decimalMark?: DecimalMark;
  /** Its text is that of JSON numbers and booleans. */
  unquoted?: true;
  /** For arrays and records, whose cells are JSON. */
  nestedType?: DataType;
  /** For the attribute, such as its `unit`. */
  properties?: Readonly<Record<string, string>>;
}>;

/** The records of a file as cells of text, which is what every format but Parquet is turned into. */
export type CellTable = Pick<ImportPreview, 'sourceRows' | 'encodings'> &
  Readonly<{
    source: CellSource;
    /** One for each column of the source that the header reaches. Empty when there is no header. */
    headers: readonly string[];
    columns?: readonly ColumnPlan[];
    /** The places of the columns of a primary key. */
    key?: readonly number[];
    settings: ReadSettings;
    notes: readonly string[];
  }>;

export type CellReader = (
  request: ReadRequest,
  newCells: NewCells,
  onProgress?: (fraction: number) => void,
) => Promise<CellTable> | CellTable;
