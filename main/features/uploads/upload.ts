import type { ColumnMapping, UploadRequest } from '#shared/features/dataflows.ts';
import type { WriteMode } from '#shared/features/import.ts';
import { countOf } from '#shared/names.ts';
import type { Staged } from '#main/ingest/stage-files.ts';
import { BATCH_FIELDS, type BatchMember, type StagedColumn, type StagedFile } from '#main/ingest/staged-file.ts';
import type { SegmentFacts } from '#main/store/tables/segments.ts';
import { sourceNamesOf } from '#main/store/tables/lineage.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import type { Attribute } from '#main/store/catalog/datasets.ts';
import type { Formula } from './formula.ts';

/** With a formula, its values are computed and it has no field of its own. */
export type IncomingColumn = StagedColumn &
  Readonly<{
    formula?: Formula;
    renamedFrom?: string;
    /** In a pipeline's result: the columns of the record that the script may have made it from. */
    madeFrom?: readonly string[];
    /** In a pipeline's result: the IDs of the stored attributes that it was computed from. */
    sources?: ReadonlySet<number>;
  }>;

export type IncomingFile = BatchMember & Readonly<{ label: string }>;

/** Records on their way into a dataset: a staged file, a batch of files, or the result of a pipeline. */
export type Incoming = Pick<StagedFile, 'properties' | 'notes' | 'key'> &
  Readonly<{
    columns: readonly IncomingColumn[];
    /** Its place among the request's files. */
    index: number;
    label: string;
    /** The user did not pick the file, so messages name it even when it comes alone. */
    inFolder?: true;
    path: string;
    rowCount: number;
    /** The raw source record. */
    record: readonly StagedColumn[];
    /** What its columns are called in `properties` and formulas, where that is not their own name. */
    recordNames?: readonly string[];
    /** A file, or the fields in which rows say which file they came from: for a batch, which of its members. */
    origin:
      | Pick<StagedFile, 'source' | 'settings' | 'lines'>
      | (Pick<SegmentFacts, 'sourceFile' | 'sourceRow'> & Readonly<{ members?: readonly IncomingFile[] }>);
  }>;

/** What makes an upsert or a replace the refresh of a folder, in which files take the place of earlier ones. */
export type Refresh = Readonly<{
  /** The source files whose rows go. Only those rows can be matched by key: another's key is taken. */
  outgoing: readonly number[];
  /** Whether an attribute stays although no incoming file fills it. */
  keeps: (attribute: Attribute) => boolean;
  /** Whether the attributes take the files' order. */
  reorders: boolean;
  /** Whether the state's segments are to be read in another way from now on, as after a change of type. */
  isRespelt: boolean;
  summary: string;
  at: string;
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
    refresh?: Refresh;
    /** The uploader or pipeline that a refresh is running again. An append leaves out what that has added before. */
    rerunOf?: number;
    /** Tells the user of choices that they did not make themselves. */
    notes?: readonly string[];
  }>;

/** For an upload that nobody has mapped or corrected. */
export const plainChoices: Omit<Upload, 'name' | 'state' | 'mode' | 'key' | 'incoming'> = {
  absent: 'keep',
  handEdits: 'merge',
  skipInvalid: false,
  fixes: [],
  skip: [],
  mapping: [],
  ignore: [],
  earlier: [],
};

export function someFiles([first = '', ...more]: readonly string[]): string {
  return more.length === 0 ? first : `${first} and ${countOf(more.length, 'more file')}`;
}

export function incomingOf(staged: Staged, labelOf: (index: number) => string): Incoming {
  const { segmentPath: path, columns, notes } = staged;
  const common = {
    path,
    columns,
    record: columns.map((column) => ({ ...column, field: column.rawField ?? column.field })),
  };
  if (!('members' in staged)) {
    const { index, source, settings, lines, properties, key } = staged;
    const origin = { source, settings, lines };
    return { ...common, index, label: labelOf(index), rowCount: source.rowCount, origin, properties, key, notes };
  }
  const members = staged.members.map((member) => ({ ...member, label: labelOf(member.index) }));
  const index = members[0]?.index ?? 0;
  return {
    ...common,
    index,
    label: someFiles(members.map(({ label }) => label)),
    rowCount: members.reduce((sum, { source }) => sum + source.rowCount, 0),
    origin: { sourceFile: { field: BATCH_FIELDS.member }, sourceRow: { field: BATCH_FIELDS.record }, members },
    properties: staged.properties,
    notes,
  };
}

/** The files that the records come from, in their order. A pipeline's come from none. */
export function filesOf({ origin, index, label }: Incoming): readonly IncomingFile[] {
  return 'source' in origin ? [{ ...origin, index, label, notes: [] }] : (origin.members ?? []);
}

/** Whether a row that is there already keeps its value for an attribute that the file lacks. */
export function keepsUnfilled({ mode, refresh }: Upload): boolean {
  return mode === 'upsert' && refresh === undefined;
}

export function sheetLabel(file: string, sheet: string | undefined): string {
  return sheet === undefined ? file : `${file} (${sheet})`;
}

/** The attributes that files or pipelines have filled. Any other holds nothing but hand edits. */
export function filledByUploads({ catalog, dataset }: TableState): Attribute[] {
  const { used } = sourceNamesOf(catalog, dataset.id);
  return dataset.attributes.filter(({ id, handMade }) => used.has(id) && !handMade);
}
