import { cancelled, UserError } from '#shared/errors.ts';
import type { ListingOptions } from './arguments.ts';
import { printable } from './text.ts';

export class StandardOutput {
  isClosedByReader = false;
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
    // Errors reach the callback of each write, so the event needs no handling.
    process.stdout.on('error', () => {});
  }

  /** Settles once the reader has taken the data, so that a slow reader holds the command back. */
  write(data: string | Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      const cancel = (): void => reject(cancelled());
      this.#signal.addEventListener('abort', cancel);
      process.stdout.write(data, (error?: NodeJS.ErrnoException | null) => {
        this.#signal.removeEventListener('abort', cancel);
        if (!error) return resolve();
        // Windows has a second name for a broken pipe.
        this.isClosedByReader ||= error.code === 'EPIPE' || error.code === 'EOF';
        reject(new UserError('refused', `The output could not be written: ${error.message}`));
      });
    });
  }

  line(text: string): Promise<void> {
    return this.write(`${printable(text)}\n`);
  }

  /** Prints a value as JSON when that was asked for, and otherwise as the text that `describe` gives. */
  listing<Value>({ json }: ListingOptions, value: Value, describe: (value: Value) => string): Promise<void> {
    return this.write(json ? `${JSON.stringify(value, null, 2)}\n` : describe(value));
  }
}
