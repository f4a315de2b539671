import { readFile, stat } from 'node:fs/promises';
import { appendLines, move, nullIfMissing, parseJsonLines } from './files.ts';

const MAX_FILE_BYTES = 500_000;

/** The latest entries of a log, as JSON Lines in `BASE.jsonl`, and before those in `BASE.1.jsonl`. */
export class RollingLog<Entry> {
  readonly #current: string;
  readonly #older: string;

  constructor(base: string) {
    this.#current = `${base}.jsonl`;
    this.#older = `${base}.1.jsonl`;
  }

  /** These logs only inform, so no work fails for want of an entry, as on a full or read-only disk. */
  async add(entry: Entry): Promise<void> {
    try {
      await appendLines(this.#current, `${JSON.stringify(entry)}\n`);
      if ((await stat(this.#current)).size > MAX_FILE_BYTES) await move(this.#current, this.#older);
    } catch {
      return;
    }
  }

  /** Oldest first. */
  async entries(): Promise<Entry[]> {
    const read = (path: string): Promise<string | null> => readFile(path, 'utf8').catch(nullIfMissing);
    return (await Promise.all([this.#older, this.#current].map(read))).flatMap((text) => parseJsonLines(text ?? ''));
  }
}
