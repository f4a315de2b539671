import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from './engine/engine.ts';
import { compact, compactionDue } from './commit/compaction.ts';
import { tableState } from './store/tables/table-state.ts';
import { findDataset } from './store/catalog/datasets.ts';
import type { Workspace } from './store/workspace/workspace.ts';

const RETRY_MILLISECONDS = 50;
/** Compaction would slow the next edit, so it waits for a pause, or until this many edits have come without one. */
const PAUSE_MILLISECONDS = 250;
const MAX_EDITS_WAITING = 200;

/** What keeps a workspace quick and small without anyone asking: compaction, and sweeping away unused files. */
export class Upkeep {
  readonly #workspace: Workspace;
  readonly #engine: Engine;
  readonly #controller = new AbortController();
  /** Datasets written to up to this write have been looked at. */
  #seenWrite: number | undefined;
  #compacting: Promise<void> = Promise.resolve();
  #isQueued = false;
  #needsSweep = false;
  #editsWaiting = 0;
  #pause: NodeJS.Timeout | undefined;

  constructor(workspace: Workspace, engine: Engine) {
    this.#workspace = workspace;
    this.#engine = engine;
  }

  afterWrite(isEdit: boolean): void {
    this.#needsSweep = true;
    if (!isEdit || (this.#editsWaiting += 1) >= MAX_EDITS_WAITING) return this.#queueCompaction();
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#queueCompaction(), PAUSE_MILLISECONDS);
  }

  #queueCompaction(): void {
    clearTimeout(this.#pause);
    this.#editsWaiting = 0;
    if (this.#isQueued) return;
    this.#isQueued = true;
    // A compaction that fails has changed nothing, and is tried again after the dataset's next write.
    this.#compacting = this.#compacting.then(() => this.#compactWhatIsDue()).catch(() => undefined);
  }

  /** What cannot be swept now is swept after a later command; that is no reason to fail this one. */
  async sweepIfNeeded(): Promise<void> {
    if (!this.#needsSweep) return;
    this.#needsSweep = false;
    if (!(await this.#workspace.sweep().catch(() => true))) this.#needsSweep = true;
  }

  /** Waits until no reader is in the way. */
  async sweepNow(signal: AbortSignal): Promise<void> {
    while (!(await this.#workspace.sweep())) await sleep(RETRY_MILLISECONDS, undefined, { signal });
  }

  finished(): Promise<void> {
    if (this.#editsWaiting > 0) this.#queueCompaction();
    return this.#compacting;
  }

  stop(): Promise<void> {
    clearTimeout(this.#pause);
    this.#controller.abort();
    return this.#compacting;
  }

  async #compactWhatIsDue(): Promise<void> {
    this.#isQueued = false;
    const due = await this.#workspace.read((catalog) => {
      const written = catalog.all<{ id: number; last: number }>(
        `SELECT dataset_id AS id, max(write_index) AS last FROM writes NOT INDEXED
         WHERE write_index > ifnull(?, (SELECT max(write_index) - 1 FROM writes)) GROUP BY dataset_id ORDER BY last`,
        this.#seenWrite ?? null,
      );
      this.#seenWrite = written.at(-1)?.last ?? this.#seenWrite;
      return written.filter(({ id }) => {
        const dataset = findDataset(catalog, id);
        return (
          dataset !== undefined && compactionDue(tableState({ workspace: this.#workspace }, catalog, dataset)) !== null
        );
      });
    });
    for (const { id } of due) {
      await compact(this.#workspace, this.#engine, id, this.#controller.signal);
      this.#needsSweep = true;
      await this.sweepIfNeeded();
    }
  }
}
