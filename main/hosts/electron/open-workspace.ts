import { openApp, type App } from '#main/app.ts';
import type { Port } from '#shared/protocol/port.ts';
import { servePort } from '#shared/protocol/serve-port.ts';

/** The workspace that the window shows. A page only ever talks to the one that was open when it connected. */
export class OpenWorkspace {
  folder: string;
  #app: App;
  readonly #ports = new Set<Port>();

  constructor(folder: string) {
    this.folder = folder;
    this.#app = openApp(folder);
  }

  serve(port: Port): void {
    this.#ports.add(port);
    port.onClose(() => this.#ports.delete(port));
    servePort(this.#app, port);
  }

  /** Takes effect at once, and settles when the jobs of the previous workspace have been cancelled. */
  switchTo(folder: string): Promise<void> {
    const closed = this.close();
    this.folder = folder;
    this.#app = openApp(folder);
    return closed;
  }

  close(): Promise<void> {
    for (const port of this.#ports) port.close();
    return this.#app.close();
  }
}
