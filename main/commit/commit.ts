import { randomBytes } from 'node:crypto';
import type { WriteCounts, WriteKind, WriteResult } from '#shared/features/history.ts';
import type { ReadSettings } from '#shared/features/import.ts';
import type { SourceFile } from '#shared/model.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { createDataset, findDataset, saveSchema, type TableSchema } from '#main/store/catalog/datasets.ts';
import { mapNewAttributes } from '#main/store/catalog/mappings.ts';
import { setProjectFile } from '#main/store/catalog/project-files.ts';
import { userId } from '#main/store/catalog/users.ts';
import type { RunInputs } from '#main/store/tables/run-inputs.ts';
import {
  addSegment,
  dropCompacted,
  retireSegments,
  type NewSegment,
  type NumberSource,
} from '#main/store/tables/segments.ts';
import type { ReadSet } from '#main/store/tables/table-state.ts';
import { forgetBefore, type Author } from '#main/store/tables/writes.ts';
import { markNamedByValue, type Lineage } from '#main/store/tables/lineage.ts';
import type { AdoptSegment } from '#main/store/workspace/workspace.ts';
import { carryTags, type TracedFile } from '#main/privacy/carry-tags.ts';

/** A segment that a write adds: a staged file, or one that the workspace has already. */
export type StagedSegment = Omit<NewSegment, 'file'> &
  Readonly<{ path: string } | { file: string }> &
  Readonly<{
    /** The files that were read into it. Its fact `sourceFile` counts among these, from 0. */
    sources?: readonly Readonly<{ source: SourceFile; settings: ReadSettings }>[];
  }>;

export type TableWrite = Readonly<{
  kind: WriteKind;
  summary: string;
  dataflow?: number;
  /** The time of the write, where its rows already hold that. */
  at?: string;
  counts?: WriteCounts;
  /** The dataset after the write. */
  after: TableSchema & Readonly<{ nextOrdinal: number }>;
  segments?: readonly StagedSegment[];
  /**
   * By default the segments are added to the dataset's. `compacted` also drops its compacted ones. With `segments`
   * they hold the same row versions in another form, and with `rows` every row is written anew.
   */
  replaces?: 'compacted' | 'segments' | 'rows';
  /** The cells that were given another value than their files had. */
  corrections?: readonly Readonly<{ uri: string; record: number; attribute: number }>[];
  lineage?: Lineage;
  inputs?: RunInputs;
  /** For an upload: how the columns of its files fill the attributes, so that tags can follow them. */
  files?: readonly TracedFile[];
}>;

/** Another write came between a transaction's reading and its commit. */
export class Conflict extends Error {}

const NO_ROWS: WriteCounts = { inserted: 0, updated: 0, deleted: 0 };

/** The only code that adds a write to the catalog. It refuses what was prepared from outdated rows. */
export class Commit {
  readonly catalog: Catalog;
  readonly #adopt: AdoptSegment;
  readonly #author: Author;
  readonly #reads: ReadSet;

  constructor(catalog: Catalog, adopt: AdoptSegment, { author, reads }: Readonly<{ author: Author; reads: ReadSet }>) {
    this.catalog = catalog;
    this.#adopt = adopt;
    this.#author = author;
    this.#reads = reads;
    // A hand edit to a source depends on no other dataset, so it can count as having come after this write.
    const query = "SELECT 1 FROM writes WHERE dataset_id = ? AND write_index > ? AND kind <> 'edit' LIMIT 1";
    for (const [dataset, write] of reads) if (catalog.first(query, dataset, write)) throw new Conflict();
  }

  /** For a name that the transaction found free. Returns the ID to write to. */
  createDataset(name: string): number {
    if (findDataset(this.catalog, name)) throw new Conflict();
    return createDataset(this.catalog, name, false);
  }

  write(dataset: number, write: TableWrite): WriteResult {
    const { catalog } = this;
    const { after, counts = NO_ROWS, replaces, segments = [] } = write;
    const before = findDataset(catalog, dataset);
    // Only a write that replaces every row can be made without reading them.
    const read = this.#reads.get(dataset);
    if (before?.writeIndex !== read && (read !== undefined || replaces !== 'rows')) throw new Conflict();

    // The write index rises across the workspace and is never used twice, whatever the clock does.
    const writeIndex = catalog.insert('writes', {
      dataset_id: dataset,
      kind: write.kind,
      summary: write.summary,
      written_at: write.at ?? new Date().toISOString(),
      user_id: userId(catalog, this.#author.user),
      job_id: this.#author.jobId,
      dataflow_id: write.dataflow ?? null,
      ...counts,
      replaces_all: Number(replaces === 'rows'),
      seed: randomBytes(12).toString('base64url'),
      schema_id: saveSchema(catalog, dataset, after),
      lineage_id: write.lineage ? catalog.saveDocument(write.lineage) : null,
      inputs_id: write.inputs ? catalog.saveDocument(write.inputs) : null,
      row_count: (before?.rowCount ?? 0) + counts.inserted - counts.deleted,
      next_ordinal: after.nextOrdinal,
    });
    if (replaces === 'compacted') dropCompacted(catalog, dataset);
    else if (replaces) retireSegments(catalog, dataset, writeIndex);
    for (const segment of segments) {
      const facts = { ...segment.facts, sourceFile: this.#recordSources(segment, writeIndex) };
      // Rows that an earlier write stored count as modified now.
      if (replaces === 'rows' && segment.impliedWrite) facts.modifiedBy = { value: writeIndex };
      if (segment.rowCount > 0)
        addSegment(catalog, dataset, writeIndex, { ...segment, facts, file: this.#fileOf(segment) });
    }

    for (const { uri, record, attribute } of write.corrections ?? [])
      catalog.run('INSERT OR IGNORE INTO corrections VALUES (?, ?, ?, ?)', writeIndex, uri, record, attribute);

    if (write.kind === 'erase') {
      forgetBefore(catalog, dataset, writeIndex);
      catalog.run('DELETE FROM refused_rows WHERE dataset_id = ?', dataset);
      // They may quote the values that are to go.
      catalog.run("UPDATE failures SET message = 'Its last try failed.'");
    }
    // A project keeps the output before this one, and no older.
    if (write.kind === 'run' && before) forgetBefore(catalog, dataset, before.writeIndex);
    if (write.lineage) markNamedByValue(catalog, write.lineage);
    if (write.lineage) carryTags(catalog, dataset, before, write.files);
    if (write.kind !== 'edit') mapNewAttributes(catalog, dataset);
    return { ...counts, writeIndex };
  }

  /** Replaces one of a project's own files, or with null removes it. */
  keepFile(project: number, name: string, staged: Readonly<{ path: string; rowCount: number }> | null): void {
    setProjectFile(this.catalog, project, name, staged && { file: this.#fileOf(staged), rowCount: staged.rowCount });
  }

  #fileOf(staged: Readonly<{ path: string } | { file: string }>): string {
    return 'file' in staged ? staged.file : this.#adopt(staged.path);
  }

  /** Files that are recorded one after another get consecutive IDs. */
  #recordSources({ sources = [], facts: { sourceFile } }: StagedSegment, write: number): NumberSource {
    const [first] = sources.map(({ source: { uri, size, hash, rowCount }, settings }) =>
      this.catalog.insert('source_files', {
        write_index: write,
        uri,
        size,
        hash,
        row_count: rowCount,
        settings: JSON.stringify(settings),
      }),
    );
    if (first === undefined) return sourceFile;
    return 'field' in sourceFile ? { ...sourceFile, plus: first } : { value: first };
  }
}
