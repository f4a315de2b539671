export type LineageNode = Readonly<{
  id: string;
  kind: 'file' | 'read component' | 'dataset' | 'project' | 'pipeline' | 'export';
  /** Its ID among those of its kind, or a file's address. */
  key: number | string;
  name: string;
  /** A row count, or a word on its state. */
  detail: string;
  /** Null where all is well. */
  state: 'out-of-date' | 'blocked' | 'failing' | 'deleted' | null;
}>;

export type LineageEdge = Readonly<{
  from: string;
  to: string;
  /** A script names the dataset, which is not an input. */
  byScript: boolean;
}>;

export type LineageGraph = Readonly<{
  nodes: readonly LineageNode[];
  edges: readonly LineageEdge[];
  /** The ID of the node that was asked about. */
  focus: string | null;
}>;

const sourceRoles = ['values', 'rows', 'order'] as const;
export type SourceRole = (typeof sourceRoles)[number];

export const sourceRoleLabels: Readonly<Record<SourceRole, string>> = {
  values: 'Values from',
  rows: 'Rows decided by',
  order: 'Order decided by',
};

/** For a column whose values no attribute or property gave. */
const NO_SOURCE = 'The script itself: constants or facts about the row';

/** What a project or pipeline wrote an attribute from: attributes by ID, and properties in words. */
export type LineageStep = Readonly<
  { kind: 'project' | 'pipeline'; name: string; deleted: boolean; properties: readonly string[] } & Record<
    SourceRole,
    readonly number[]
  >
>;

/** What there is to say under a role besides its attributes. */
export function notesOn(step: LineageStep, role: SourceRole): readonly string[] {
  if (role !== 'values') return [];
  return step.values.length + step.properties.length === 0 ? [NO_SOURCE] : step.properties;
}

export function shownRoles(step: LineageStep): SourceRole[] {
  return sourceRoles.filter((role) => role === 'values' || step[role].length > 0);
}

export type SourceFiles = Readonly<{ count: number; newest: readonly Readonly<{ name: string; uri: string }>[] }>;

export type TracedAttribute = Readonly<{
  dataset: string;
  attribute: string;
  /** It, or its dataset, has been deleted since. */
  deleted: boolean;
  files: SourceFiles;
  steps: readonly LineageStep[];
}>;

/** Each attribute is listed once, by ID, however many paths lead to it. */
export type ColumnLineage = Readonly<{ root: number; attributes: Readonly<Record<number, TracedAttribute>> }>;

/** The records of one dataset that a cell was made from. */
export type SourceRecordSet = Readonly<{
  dataset: string;
  /** They are read as of this write. */
  writeIndex: number;
  count: number;
  /** The attributes that went into the cell's value. With none, these records only shaped its row. */
  attributes: readonly string[];
  /** Why the trace ends here, where this is a project's output. */
  stopped: string | null;
  /** The first few, with their values of `attributes`. */
  first: readonly Readonly<{
    uri: string | null;
    sheet: string | null;
    record: number | null;
    values: readonly (string | null)[];
  }>[];
}>;

export type SourceRecords = Readonly<{
  /** The statements that computed the value, the last one first. `project` is null for the view's own script. */
  steps: readonly Readonly<{ project: string | null; text: string }>[];
  sets: readonly SourceRecordSet[];
}>;
