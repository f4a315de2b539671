import type { Notice } from '#shared/model.ts';
import type { Workspace } from './store/workspace/workspace.ts';

const POLL_MILLISECONDS = 400;

/** Tells subscribers what has happened, the writes of other processes included. */
export class Notices {
  readonly #workspace: Workspace;
  readonly #listeners = new Set<(notice: Notice) => void>();
  #timer: NodeJS.Timeout | undefined;
  #stamp: string | undefined;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  subscribe(listener: (notice: Notice) => void): () => void {
    this.#listeners.add(listener);
    if (this.#timer === undefined) {
      void this.#hasChanged();
      // Polling also works where the folder does not exist yet, and on network drives.
      this.#timer = setInterval(() => void this.sendIfChanged(), POLL_MILLISECONDS).unref();
    }
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.close();
    };
  }

  send(notice: Notice): void {
    for (const listener of this.#listeners) listener(notice);
  }

  async sendIfChanged(): Promise<void> {
    if (await this.#hasChanged()) this.send({ kind: 'changed' });
  }

  close(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  async #hasChanged(): Promise<boolean> {
    const stamp = await this.#workspace.files.stamp().catch(() => this.#stamp);
    const hasChanged = stamp !== this.#stamp;
    this.#stamp = stamp;
    return hasChanged;
  }
}
