import { z } from 'zod';
import { fileRef, readOptions, writeMode, type ImportPreview, type ImportResult } from './import.ts';
import {
  projectKind,
  type DatasetDetail,
  type DatasetSummary,
  type Job,
  type Progress,
  type ProjectDetail,
  type ProjectSummary,
  type Property,
  type WorkspaceInfo,
} from './model.ts';
import { scriptSource, view, type Finding, type RowsEvent, type ScriptCheck } from './view.ts';

type Command<Schema extends z.ZodType, Result, Event> = Readonly<{
  access: 'read' | 'write';
  input: Schema;
  /** Never set: it only carries the types of the result and of the events streamed before it. */
  types?: { result: Result; event: Event };
}>;

function command<Result = null, Event = never>(): <Shape extends z.ZodRawShape>(
  access: 'read' | 'write',
  shape: Shape,
) => Command<z.ZodObject<Shape, z.core.$strict>, Result, Event> {
  return (access, shape) => ({ access, input: z.strictObject(shape) });
}

const name = z.string();
const propertyAddress = { dataset: name, attribute: name.nullable(), key: z.string() };

/** Everything that the app can do. Each host is a thin adapter over this table. */
export const commands = {
  'workspace.info': command<WorkspaceInfo>()('read', {}),
  /** Verifies the catalog, the segments and their row counts. No problems means that all is well. */
  'workspace.check': command<{ datasets: number; segments: number; problems: string[] }>()('read', {}),
  /** Imports the bundled example, unless it is there already, and names the project to open. */
  'example.open': command<{ project: string }, Progress>()('write', {}),

  'import.preview': command<ImportPreview>()('read', { file: fileRef, options: readOptions.optional() }),
  /** All files are imported or none. Each goes into `dataset`, by default its own file name. */
  'import.run': command<ImportResult[], Progress>()('write', {
    files: z.array(z.object({ file: fileRef, dataset: name.optional(), options: readOptions.optional() })).min(1),
    key: z.array(name).optional(),
    /** Needed only for a dataset that exists. */
    mode: writeMode.optional(),
  }),

  'dataset.list': command<DatasetSummary[]>()('read', {}),
  'dataset.describe': command<DatasetDetail>()('read', { dataset: name }),
  'dataset.rename': command()('write', { dataset: name, name }),
  /** Refused while a project reads one of them. The IDs are what `dataset.undelete` takes. */
  'dataset.delete': command<{ ids: number[] }>()('write', { datasets: z.array(name) }),
  'dataset.undelete': command()('write', { ids: z.array(z.int()) }),

  /** Without a dataset, every property in the workspace. */
  'property.list': command<Property[]>()('read', { dataset: name.optional() }),
  /** Adds a property or changes its value. With `previousKey`, renames that property in the same write. */
  'property.set': command()('write', { ...propertyAddress, value: z.string(), previousKey: z.string().optional() }),
  'property.unset': command()('write', propertyAddress),

  'project.list': command<ProjectSummary[]>()('read', {}),
  'project.describe': command<ProjectDetail>()('read', { project: name }),
  'project.create': command<ProjectDetail>()('write', {
    name,
    kind: projectKind.optional(),
    inputs: z.array(name).min(1),
  }),
  /** Inputs that stay keep their mappings; new ones are mapped by name. */
  'project.setInputs': command()('write', { project: name, inputs: z.array(name).min(1) }),
  /** A new unified name creates that attribute; null leaves the input attribute unmapped. */
  'project.map': command()('write', { project: name, dataset: name, attribute: name, unified: name.nullable() }),
  'project.renameAttribute': command()('write', { project: name, unified: name, name }),
  /** Refuses a script that has errors, and drops the draft. */
  'project.saveScript': command()('write', { project: name, script: z.string() }),
  /** Runs the saved script and writes the unified dataset. */
  'project.run': command<{ dataset: string; rowCount: number; findings: Finding[] }, Progress>()('write', {
    project: name,
  }),
  /** Its unified dataset stays, as an ordinary dataset. */
  'project.delete': command<{ id: number }>()('write', { project: name }),
  'project.undelete': command()('write', { id: z.int() }),

  /** Unsaved editor text: a project's script, or with no project the scratch query. Null means that there is none. */
  'draft.get': command<string | null>()('read', { project: name.nullable() }),
  'draft.save': command()('write', { project: name.nullable(), script: z.string().nullable() }),

  /** Never fails for a broken script: it reports the problems. `cursor` defaults to the end. */
  'script.check': command<ScriptCheck>()('read', { source: scriptSource, cursor: z.int().min(0).optional() }),
  /** Scans all rows, so ask after the preview is shown. */
  'script.findings': command<Finding[]>()('read', { source: scriptSource }),

  /** Streams `limit` rows, or all, from `offset`. The first rows come quickly; deep pages of a sort are cached. */
  'rows.read': command<{ rowCount: number }, RowsEvent>()('read', {
    view,
    offset: z.int().min(0).optional(),
    limit: z.int().min(0).optional(),
  }),
  'rows.count': command<number>()('read', { view }),
  /** Streams all rows as UTF-8 text, written as an export would write them. */
  'rows.print': command<{ rowCount: number; guardedCells: number }, Uint8Array>()('read', {
    view,
    format: z.enum(['csv', 'jsonl']),
    verbatim: z.boolean().optional(),
  }),
  /** The format is the path's extension. `guardedCells` counts text given an apostrophe so as not to run as a formula. */
  'export.run': command<{ rowCount: number; guardedCells: number }, Progress>()('read', {
    view,
    path: z.string().min(1),
    verbatim: z.boolean().optional(),
  }),

  /** Newest first, running jobs included. */
  'job.list': command<Job[]>()('read', {}),
  'job.cancel': command()('read', { id: z.string() }),
};

export type CommandName = keyof typeof commands;
type TypesOf<Name extends CommandName> = NonNullable<(typeof commands)[Name]['types']>;
export type Input<Name extends CommandName> = z.infer<(typeof commands)[Name]['input']>;
export type Output<Name extends CommandName> = TypesOf<Name>['result'];
export type EventOf<Name extends CommandName> = TypesOf<Name>['event'];

export type CallOptions<Name extends CommandName> = Readonly<{
  signal?: AbortSignal;
  /** The command waits for a returned promise, which is how a slow reader holds back a stream. */
  onEvent?: (event: EventOf<Name>) => void | Promise<void>;
}>;
