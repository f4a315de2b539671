import type { App } from '#main/app.ts';
import type { Client } from '#shared/client.ts';
import { UserError } from '#shared/errors.ts';
import type { Job, Notice } from '#shared/model.ts';
import type { Port } from '#shared/protocol/port.ts';
import { servePort } from '#shared/protocol/serve-port.ts';
import { log, logError } from './log.ts';

/** The workspace that the window shows, and the pages that have connected to it. */
export class OpenWorkspace {
  readonly #app: App;
  readonly #ports = new Set<Port>();
  readonly #running = new Map<string, Job>();
  readonly #unsubscribe: () => void;

  constructor(app: App) {
    this.#app = app;
    this.#unsubscribe = app.subscribe((notice) => this.#follow(notice));
    // Starts loading the catalog while the page loads. The page's own call will report any failure.
    app.call('workspace.info', {}).catch(() => undefined);
  }

  get runningJobs(): Job[] {
    return [...this.#running.values()];
  }

  serve(port: Port): void {
    this.#ports.add(port);
    port.onClose(() => this.#ports.delete(port));
    servePort({ subscribe: this.#app.subscribe, call: this.#call }, port);
  }

  /** Drops its pages at once, and settles when its jobs have been cancelled. */
  async close(): Promise<void> {
    for (const port of this.#ports) port.close();
    await this.#app.close().catch((error: unknown) => logError('The workspace did not close', error));
    this.#unsubscribe();
  }

  readonly #call: Client['call'] = (name, input, options) =>
    this.#app.call(name, input, options).catch((error: unknown) => {
      if (error instanceof UserError && ['internal', 'bad-workspace'].includes(error.failure.code))
        logError(`${name} failed (${error.failure.code})`, error.cause ?? error);
      throw error;
    });

  #follow(notice: Notice): void {
    if (notice.kind !== 'job') return;
    const { id, kind, status, failure } = notice.job;
    if (status !== 'running' || !this.#running.has(id))
      log(`Job ${id} (${kind}) ${status}${failure ? `: ${failure.code}` : ''}`);
    if (status === 'running') this.#running.set(id, notice.job);
    else this.#running.delete(id);
  }
}
