import type { RowBlock } from '#renderer/api/row-block.ts';
import { measureText, type RowSet } from './row-set.ts';

export const PAGE_ROWS = 128;
const MAX_PAGES = 64;
/** Rows beyond those in sight that are fetched ahead of scrolling. */
const LOOK_AHEAD = 32;

export type PagerOptions = Readonly<{
  read: (offset: number, limit: number, signal?: AbortSignal) => Promise<RowBlock>;
  count: (signal: AbortSignal) => Promise<number>;
  /** Counting scans everything, so it waits this many milliseconds after the first rows. */
  countDelay: number;
  onRows: (rows: RowSet) => void;
  onError: (error: unknown) => void;
  textLengths?: ReadonlyMap<string, number>;
  /** Where the same rows stood before a refresh, so that the grid keeps its place. */
  resume?: Readonly<{ from: number; to: number; rowCount: number }>;
}>;

/** Fetches the pages of one view as they come into sight. After `stop` it reports nothing. */
export class RowPager {
  readonly #options: PagerOptions;
  readonly #counting = new AbortController();
  readonly #pages = new Map<number, RowBlock>();
  readonly #requests = new Map<number, AbortController>();
  #head: Pick<RowSet, 'columns' | 'privacy' | 'textLengths'> | null = null;
  #sight: Readonly<{ from: number; to: number }>;
  #known: number;
  #total: number | null = null;
  #stopped = false;
  #countTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(options: PagerOptions) {
    this.#options = options;
    this.#sight = options.resume ?? { from: 0, to: 1 };
    this.#known = options.resume?.rowCount ?? 0;
    this.#show(this.#sight.from, this.#sight.to);
  }

  get position(): PagerOptions['resume'] {
    return { ...this.#sight, rowCount: this.#total ?? this.#known };
  }

  /** Gives up the count, but still fetches the rows that come into sight. */
  stopCounting(): void {
    this.#counting.abort();
    clearTimeout(this.#countTimer);
  }

  stop(): void {
    this.#stopped = true;
    this.stopCounting();
    for (const request of this.#requests.values()) request.abort();
  }

  readonly #show = (from: number, to: number): void => {
    if (this.#stopped) return;
    this.#sight = { from, to };
    const first = Math.floor(Math.max(0, from - LOOK_AHEAD) / PAGE_ROWS);
    const last = Math.floor((Math.min(to + LOOK_AHEAD, this.#total ?? Infinity) - 1) / PAGE_ROWS);
    for (const [page, request] of this.#requests) {
      if (page >= first && page <= last) continue;
      request.abort();
      this.#requests.delete(page);
    }
    for (let page = first; page <= last; page++) {
      if (!this.#pages.has(page) && !this.#requests.has(page)) void this.#load(page);
    }
  };

  async #load(page: number): Promise<void> {
    const request = new AbortController();
    this.#requests.set(page, request);
    try {
      const block = await this.#options.read(page * PAGE_ROWS, PAGE_ROWS, request.signal);
      if (request.signal.aborted) return;
      this.#requests.delete(page);
      this.#keep(page, block);
      // The first rows replace the old ones all at once, so nothing flickers.
      if (!this.#head && this.#requests.size === 0) this.#begin(block);
      this.#publish();
    } catch (error) {
      if (!request.signal.aborted) this.#options.onError(error);
    }
  }

  #keep(page: number, block: RowBlock): void {
    this.#pages.set(page, block);
    const end = page * PAGE_ROWS + block.length;
    if (block.length > 0) this.#known = Math.max(this.#known, end);
    if (block.length < PAGE_ROWS && (block.length > 0 || page === 0)) this.#total = end;
    if (this.#pages.size > MAX_PAGES) {
      const [farthest = page] = [...this.#pages.keys()].toSorted((a, b) => Math.abs(b - page) - Math.abs(a - page));
      this.#pages.delete(farthest);
    }
  }

  #begin(block: RowBlock): void {
    const { resume, textLengths: earlier = [] } = this.#options;
    const measured = measureText(block, this.#options.textLengths);
    // Columns hold still when the same rows are read again after a write.
    this.#head = {
      columns: block.columns,
      privacy: block.privacy,
      textLengths: resume ? new Map([...measured, ...earlier]) : measured,
    };
    if (this.#total === null) this.#countTimer = setTimeout(() => void this.#count(), this.#options.countDelay);
  }

  async #count(): Promise<void> {
    try {
      this.#total = await this.#options.count(this.#counting.signal);
      this.#publish();
    } catch (error) {
      if (!this.#counting.signal.aborted) this.#options.onError(error);
    }
  }

  #publish(): void {
    if (!this.#head || this.#stopped) return;
    this.#options.onRows({
      ...this.#head,
      rowCount: this.#total ?? this.#known,
      counted: this.#total !== null,
      cell: (row, column) => this.#pages.get(Math.floor(row / PAGE_ROWS))?.cell(row % PAGE_ROWS, column),
      key: (row) => this.#pages.get(Math.floor(row / PAGE_ROWS))?.key?.(row % PAGE_ROWS),
      show: this.#show,
      read: this.#options.read,
    });
  }
}
