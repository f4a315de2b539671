import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import type { App } from '#main/app.ts';
import type { CallOptions, CommandName, EventOf, Input, Output } from '#shared/commands.ts';
import type { Progress } from '#shared/model.ts';
import { defaultWorkspace } from '../default-workspace.ts';
import { ProgressLine } from './progress-line.ts';
import { StandardOutput } from './standard-output.ts';

type JobName = {
  [Name in CommandName]: Progress extends EventOf<Name> ? Name : never;
}[CommandName];

/** What one run of the command line works with. */
export class Session {
  workspace = defaultWorkspace();
  /** Aborted by Ctrl-C. */
  readonly signal: AbortSignal;
  readonly output: StandardOutput;
  #app: Promise<App> | undefined;

  constructor(signal: AbortSignal) {
    this.signal = signal;
    this.output = new StandardOutput(signal);
  }

  /** Loaded on first use, so that help and usage errors are quick. */
  app(): Promise<App> {
    return (this.#app ??= import('#main/app.ts').then(({ openApp }) => openApp(this.workspace)));
  }

  async call<Name extends CommandName>(
    name: Name,
    input: Input<Name>,
    onEvent?: CallOptions<Name>['onEvent'],
  ): Promise<Output<Name>> {
    this.#app ??= loadForOneCommand().then(({ openApp }) => openApp(this.workspace));
    return (await this.#app).call(name, input, { signal: this.signal, onEvent });
  }

  /** A call whose progress is shown on a terminal. */
  async runJob<Name extends JobName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    const line = new ProgressLine(process.stderr);
    try {
      return await this.call(name, input, (progress) => line.show(progress as Progress));
    } finally {
      line.clear();
    }
  }

  /** Lets compaction finish unless the user has interrupted, then cancels running jobs and waits for them. */
  async close(): Promise<void> {
    const app = this.#app;
    this.#app = undefined;
    const opened = await app;
    if (opened === undefined) return;
    if (!this.signal.aborted) await Promise.race([opened.settle(), once(this.signal, 'abort')]);
    await opened.close();
  }
}

/** V8's optimising of sql.js's WebAssembly costs more than one command's few queries gain, so it is put off. */
async function loadForOneCommand(): Promise<typeof import('#main/app.ts')> {
  const module = await import('#main/app.ts');
  setFlagsFromString('--wasm-tiering-budget=1000000000');
  await module.loadSqlJs();
  // Node 20's default. Only under its default flags does V8 accept the code that was compiled in advance.
  setFlagsFromString('--wasm-tiering-budget=1800000');
  return module;
}
