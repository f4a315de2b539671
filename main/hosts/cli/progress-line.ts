import type { WriteStream } from 'node:tty';
import type { Progress } from '#shared/model.ts';
import { printable } from './text.ts';

const CLEAR_LINE = '\r\u001b[K';
const NO_WRAP = '\u001b[?7l';
const WRAP = '\u001b[?7h';

/** One line that is redrawn in place. A log or pipe gets nothing. */
export class ProgressLine {
  readonly #stream: WriteStream;
  #shown = '';

  constructor(stream: WriteStream) {
    this.#stream = stream;
  }

  show({ stage, fraction }: Progress): void {
    const percent = fraction === null ? '' : `${Math.floor(fraction * 100)}%`;
    const line = `${percent.padStart(4)} ${printable(stage)}`;
    if (!this.#stream.isTTY || line === this.#shown) return;
    this.#shown = line;
    this.#stream.write(CLEAR_LINE + NO_WRAP + line + WRAP);
  }

  clear(): void {
    if (this.#shown !== '') this.#stream.write(CLEAR_LINE);
    this.#shown = '';
  }
}
