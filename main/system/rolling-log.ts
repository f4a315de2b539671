import { readFile, stat, writeFile } from 'node:fs/promises';
import { appendLines, move, nullIfMissing, parseJsonLines, replaceFile } from './files.ts';
import type { Scratch } from './scratch.ts';

const MAX_FILE_BYTES = 500_000;

/** The latest entries of a log, as JSON Lines in `BASE.jsonl`, and before those in `BASE.1.jsonl`. */
export class RollingLog<Entry> {
  readonly #current: string;
  readonly #older: string;
  readonly #scratch: Scratch;

  constructor(base: string, scratch: Scratch) {
    this.#scratch = scratch;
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

  async rewrite(change: (entry: Entry) => Entry): Promise<void> {
    for (const path of [this.#older, this.#current]) {
      const text = await readFile(path, 'utf8').catch(nullIfMissing);
      if (text === null) continue;
      const lines = parseJsonLines<Entry>(text).map((entry) => `${JSON.stringify(change(entry))}\n`);
      await replaceFile(path, (temporary) => writeFile(temporary, lines.join('')), await this.#scratch.path());
    }
  }

  /** Oldest first. */
  async entries(): Promise<Entry[]> {
    const read = (path: string): Promise<string | null> => readFile(path, 'utf8').catch(nullIfMissing);
    return (await Promise.all([this.#older, this.#current].map(read))).flatMap((text) => parseJsonLines(text ?? ''));
  }
}
