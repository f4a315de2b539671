import type { DataType } from './data-type.ts';
import type { Failure } from './errors.ts';
import type { Level } from './features/privacy.ts';
import type { OutputRole, ProjectKind, ProjectSettings } from './features/project-kinds.ts';
import type { User } from './features/users.ts';
import type { TaskRef } from './features/refresh.ts';
import type { InputScriptInfo, StaleReason, UnifiedDefinition } from './features/projects.ts';

// Times are ISO 8601 instants. Commands name datasets, attributes and projects; IDs survive a rename.

export type WorkspaceInfo = Omit<User, 'name'> &
  Readonly<{
    folder: string;
    /** Whose rights apply. It differs from `account` while an admin acts as someone else. */
    user: string;
    account: string;
    /** The workspace has been moved here, and this account is not its admin. */
    canTakeOver: boolean;
    /** Whether any dataset or attribute has a privacy level. */
    usesLevels: boolean;
  }>;

export type Property = Readonly<{
  dataset: string;
  /** Null for a property of the dataset itself. */
  attribute: string | null;
  key: string;
  value: string;
}>;

/** A known property that an attribute lacks itself, and has from the attribute that it is a copy of. */
export type InheritedProperty = Property & Readonly<{ from: Readonly<{ dataset: string; attribute: string }> }>;

export type DatasetSummary = Readonly<{
  id: number;
  name: string;
  rowCount: number;
  attributeCount: number;
  /** Whether a project made it. Such a dataset cannot be edited or imported into. */
  derived: boolean;
  /** The project that writes this dataset, or null when it was imported. */
  project: string | null;
  /** The pipeline or read component that last loaded it, unless a file has been imported since. */
  dataflow: Readonly<{ kind: 'pipeline' | 'read component'; name: string }> | null;
  /** The name of the file that was last imported into it. */
  sourceFile: string | null;
  /** The properties of the dataset itself. */
  properties: readonly Pick<Property, 'key' | 'value'>[];
  tags: readonly string[];
  /** The strictest of its attributes' privacy levels. */
  privacy: Level;
  unclassifiedCount: number;
  modifiedAt: string;
  /** Of its latest write. */
  writeIndex: number;
}>;

export type AttributeInfo = Readonly<{ id: number; name: string; type: DataType }>;

export type SourceFile = Readonly<{
  uri: string;
  size: number;
  /** The digest of the file's bytes, as `algorithm:hex`. */
  hash: string;
  rowCount: number;
}>;

export type DatasetDetail = Readonly<{
  summary: DatasetSummary;
  attributes: readonly (AttributeInfo & { readonly required: boolean; readonly privacy: Level })[];
  /** The attributes that identify a row; empty when the dataset has no key. */
  key: readonly string[];
  properties: readonly Property[];
  inherited: readonly InheritedProperty[];
  sourceFiles: readonly (SourceFile & Readonly<{ ingestedAt: string; writeIndex: number }>)[];
  /** The projects that read it. */
  usedBy: readonly string[];
}>;

export type Dependent = Readonly<{
  kind: TaskRef['kind'] | 'uploader' | 'query';
  name: string;
  dataset: string;
  /** A project's input cannot be deleted. A script that names a dataset breaks when it is deleted or renamed. */
  use: 'input' | 'script' | 'source' | 'destination';
}>;

export type ProjectSummary = Readonly<{
  id: number;
  name: string;
  kind: ProjectKind;
  inputs: readonly string[];
  /** The unified dataset, once the project has run. */
  output: Readonly<{ dataset: string; rowCount: number; writtenAt: string }> | null;
  /** What its kind has written after that. */
  outputs: readonly Readonly<{ role: OutputRole; dataset: string; rowCount: number; writtenAt: string }>[];
  /** When any of these was last written. */
  lastRunAt: string | null;
  /** Why the output is out of date. Empty when it is not, or when there is none. */
  outOfDate: readonly StaleReason[];
}>;

export type Mapping = Readonly<{
  dataset: string;
  attribute: string;
  type: DataType;
  /** Null when the attribute is not mapped. */
  unified: string | null;
}>;

export type ProjectDetail = ProjectSummary &
  Readonly<{
    script: string;
    settings: ProjectSettings;
    inputScripts: readonly InputScriptInfo[];
    unifiedAttributes: readonly (AttributeInfo & UnifiedDefinition)[];
    /** One entry for every attribute of every input. */
    mappings: readonly Mapping[];
  }>;

export type Progress = Readonly<{
  stage: string;
  /** Of the whole job, from 0 to 1; null while it is unknown. */
  fraction: number | null;
}>;

export type Job = Readonly<{
  id: string;
  kind: 'import' | 'read' | 'run' | 'pipeline' | 'check' | 'refresh' | 'export' | 'erase' | 'backup';
  title: string;
  user: string;
  status: 'running' | 'succeeded' | 'failed' | 'cancelled';
  startedAt: string;
  finishedAt: string | null;
  progress: Progress | null;
  rowCount: number | null;
  /** What the user should know although the job succeeded. */
  warnings: readonly string[];
  failure: Failure | null;
}>;

/** What the app tells every client without being asked. */
export type Notice =
  /** The workspace was written to, by this process or another, or rows that were shown have turned out to be damaged. */
  | Readonly<{ kind: 'changed' }>
  /** A job of this process started, advanced or ended. */
  | Readonly<{ kind: 'job'; job: Job }>;
