import { z } from 'zod';
import { arrangement, gridAddress, type Arrangement } from './features/arrangement.ts';
import type { BackupSummary, RecoveryPlan } from './features/backup.ts';
import {
  handLabels,
  MAX_REVIEWED,
  reviewFilter,
  storedTaxonomy,
  taxonomyChange,
  taxonomyFile,
} from './features/categorization.ts';
import type { Category, CategoryTotals, ReviewQueue, TaxonomyInfo, TaxonomyRead } from './features/categorization.ts';
import { chart, type ChartData } from './features/chart.ts';
import { clusterMethod, MAX_LISTED_VALUES, valueOrder, type ClusterList, type ValueList } from './features/cleanup.ts';
import { pipelineDefinition, savedQuery, uploaderDefinition, uploadRequest } from './features/dataflows.ts';
import type { SavedPipeline, SavedQuery, Uploader, UploadPlan, UploadResult } from './features/dataflows.ts';
import { deletedRef, type DeletedItem } from './features/deleted.ts';
import { dictionaryRequest, type WrittenDictionary } from './features/dictionary.ts';
import { exportDefinition, exportOptions, exportTable, exportTables } from './features/export.ts';
import type { ExportedFile, SavedExport } from './features/export.ts';
import { cellValue, schemaChange, typeChange } from './features/history.ts';
import type { Difference, History, IdNames, Misfits, RowDetail, WriteResult } from './features/history.ts';
import { filePath, fileRef, readOptions, type FileRef, type ImportPreview } from './features/import.ts';
import type { RefreshReport, WorkspaceStatus } from './features/refresh.ts';
import type { ColumnLineage, LineageGraph, SourceRecords } from './features/lineage.ts';
import {
  type AttributeInfo,
  type DatasetDetail,
  type DatasetSummary,
  type Dependent,
  type Job,
  type Progress,
  type ProjectDetail,
  type ProjectSummary,
  type Property,
  type WorkspaceInfo,
} from './model.ts';
import { clusterQuery, MAX_PAGE, newDecision, type ClusterDetail, type ClusterPage } from './features/mastering.ts';
import type { Accuracy } from './features/matching.ts';
import type { Decided, DecisionInfo, MasteringOverview, ReviewPairs } from './features/mastering.ts';
import { projectKind, projectSettings } from './features/project-kinds.ts';
import type { ColumnProfile, ColumnTotal } from './features/profile.ts';
import { reviewExport, reviewImport, type ReviewImported } from './features/review-files.ts';
import { keyRule, type KeyRule, type PropertyKey } from './features/property-keys.ts';
import { mappingChoice, mappingRule, merge, unifiedDefinition } from './features/projects.ts';
import type { AppliedDefinition, ProjectRun, Suggestion } from './features/projects.ts';
import { connectionDefinition } from './features/read-components.ts';
import type { ComponentPreview, FolderConnection, ReadComponent, RefreshResult } from './features/read-components.ts';
import {
  clearance,
  privacyLimit,
  type Clearance,
  type AttributeLevel,
  type ExportPlan,
  type Level,
  type LevelStep,
  type LevelSuggestion,
} from './features/privacy.ts';
import { ruleDefinition, type RuleInfo } from './features/rules.ts';
import { searchRequest, type SearchResult } from './features/search.ts';
import { sharingChoices, type SharingPlan } from './features/sharing.ts';
import { user, type AuditEvent, type Role, type User } from './features/users.ts';
import {
  cellAddress,
  rowAddress,
  scriptSource,
  view,
  type Exported,
  type Finding,
  type RowsEvent,
  type ScriptCheck,
} from './view.ts';

type Command<Schema extends z.ZodType, Result, Event> = Readonly<{
  /** Whether it changes the catalog. */
  access: 'read' | 'write';
  /** The least that a user must be. */
  role: Role;
  input: Schema;
  /** Never set: it only carries the types of the result and of the events streamed before it. */
  types?: { result: Result; event: Event };
}>;

/** Unless a role is given, an analyst may read and a curator may write. */
function command<Result = null, Event = never>(): <Shape extends z.ZodRawShape>(
  access: 'read' | 'write',
  shape: Shape,
  role?: Role,
) => Command<z.ZodObject<Shape, z.core.$strict>, Result, Event> {
  return (access, shape, role = access === 'write' ? 'curator' : 'analyst') => ({
    access,
    role,
    input: z.strictObject(shape),
  });
}

const name = z.string();
const page = { offset: z.int().min(0).optional(), limit: z.int().min(0).max(10_000).optional() };
const masteringPage = { offset: page.offset, limit: z.int().min(1).max(MAX_PAGE).optional() };
const position = z.int().min(0).optional();
const exportView = z.union([exportTable, exportTables]);
const draftAddress = { project: name.nullable(), inputScript: z.int().optional() };
const propertyAddress = { dataset: name, attribute: name.nullable(), key: z.string() };
const propertyEdit = z.object({
  ...propertyAddress,
  value: z.string().nullable(),
  expected: z.string().nullable().optional(),
});
export type PropertyEdit = z.infer<typeof propertyEdit>;
const unifiedSchema = { attributes: z.array(unifiedDefinition), mappings: z.array(mappingChoice) };

/**
 * Everything that the app can do. Each host is a thin adapter over this table.
 *
 * A write with `expected` is refused unless that is still the current value. Undo uses it, so that it never overwrites a
 * later change from any window.
 */
export const commands = {
  'workspace.info': command<WorkspaceInfo>()('read', {}),
  /** Verifies the catalog, the segments and their row counts. No problems means that all is well. */
  'workspace.check': command<{ exists: boolean; datasets: number; segments: number; problems: string[] }>()('read', {}),
  /** Writes the whole workspace, as of one save, to a zip file that must not exist. */
  'backup.create': command<BackupSummary, Progress>()('read', { path: filePath }, 'admin'),
  /** Makes a new workspace of a backup, in a new or empty folder. */
  'backup.restore': command<BackupSummary, Progress>()('read', { file: fileRef, folder: filePath }, 'admin'),
  /** Null unless the catalog is damaged. */
  'recovery.plan': command<RecoveryPlan | null>()('read', {}),
  /** Puts the last good copy in the place of a damaged catalog, which is kept. Only an admin may if anything is lost. */
  'recovery.run': command<{ keptAs: string | null }>()('write', {}, 'analyst'),
  /** Imports the bundled example, unless it is there already, and names the project to open. */
  'example.open': command<{ project: string }, Progress>()('write', {}),

  'import.preview': command<ImportPreview>()('read', { file: fileRef, options: readOptions.optional() }, 'curator'),
  /** The sheets that `options.sheets` asks for, without any that are empty. A file that has none gives one null. */
  'import.sheets': command<(string | null)[]>()('read', { file: fileRef, options: readOptions }, 'curator'),
  /** Keeps text from the clipboard as a file to import, until the app closes. */
  'import.paste': command<FileRef>()('read', { text: z.string().min(1) }, 'curator'),
  /** Reads the files whole and says what `import.run` would do with the same input. It keeps them for that run. */
  'import.plan': command<UploadPlan[], Progress>()('read', uploadRequest, 'curator'),
  /** All files are imported or none. Each goes into `dataset`, by default its own file name. */
  'import.run': command<UploadResult[], Progress>()('write', uploadRequest),

  'uploader.list': command<Uploader[]>()('read', {}),
  /** Creates an uploader, or with `previousName` changes that one. */
  'uploader.save': command()('write', { uploader: uploaderDefinition, previousName: name.optional() }),
  'uploader.delete': command<{ id: number }>()('write', { uploader: name }),
  'pipeline.list': command<SavedPipeline[]>()('read', {}),
  /** Checks the scripts, then creates a pipeline, or with `previousName` changes that one. */
  'pipeline.save': command()('write', { pipeline: pipelineDefinition, previousName: name.optional() }),
  'pipeline.delete': command<{ id: number }>()('write', { pipeline: name }),
  'pipeline.run': command<UploadResult, Progress>()('write', { pipeline: name, skipInvalid: z.boolean().optional() }),
  /** Brings back a deleted uploader, pipeline, read component or saved export. */
  'dataflow.undelete': command()('write', { id: z.int(), name: name.optional() }),

  'connection.list': command<FolderConnection[]>()('read', {}),
  'connection.add': command()('write', { connection: connectionDefinition, replace: z.boolean().optional() }),
  /** Refused while a read component uses it. */
  'connection.remove': command()('write', { connection: name }),
  'component.list': command<ReadComponent[]>()('read', {}),
  'component.preview': command<ComponentPreview>()('read', { yaml: z.string() }, 'curator'),
  /** Refreshes a read component's dataset. With `yaml`, it creates or changes the component in the same write. */
  'component.run': command<RefreshResult, Progress>()('write', { component: name, yaml: z.string().optional() }),
  /** Its dataset stays. `dataflow.undelete` takes the ID. */
  'component.delete': command<{ id: number }>()('write', { component: name }),

  /** Without a dataset, all the rules of the workspace. A rule that is tied to a property comes once for each dataset. */
  'rule.list': command<RuleInfo[]>()('read', { dataset: name.optional() }),
  /** Adds a rule, or with `previousName` changes that one. */
  'rule.save': command()('write', { rule: ruleDefinition, previousName: name.optional() }),
  /** `dataset` tells apart rules of one name. */
  'rule.delete': command()('write', { rule: name, dataset: name.optional() }),
  /** Checks the rules of these datasets, or of all, and stores the results. */
  'rule.check': command<RuleInfo[], Progress>()('write', { datasets: z.array(name).optional() }, 'analyst'),

  'query.list': command<SavedQuery[]>()('read', {}),
  /** Creates a saved query, or with `previousName` changes that one. */
  'query.save': command()('write', { query: savedQuery, previousName: name.optional() }, 'analyst'),
  'query.delete': command()('write', { query: name }),

  'dataset.list': command<DatasetSummary[]>()('read', {}),
  'dataset.describe': command<DatasetDetail>()('read', { dataset: name, writeIndex: z.int().optional() }),
  'dataset.rename': command()('write', { dataset: name, name }),
  'dataset.setTags': command()('write', { dataset: name, tags: z.array(z.string()).max(100) }),
  /** What would stop working without these datasets, or under another name. */
  'dataset.dependents': command<Dependent[]>()('read', { datasets: z.array(name) }),
  /** One write. The rows' metadata, such as their modification time, stays the same. */
  'dataset.alter': command<WriteResult>()('write', { dataset: name, change: schemaChange }),
  /** The values that would not fit another type. */
  'dataset.misfits': command<Misfits>()('read', { dataset: name, ...typeChange }, 'curator'),
  /** Refused while a project reads one of them. The IDs are what `dataset.undelete` takes. */
  'dataset.delete': command<{ ids: number[] }>()('write', { datasets: z.array(name) }),
  /** `name` is a new name for a single dataset. */
  'dataset.undelete': command()('write', { ids: z.array(z.int()), name: name.optional() }),

  /** Finds datasets and attributes by name, description, tag or property. It reads no rows. */
  'search.run': command<SearchResult>()('read', searchRequest.shape),
  /** Writes the data dictionary, and logs that as an export. */
  'dictionary.write': command<WrittenDictionary, Progress>()('read', dictionaryRequest.shape),

  /** All that can still be brought back, newest first. */
  'deleted.list': command<DeletedItem[]>()('read', {}),
  /** Removes them for good, and returns once their files have left the disk. It cannot be undone. */
  'deleted.purge': command()('write', { items: z.array(deletedRef).min(1) }, 'admin'),

  /** Without a dataset, every property in the workspace. */
  'property.list': command<Property[]>()('read', { dataset: name.optional() }),
  /** Adds a property or changes its value. With `previousKey`, renames that property in the same write. */
  'property.set': command()('write', {
    ...propertyAddress,
    value: z.string(),
    previousKey: z.string().optional(),
    /** Needed to give a computed attribute a lower privacy level than its sources have. */
    reason: z.string().optional(),
  }),
  /** One write. A null value removes the property, if it is there. Gives the edits that undo what it changed. */
  'property.setMany': command<PropertyEdit[]>()('write', {
    properties: z.array(propertyEdit).max(100_000),
    /** Recorded for each computed attribute whose privacy level this lowers. */
    reason: z.string().optional(),
  }),
  /** Sets the properties in a table with the columns dataset, attribute, key and value. Gives their number. */
  'property.import': command<number>()('write', { file: fileRef }),
  'property.unset': command()('write', propertyAddress),
  'property.keys': command<PropertyKey[]>()('read', {}),
  /** Refused if a value in use breaks the rule. Gives the rule as it is stored. */
  'property.setRule': command<KeyRule>()('write', { key: z.string(), rule: keyRule, expected: keyRule.optional() }),

  /** The categories that a file holds. It changes nothing. */
  'taxonomy.read': command<TaxonomyRead>()('read', taxonomyFile, 'curator'),
  'taxonomy.get': command<TaxonomyInfo>()('read', { project: name }),
  /** Restoring `before` undoes it. */
  'taxonomy.change': command<Record<'before' | 'after', Category[] | null>>()('write', {
    project: name,
    change: taxonomyChange,
    expected: storedTaxonomy.optional(),
  }),
  /** Writes the unified dataset alone, so that there are rows to label. */
  'categories.prepare': command<{ rowCount: number }, Progress>()('write', { project: name }),
  /** `total` is a numeric attribute to add up. */
  'categories.totals': command<CategoryTotals>()('read', { project: name, total: name.optional() }),
  'categories.review': command<ReviewQueue>()('read', {
    project: name,
    ...reviewFilter,
    limit: z.int().min(0).max(MAX_REVIEWED),
  }),
  'categories.export': command<Exported>()('read', reviewExport),
  /** Sets the hand labels that a table lists. */
  'categories.import': command<ReviewImported>()('write', reviewImport),
  'categories.label': command()('write', { project: name, labels: handLabels }),

  /** Without datasets, those of the whole workspace. */
  'privacy.attributes': command<AttributeLevel[]>()('read', { datasets: z.array(name).optional() }),
  /** `because` says how the first step bears on the column. A column that is computed from no attribute has no steps. */
  'privacy.explain': command<{ level: Level; because: LevelStep['because']; steps: LevelStep[] }>()('read', {
    ...view.shape,
    column: name,
  }),
  'privacy.suggest': command<LevelSuggestion[]>()('read', { datasets: z.array(name).optional() }, 'curator'),

  /** What a shareable copy would do with each column, and how many rows would stand out. */
  'share.plan': command<SharingPlan>()('read', sharingChoices.shape, 'curator'),
  /** Creates a project, runs it and lowers its output to the level, whole or not at all. */
  'share.create': command<Pick<ProjectRun, 'project' | 'dataset' | 'rowCount'>, Progress>()('write', {
    ...sharingChoices.shape,
    name: name.optional(),
    /** Recorded with each lowering. */
    reason: z.string().optional(),
    acceptCautions: z.boolean().optional(),
  }),

  'user.list': command<User[]>()('read', {}),
  /** Adds or changes a user, or with `previousName` renames one. The name is that of their account in the operating system. */
  'user.save': command()(
    'write',
    { ...user.shape, isNew: z.boolean().optional(), previousName: name.optional(), expected: user.optional() },
    'admin',
  ),
  /** From now on this process has that user's rights; with null, its account's own again. Only an admin may. */
  'user.actAs': command()('read', { user: name.nullable() }),
  /** Makes the account an admin of a workspace that has been moved. */
  'user.takeOver': command()('write', {}, 'analyst'),
  /** Newest first. */
  'audit.list': command<{ total: number; events: AuditEvent[] }>()(
    'read',
    {
      kind: z.enum(['property', 'level', 'user', 'export', 'import', 'backup', 'deletion', 'refusal']).optional(),
      ...page,
    },
    'curator',
  ),

  'project.list': command<ProjectSummary[]>()('read', {}),
  'project.describe': command<ProjectDetail>()('read', { project: name }),
  'project.create': command<ProjectDetail>()('write', {
    name,
    kind: projectKind.optional(),
    inputs: z.array(name).min(1),
    settings: projectSettings.partial().optional(),
  }),
  /** The attributes that settings can name: those that the unified dataset will have. */
  'project.attributes': command<Omit<AttributeInfo, 'id'>[]>()('read', { project: name }),
  /** Changes the settings that are given, which must be of the project's kind. */
  'project.configure': command()('write', { project: name, settings: projectSettings.partial() }),
  /** Each output is renamed with it, unless a script names that output. */
  'project.rename': command()('write', { project: name, name }),
  /** Inputs that stay or come back keep their mappings; new ones follow earlier mappings, and then their names. */
  'project.setInputs': command()('write', {
    project: name,
    inputs: z.array(name).min(1),
    expected: z.array(name).optional(),
  }),
  /** A new unified name creates that attribute; null leaves the input attribute unmapped. */
  'project.map': command()('write', { project: name, dataset: name, attribute: name, unified: name.nullable() }),
  'project.renameAttribute': command()('write', { project: name, unified: name, name }),
  /** The attribute stays while nothing is mapped to it. */
  'project.addAttribute': command()('write', { project: name, name }),
  'project.changeAttribute': command()('write', {
    project: name,
    unified: name,
    rule: mappingRule.optional(),
    separator: unifiedDefinition.shape.separator.optional(),
    position,
  }),
  /** What was mapped to it is no longer mapped. */
  'project.deleteAttribute': command()('write', { project: name, unified: name }),
  /** Sets the unified attributes, in order, and the mappings given, in one write. */
  'project.setSchema': command()('write', {
    project: name,
    ...unifiedSchema,
    expected: z.object(unifiedSchema).optional(),
  }),
  'project.suggestions': command<Suggestion[]>()('read', { project: name }, 'curator'),
  'project.acceptSuggestions': command()('write', { project: name, suggestions: z.array(merge) }),
  'project.dismissSuggestion': command()('write', { project: name, ...merge.shape, dismissed: z.boolean() }),
  /** Without `id` it adds an input script. Null `inputs` are all of them. A `script` is checked, and a draft of it dropped. */
  'project.saveInputScript': command<{ id: number }>()('write', {
    project: name,
    id: z.int().optional(),
    script: z.string().optional(),
    inputs: z.array(name).min(1).nullable().optional(),
    position,
  }),
  'project.deleteInputScript': command()('write', { project: name, id: z.int() }),
  'project.undeleteInputScript': command()('write', { project: name, id: z.int() }),
  /** Refuses a script that has errors, and drops a draft with the same text. */
  'project.saveScript': command()('write', { project: name, script: z.string() }),
  /** Writes the unified dataset and the outputs of its kind. With `upstream`, the projects that it reads run first if they are out of date. */
  'project.run': command<ProjectRun & { upstream: ProjectRun[] }, Progress>()('write', {
    project: name,
    upstream: z.boolean().optional(),
    /** Runs although something that it depends on is failing. */
    force: z.boolean().optional(),
  }),
  /** The definition as YAML, without values stricter than `limit`. It is logged if it is printed, or written to `path`. */
  'project.export': command<string>()('read', {
    project: name,
    path: filePath.optional(),
    limit: clearance.optional(),
    isPrinted: z.boolean().optional(),
  }),
  /** The strictest level among the values that the definition holds. */
  'project.level': command<Clearance>()('read', { project: name }),
  /** Creates or changes the project that the YAML defines, whole or not at all. `dryRun` only says what would happen. */
  'project.apply': command<AppliedDefinition>()('write', {
    text: z.string(),
    name: name.optional(),
    dryRun: z.boolean().optional(),
    /** Where the relative paths of its exports start; by default in the workspace. */
    folder: filePath.optional(),
    /** The definition, as `project.export` gives it. */
    expected: z.string().optional(),
  }),
  /** Its unified dataset stays, as an ordinary dataset. `expected` is as for `project.apply`. */
  'project.delete': command<{ id: number }>()('write', { project: name, expected: z.string().optional() }),
  'project.undelete': command()('write', { id: z.int(), name: name.optional() }),

  'mastering.overview': command<MasteringOverview>()('read', { project: name }),
  'mastering.accuracy': command<Accuracy>()('read', { project: name }),
  /** The most informative of those that are open. With `cluster`, the scored pairs within it, the weakest first. */
  'mastering.pairs': command<ReviewPairs>()('read', {
    project: name,
    cluster: z.int().optional(),
    limit: masteringPage.limit,
  }),
  'mastering.clusters': command<ClusterPage>()('read', { project: name, ...clusterQuery.shape, ...masteringPage }),
  'mastering.cluster': command<ClusterDetail>()('read', { project: name, cluster: z.int() }),
  'mastering.decisions': command<{ total: number; decisions: DecisionInfo[] }>()('read', {
    project: name,
    ...masteringPage,
  }),
  'mastering.export': command<Exported>()('read', reviewExport),
  /** Adds the decisions that a table lists, after those that are there. */
  'mastering.import': command<ReviewImported>()('write', reviewImport),
  /** It takes effect at the next run. */
  'mastering.decide': command<Decided>()('write', { project: name, decision: newDecision }),
  /** The decision with that ID, the latest on that pair of records, or else the latest. Undoing a lock unlocks. */
  'mastering.undo': command<{ id: number }>()('write', {
    project: name,
    id: z.int().optional(),
    pair: z.array(z.string()).length(2).optional(),
  }),

  /** All that leads to or from a dataset or a project, or with neither the whole workspace. */
  /** Of everything, or of the named datasets and tasks and what they depend on. It looks at the source files. */
  'refresh.status': command<WorkspaceStatus>()('read', { names: z.array(name).optional() }),
  /** Brings the same things up to date. A failure is in the report, and blocks only what depends on it. */
  'refresh.run': command<RefreshReport, Progress>()('write', { names: z.array(name).optional() }),
  /** Text that changes whenever a source file does. */
  'refresh.fingerprint': command<string>()('read', {}),
  'refresh.unfollow': command()('write', { dataset: name }),

  'lineage.graph': command<LineageGraph>()('read', { dataset: name.optional(), project: name.optional() }),
  'lineage.column': command<ColumnLineage>()('read', { dataset: name, attribute: name }),

  /** Unsaved editor text: a project's script, or with no project the scratch query. Of several, the newest; null if none. */
  'draft.get': command<string | null>()('read', draftAddress),
  /** `replaces` is the text that this window last stored or was given. The drafts of other windows stay. */
  'draft.save': command()('read', {
    ...draftAddress,
    script: z.string().nullable(),
    replaces: z.string().nullable().optional(),
  }),

  /** How the user last arranged a grid, without what concerns an attribute above their clearance. */
  'arrangement.get': command<Arrangement>()('read', { grid: gridAddress }),
  'arrangement.save': command()('read', { grid: gridAddress, arrangement }),

  /** Never fails for a broken script: it reports the problems. `cursor` defaults to the end. */
  'script.check': command<ScriptCheck>()('read', { source: scriptSource, cursor: z.int().min(0).optional() }),
  /** Scans all rows, so ask after the preview is shown. */
  'script.findings': command<Finding[]>()('read', { source: scriptSource }),

  /** Streams `limit` rows, or all, from `offset`. The first rows come quickly; deep pages of a sort are cached. */
  'rows.read': command<{ rowCount: number }, RowsEvent>()('read', {
    view,
    offset: z.int().min(0).optional(),
    limit: z.int().min(0).optional(),
    /** Batches hold only the columns at these positions, or the last column if there is none. `to` is exclusive. */
    columnSpan: z
      .object({ from: z.int().min(0), to: z.int().min(1) })
      .refine(({ from, to }) => from < to)
      .optional(),
    /** For a dataset: each batch ends with one more field, the row's key, which edits and the inspector take. */
    rowKeys: z.boolean().optional(),
    /** For the command line, where loading Arrow would take longer than a small query. It is logged, as printing is. */
    unpacked: z.boolean().optional(),
  }),
  /** Any number of cell edits, new rows and deletions, as one write. New rows go at the end. */
  'rows.edit': command<WriteResult>()('write', {
    dataset: name,
    updates: z.array(z.object({ row: rowAddress, values: z.array(cellValue) })).optional(),
    inserts: z.array(z.array(cellValue)).optional(),
    deletes: z.array(rowAddress).optional(),
  }),
  'rows.inspect': command<RowDetail>()('read', { dataset: name, row: rowAddress, writeIndex: z.int().optional() }),
  /** To read all of them, use a view of the source `source records`. */
  'rows.sources': command<SourceRecords>()('read', cellAddress.shape),
  /** Over all the view's rows. A `brief` one leaves out what is slow to count in a large table. */
  'rows.profile': command<ColumnProfile>()('read', { view, column: name, brief: z.boolean().optional() }),
  /** One for each of the columns, over `limit` rows from `offset`. */
  'rows.totals': command<ColumnTotal[]>()('read', {
    view,
    columns: z.array(name).min(1),
    offset: z.int().min(0),
    limit: z.int().min(1),
  }),
  /** The points of a chart, aggregated over all the view's rows. */
  'rows.chart': command<ChartData>()('read', { view, chart }),
  'rows.count': command<number>()('read', { view }),
  /** Streams all rows as UTF-8 text, written as an export would write them. */
  'rows.print': command<Exported, Uint8Array>()('read', {
    view,
    format: z.enum(['csv', 'jsonl']),
    verbatim: z.boolean().optional(),
  }),
  /** What an export would hold and withhold. */
  'export.plan': command<ExportPlan>()('read', { view: exportView, limit: privacyLimit.optional() }),
  /** The format is the path's extension. */
  'export.run': command<ExportedFile, Progress>()('read', { view: exportView, path: filePath, ...exportOptions.shape }),
  'export.list': command<SavedExport[]>()('read', {}),
  /**
   * Creates a saved export, or with `previousName` changes that one. `confirm` says that the user has seen its file and
   * privacy level, which is needed if it came from a definition file or has grown stricter.
   */
  'export.save': command<{ id: number }>()('write', {
    definition: exportDefinition,
    previousName: name.optional(),
    confirm: z.boolean().optional(),
  }),
  /** With `force` it writes although something that it depends on is failing. */
  'export.runSaved': command<ExportedFile, Progress>()('write', { name, force: z.boolean().optional() }, 'analyst'),
  /** Its files stay. `dataflow.undelete` takes the ID. */
  'export.delete': command<{ id: number }>()('write', { name }),

  /** Writes the picture that a window drew of `rows.chart`, as PNG or SVG, and logs it as an export of those columns. */
  'export.chart': command<ExportPlan, Progress>()('read', {
    view,
    chart,
    path: filePath,
    image: z.instanceof(Uint8Array),
  }),

  /** A column's different values over all the view's rows, by default the most frequent first. */
  'values.list': command<ValueList>()('read', {
    view,
    column: name,
    search: z.string().optional(),
    order: valueOrder.optional(),
    limit: z.int().min(1).max(MAX_LISTED_VALUES).optional(),
  }),
  'values.cluster': command<ClusterList>()('read', { view, column: name, method: clusterMethod }),

  'history.list': command<History>()('read', { dataset: name, ...page }),
  /** The cells that differ between the dataset as of two writes. */
  'history.diff': command<Difference>()('read', { dataset: name, from: z.int(), to: z.int(), ...page }),
  /** Goes back to the dataset as of a write, as a new write. */
  'history.restore': command<WriteResult>()('write', { dataset: name, writeIndex: z.int() }),
  /** `expected` is the write to undo. `subject` is that write's summary. */
  'history.undo': command<WriteResult & { subject: string }>()('write', {
    dataset: name,
    expected: z.int().optional(),
  }),
  'history.redo': command<WriteResult & { subject: string }>()('write', { dataset: name }),
  /** Removes deleted and replaced values from the disk, and runs again the projects that hold them. It cannot be undone. */
  'history.erase': command<WriteResult & { notes: string[] }, Progress>()('write', { dataset: name }, 'admin'),
  'history.names': command<IdNames>()('read', { jobIds: z.array(z.string()).max(1_000) }),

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
  /** Only a host can say this: the file that the command writes goes on to a browser, and its path is temporary. */
  isDownload?: boolean;
  /** The command waits for a returned promise, which is how a slow reader holds back a stream. */
  onEvent?: (event: EventOf<Name>) => void | Promise<void>;
}>;
