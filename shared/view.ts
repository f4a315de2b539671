import { z } from 'zod';
import type { DataType } from './data-type.ts';
import type { Problem, Span } from './errors.ts';
import type { ExportPlan, Level, ViewPrivacy } from './features/privacy.ts';
import type { HiddenName } from './language/hidden-columns.ts';

export const scriptSource = z.object({
  kind: z.literal('script'),
  script: z.string(),
  /** With a project, the script starts from its unified rows. Without, it must start with USE. */
  project: z.string().optional(),
  /** `script` is that input script, or a new last one, and the rows are those of its inputs (all, if none is named). */
  inputScript: z.object({ id: z.int().optional(), inputs: z.array(z.string()) }).optional(),
  /** Text to run in the place of these input scripts. */
  inputDrafts: z.array(z.object({ id: z.int(), script: z.string() })).optional(),
  /** Stop after this many statements. */
  statements: z.int().min(0).optional(),
});
export type ScriptSource = z.infer<typeof scriptSource>;

const tableSource = z.discriminatedUnion('kind', [
  /** With `writeIndex`, the dataset as of that write. */
  z.object({ kind: z.literal('dataset'), dataset: z.string(), writeIndex: z.int().optional() }),
  scriptSource,
]);
export type TableSource = z.infer<typeof tableSource>;

export const filterOperator = z.enum([
  'equals',
  'not-equals',
  'less',
  'at-most',
  'greater',
  'at-least',
  'contains',
  'starts-with',
  'is-null',
  'is-not-null',
]);
export type FilterOperator = z.infer<typeof filterOperator>;

/** A failing value does not fit its column's type, or breaks a rule about that column alone. Any other null is missing. */
export const qualityOperator = z.enum(['is-valid', 'is-missing', 'is-failing']);

/** `value` is typed as the grid shows it. Text matches whatever its case; `not-equals` keeps nulls. */
const rowFilter = z.object({
  column: z.string(),
  operator: z.enum([...filterOperator.options, ...qualityOperator.options]),
  value: z.string().optional(),
  /** For `equals` and `not-equals`, with a value that was picked and not typed. */
  matchCase: z.boolean().optional(),
});
export type RowFilter = z.infer<typeof rowFilter>;

const arrangement = {
  filters: z.array(rowFilter).optional(),
  /** Keeps rows where any shown column contains this text, ignoring case. */
  search: z.string().optional(),
  sort: z.array(z.object({ column: z.string(), descending: z.boolean() })).optional(),
  /** The columns to show, in order; all of them when absent. May name hidden columns such as `_source_uri`. */
  columns: z.array(z.string()).min(1).optional(),
  /** Columns to leave out, if there are such. The search still looks in them. */
  without: z.array(z.string()).optional(),
};

/** A row, by its internal ID or by the key that `rows.read` gives. A key is found at once; an ID takes a scan. */
export const rowAddress = z.union([z.strictObject({ key: z.string() }), z.strictObject({ id: z.string() })]);
export type RowAddress = z.infer<typeof rowAddress>;

/** A cell of a view, or without `column` a whole row. Only a dataset's rows have addresses. */
export const cellAddress = z.object({
  view: z.object({ source: tableSource, ...arrangement }),
  row: z.union([z.strictObject({ offset: z.int().min(0) }), ...rowAddress.options]),
  column: z.string().optional(),
});
export type CellAddress = z.infer<typeof cellAddress>;

/** The source records behind a cell: with `only`, those of the dataset that has this write, with their values, and otherwise a list of all. */
const recordsSource = z.object({
  kind: z.literal('source records'),
  of: cellAddress,
  only: z.object({ writeIndex: z.int() }).optional(),
});
export type RecordsSource = z.infer<typeof recordsSource>;

/** The rows that fail a rule, or for which it refused a refresh. Without `dataset`, in each one that has the rule. */
const failuresSource = z.object({ kind: z.literal('failing rows'), rule: z.string(), dataset: z.string().optional() });
export type FailuresSource = z.infer<typeof failuresSource>;
export type RowSource = TableSource | RecordsSource | FailuresSource;

/** Rows as a user has arranged them. Grids, previews and exports all read one. */
export const view = z.object({
  source: z.discriminatedUnion('kind', [...tableSource.options, recordsSource, failuresSource]),
  ...arrangement,
});
export type View = z.infer<typeof view>;

export type ResultColumn = Readonly<{
  name: string;
  type: DataType;
  privacy: Level;
  /** How the script treated the column. */
  change: 'added' | 'changed' | null;
  /** The source attributes that it was computed from. */
  sources: readonly Readonly<{ dataset: string; attribute: string }>[];
  /** The properties of the attributes that it is an unchanged copy of. Only a number has a unit. */
  description?: string;
  owner?: string;
  unit?: string;
  /** The row metadata that it holds, under whatever name. */
  metadata?: HiddenName;
}>;

/**
 * A stream of rows: the columns once, then batches. Each batch is a complete Arrow IPC stream with one Utf8 field a
 * column, in order. Values travel as their exact text, so no digit or microsecond is lost on the way to a screen.
 */
export type RowsEvent =
  | Readonly<{ kind: 'columns'; columns: readonly ResultColumn[]; privacy: ViewPrivacy }>
  | Readonly<{ kind: 'batch'; bytes: Uint8Array }>
  /** In place of a batch, for a caller that has asked for `unpacked` rows. */
  | Readonly<{ kind: 'texts'; columns: readonly (readonly (string | null)[])[] }>;

export type ScriptColumn = Readonly<{
  name: string;
  qualifier: string | null;
  type: DataType;
  hidden: boolean;
  sources?: ResultColumn['sources'];
}>;

export type ScriptCheck = Readonly<{
  problems: readonly Problem[];
  statements: readonly Span[];
  /** The columns that the statement at the cursor can read. */
  columns: readonly ScriptColumn[];
}>;

/** Something that a script did silently: values that failed to convert, or nulls from a missing mapping or property. */
export type Finding = Readonly<{ span: Span | null; message: string }>;

/** `guardedCells` counts text given an apostrophe so as not to run as a formula. */
export type Exported = Readonly<{ rowCount: number; guardedCells: number; privacy: ExportPlan }>;

export const exportFormat = z.enum(['csv', 'tsv', 'jsonl', 'parquet', 'xlsx']);
export type ExportFormat = z.infer<typeof exportFormat>;
