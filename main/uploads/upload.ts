import type { ColumnMapping, UploadRequest } from '#shared/dataflows.ts';
import type { WriteMode } from '#shared/import.ts';
import type { StagedColumn, StagedFile } from '#main/ingest/staged-file.ts';
import type { SegmentFacts } from '#main/tables/segments.ts';
import type { TableState } from '#main/tables/table-state.ts';

/** Records on their way into a dataset: a staged file, or the result of a pipeline. */
export type Incoming = Pick<StagedFile, 'columns' | 'properties' | 'notes'> &
  Readonly<{
    /** Its place among the request's files. */
    index: number;
    label: string;
    path: string;
    rowCount: number;
    /** The raw source record. */
    record: readonly StagedColumn[];
    /** A file, or the fields in which a pipeline's rows say which file they once came from. */
    origin: Pick<StagedFile, 'source' | 'settings' | 'lines'> | Pick<SegmentFacts, 'sourceFile' | 'sourceRow'>;
  }>;

/** Everything about one write to one dataset, with defaults and remembered choices filled in. */
export type Upload = Required<
  Pick<UploadRequest, 'absent' | 'handEdits' | 'fixes' | 'skip' | 'skipInvalid' | 'ignore'>
> &
  Readonly<{
    name: string;
    /** Null when the write creates the dataset. */
    state: TableState | null;
    mode: WriteMode;
    key: readonly string[] | undefined;
    incoming: readonly Incoming[];
    mapping: readonly ColumnMapping[];
    /** Where columns went before, by which a renamed attribute is still found. A column that is absent is no error. */
    earlier: readonly Readonly<{ attribute: string; column: string }>[];
  }>;
