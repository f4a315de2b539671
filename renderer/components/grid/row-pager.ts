import type { RowBlock, IndexRange } from '#renderer/api/row-block.ts';
import { measureText, type RowSet } from './row-set.ts';

export const PAGE_ROWS = 128;
/** A wide view is read a strip of columns at a time, because a query's cost grows with their number. */
export const STRIP_COLUMNS = 64;
const MAX_PAGES = 64;
/** How many beyond those in sight are fetched ahead of scrolling. */
const LOOK_AHEAD = { rows: 32, columns: 8 };

export type PagerOptions = Readonly<{
  read: (offset: number, limit: number, signal?: AbortSignal, columns?: IndexRange) => Promise<RowBlock>;
  count: (signal: AbortSignal) => Promise<number>;
  /** Counting scans everything, so it waits this many milliseconds after the first rows. */
  countDelay: number;
  onRows: (rows: RowSet) => void;
  onError: (error: unknown) => void;
  /** The pager whose rows these replace. The grid keeps its columns in sight, and their widths. */
  earlier?: RowPager;
  /** Whether they are the same rows read again, among which the grid keeps its place too. */
  isRefresh?: boolean;
}>;

/** A range of pages for one strip of columns. Fetching several pages costs little more than one. */
type Request = Readonly<{ strip: number; pages: readonly number[]; controller: AbortController }>;

/** One strip of one page: the rows of `block` from the row numbered `offset`. */
type Tile = Readonly<{ block: RowBlock; offset: number }>;

type Head = Pick<RowSet, 'columns' | 'privacy'> & Readonly<{ positions: ReadonlyMap<string, number> }>;

const pageOf = (row: number): number => Math.floor(row / PAGE_ROWS);
const stripOf = (position: number): number => Math.floor(position / STRIP_COLUMNS);
const spanOf = (strip: number): IndexRange => ({ from: strip * STRIP_COLUMNS, to: (strip + 1) * STRIP_COLUMNS });

/** Fetches the values of one view as they come into sight. After `stop` it reports nothing. */
export class RowPager {
  readonly #options: Omit<PagerOptions, 'earlier'>;
  readonly #counting = new AbortController();
  /** By page, then by strip. */
  readonly #tiles = new Map<number, Map<number, Tile>>();
  readonly #requests = new Set<Request>();
  #head: Head | null = null;
  #textLengths: ReadonlyMap<string, number> = new Map();
  #rowsInSight: IndexRange = { from: 0, to: 1 };
  #positionsInSight: readonly number[] = [0];
  #known = 0;
  #total: number | null = null;
  #stopped = false;
  #countTimer: ReturnType<typeof setTimeout> | undefined;

  constructor({ earlier, ...options }: PagerOptions) {
    this.#options = options;
    if (earlier) {
      this.#textLengths = earlier.#textLengths;
      this.#positionsInSight = earlier.#positionsInSight;
    }
    if (earlier && options.isRefresh) {
      this.#rowsInSight = earlier.#rowsInSight;
      this.#known = earlier.#total ?? earlier.#known;
    }
    this.#fetch();
  }

  /** Gives up the count, but still fetches the rows that come into sight. */
  stopCounting(): void {
    this.#counting.abort();
    clearTimeout(this.#countTimer);
  }

  stop(): void {
    this.#stopped = true;
    this.stopCounting();
    for (const { controller } of this.#requests) controller.abort();
  }

  readonly #show: RowSet['show'] = (rows, columns) => {
    if (this.#stopped) return;
    this.#rowsInSight = rows;
    const positions = columns.flatMap((name) => this.#head?.positions.get(name) ?? []);
    if (positions.length > 0) this.#positionsInSight = positions;
    this.#fetch();
  };

  #fetch(): void {
    const { from, to } = this.#rowsInSight;
    const first = pageOf(Math.max(0, from - LOOK_AHEAD.rows));
    const last = pageOf(Math.min(to + LOOK_AHEAD.rows, this.#total ?? Infinity) - 1);
    const wanted = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    const strips = this.#wantedStrips();
    for (const request of this.#requests) {
      if (strips.has(request.strip) && request.pages.some((page) => wanted.includes(page))) continue;
      request.controller.abort();
      this.#requests.delete(request);
    }
    for (const strip of strips) {
      const asked = [...this.#requests].flatMap((request) => (request.strip === strip ? request.pages : []));
      const isMissing = (page: number): boolean => !this.#tiles.get(page)?.has(strip) && !asked.includes(page);
      const pages = wanted.slice(wanted.findIndex(isMissing), wanted.findLastIndex(isMissing) + 1);
      if (pages.length > 0) void this.#load({ strip, pages, controller: new AbortController() });
    }
  }

  #wantedStrips(): Set<number> {
    const inSight = this.#positionsInSight;
    if (!this.#head) return new Set(inSight.map(stripOf));
    const { columns } = this.#head;
    const near = inSight.flatMap((at) => [at, at - LOOK_AHEAD.columns, at + LOOK_AHEAD.columns]);
    return new Set(near.filter((at) => at >= 0 && at < columns.length).map(stripOf));
  }

  async #load(request: Request): Promise<void> {
    const { strip, pages, controller } = request;
    const [offset, limit] = [Math.min(...pages) * PAGE_ROWS, pages.length * PAGE_ROWS];
    this.#requests.add(request);
    try {
      const block = await this.#options.read(offset, limit, controller.signal, spanOf(strip));
      if (controller.signal.aborted) return;
      this.#requests.delete(request);
      if (block.length > 0) this.#known = Math.max(this.#known, offset + block.length);
      if (block.length < limit && (block.length > 0 || offset === 0)) this.#total = offset + block.length;
      for (const page of pages) this.#keep(page, strip, { block, offset });
      this.#measure(strip, block);
      // The first rows replace the old ones all at once, so nothing flickers.
      if (!this.#head && this.#requests.size === 0) this.#begin(block);
      this.#publish();
    } catch (error) {
      if (!controller.signal.aborted) this.#options.onError(error);
    }
  }

  #keep(page: number, strip: number, tile: Tile): void {
    this.#tiles.set(page, (this.#tiles.get(page) ?? new Map<number, Tile>()).set(strip, tile));
    if (this.#tiles.size <= MAX_PAGES) return;
    const [farthest = page] = [...this.#tiles.keys()].toSorted((a, b) => Math.abs(b - page) - Math.abs(a - page));
    this.#tiles.delete(farthest);
  }

  /**
   * To keep columns from jumping, each is sized once from its first values, and may widen only when the view changes.
   */
  #measure(strip: number, block: RowBlock): void {
    const { from, to } = spanOf(strip);
    const mayWiden = !this.#head && !this.#options.isRefresh;
    const wider = block.columns.slice(from, to).flatMap((column) => {
      const { name } = column;
      const before = this.#textLengths.get(name);
      if (before !== undefined && !mayWiden) return [];
      const length = measureText(block, column);
      return length > (before ?? -1) ? [[name, length] as const] : [];
    });
    if (wider.length > 0) this.#textLengths = new Map([...this.#textLengths, ...wider]);
  }

  #begin({ columns, privacy }: RowBlock): void {
    this.#head = { columns, privacy, positions: new Map(columns.map(({ name }, position) => [name, position])) };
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
    const { columns, privacy, positions } = this.#head;
    this.#options.onRows({
      columns,
      privacy,
      textLengths: this.#textLengths,
      rowCount: this.#total ?? this.#known,
      counted: this.#total !== null,
      has: (row) => this.#tiles.has(pageOf(row)),
      cell: (row, column) => {
        const tile = this.#tiles.get(pageOf(row))?.get(stripOf(positions.get(column) ?? -1));
        return tile?.block.cell(row - tile.offset, column);
      },
      key: (row) => {
        const [tile] = this.#tiles.get(pageOf(row))?.values() ?? [];
        return tile?.block.key?.(row - tile.offset);
      },
      show: this.#show,
      read: this.#options.read,
    });
  }
}
