import { basename } from 'node:path';
import { z } from 'zod';
import type { Client } from '#shared/client.ts';
import {
  commands,
  type CallOptions,
  type CommandName,
  type EventOf,
  type Input,
  type Output,
} from '#shared/commands.ts';
import { UserError } from '#shared/errors.ts';
import { hasEffect } from '#shared/protocol/messages.ts';
import { CommandQueues, isQueued } from './command-queues.ts';
import { Engine } from './engine/engine.ts';
import type { EngineSettings } from './engine/settings.ts';
import { handlers } from './features/handlers.ts';
import { Jobs } from './features/jobs/jobs.ts';
import { Notices } from './notices.ts';
import type { Actor } from './privacy/actor.ts';
import { refusalLogger } from './privacy/audit-log.ts';
import { authorize, echoesNames } from './privacy/guards.ts';
import { writeHookFor } from '#main/privacy/write-hook.ts';
import { ResultCache } from './query/result-cache.ts';
import type { Services } from './features/services.ts';
import { explainError, toUserError } from './features/to-user-error.ts';
import { Upkeep } from './upkeep.ts';
import { StagedFiles } from './ingest/staged-files.ts';
import { Session } from './privacy/session.ts';
import type { Catalog } from './store/catalog/catalog.ts';
import { DamagedCatalog } from './store/catalog/seal.ts';
import { accountName } from './store/catalog/users.ts';
import { Workspace } from './store/workspace/workspace.ts';
import { namesForAnswer, privateNames, withoutPrivateNames, type PrivateNames } from './privacy/private-names.ts';

export { loadSqlJs } from './store/catalog/catalog.ts';
export { Scratch } from './system/scratch.ts';

export type App = Client &
  Readonly<{
    /** Waits for the compaction that writes have set off, which closing would cancel. */
    settle(): Promise<void>;
    close(): Promise<void>;
  }>;

/** While the catalog is damaged, these take their user's rights from its copy. */
const DESPITE_DAMAGE = new Set<CommandName>(['recovery.plan', 'recovery.run', 'backup.restore']);

/** The product behind every host. It touches the folder only when it is called. */
export function openApp(folder: string, account: string = accountName(), settings: Partial<EngineSettings> = {}): App {
  const workspace = new Workspace(folder);
  const engine = new Engine(
    () => workspace.scratch.path(),
    (paths, signal) => workspace.segmentChecks.refuseDamage(paths, signal),
    settings,
  );
  const notices = new Notices(workspace);
  // A notice goes to whoever is using this process, who is the user of its latest command.
  let latestNames: PrivateNames | undefined;
  const jobs = new Jobs(workspace, (job) =>
    notices.send({ kind: 'job', job: latestNames ? withoutPrivateNames(job, latestNames) : job }),
  );
  const [results, staged] = [new ResultCache(workspace, engine), new StagedFiles(workspace)];
  const session = new Session(account);
  const services: Omit<Services, 'actor'> = {
    workspace,
    engine,
    jobs,
    results,
    staged,
    session,
    announce: (notice) => notices.send(notice),
  };
  const upkeep = new Upkeep(workspace, engine);
  const logRefusal = refusalLogger(workspace);
  const queues = new CommandQueues();
  const running = new Map<AbortController, Readonly<{ name: CommandName; result: Promise<unknown> }>>();
  let isClosed = false;

  async function carryOut<Name extends CommandName>(
    name: Name,
    input: Input<Name>,
    signal: AbortSignal,
    options: CallOptions<Name>,
  ): Promise<Output<Name>> {
    let names: PrivateNames | undefined;
    const withhold = <Value>(value: Value, echoes = echoesNames(name)): Value =>
      names ? withoutPrivateNames(value, namesForAnswer(names, input, echoes)) : value;
    // Rows have passed the gate, and a cell that happens to spell a private name must stay as it is.
    const emit = async (event: EventOf<Name>): Promise<void> =>
      options.onEvent?.(Reflect.get(Object(event), 'kind') === 'texts' ? event : withhold(event));
    // The engine opens while the catalog loads.
    if (name.startsWith('rows.')) engine.warmUp();
    const lease = await workspace.lease();
    const removeUnusedFiles = async (until: AbortSignal): Promise<void> => {
      await lease?.[Symbol.asyncDispose]();
      await Promise.all([results.clear(), staged.clear()]);
      await upkeep.sweepNow(until);
    };
    let asker: Actor | undefined;
    try {
      signal.throwIfAborted();
      const admit = (catalog: Catalog): Actor => {
        const current = session.actor(catalog);
        asker = current;
        latestNames = names = privateNames(catalog, current);
        authorize(name, input, catalog, current);
        return current;
      };
      const actor = await workspace.read(admit).catch(async (error: unknown) => {
        if (!(error instanceof DamagedCatalog && DESPITE_DAMAGE.has(name))) throw error;
        return workspace.readOther(await workspace.files.goodCopy(), admit);
      });
      const describeFile = (path: string): string => (options.isDownload ? `the download "${basename(path)}"` : path);
      const call = { ...services, actor, signal, emit, describeFile, removeUnusedFiles };
      const result = await workspace.withWriteHook(writeHookFor(workspace, actor), () => handlers[name](input, call));
      return withhold(result ?? null) as Output<Name>;
    } catch (error) {
      const explained = withhold(await explainError(error, workspace, signal), commands[name].access === 'read');
      if (asker) await logRefusal(asker, name, explained.failure);
      throw explained;
    } finally {
      await lease?.[Symbol.asyncDispose]();
      if (commands[name].access === 'write') {
        upkeep.afterWrite(name === 'rows.edit');
        await notices.sendIfChanged();
      }
      await upkeep.sweepIfNeeded();
    }
  }

  return {
    async call(name, input, options = {}) {
      const controller = new AbortController();
      const abort = (): void => controller.abort();
      try {
        if (isClosed) throw new UserError('cancelled', 'The workspace has been closed.');
        options.signal?.throwIfAborted();
        options.signal?.addEventListener('abort', abort);
        const valid = validate(name, input);
        const result = queues.run(name, valid, () => carryOut(name, valid, controller.signal, options));
        running.set(controller, { name, result });
        return await result;
      } catch (error) {
        throw toUserError(error);
      } finally {
        options.signal?.removeEventListener('abort', abort);
        running.delete(controller);
      }
    },

    subscribe: (listener) => notices.subscribe(listener),

    settle: () => upkeep.finished(),

    async close() {
      isClosed = true;
      // Queued changes have been shown as done, so they are finished instead.
      for (const [controller, { name }] of running) if (!(isQueued(name) && hasEffect(name))) controller.abort();
      await Promise.allSettled(Array.from(running.values(), ({ result }) => result));
      notices.close();
      await Promise.all([upkeep.stop(), results.clear(), staged.clear()]);
      await upkeep.sweepIfNeeded();
      await engine.close();
      await workspace.close();
    },
  };
}

function validate<Name extends CommandName>(name: Name, input: unknown): Input<Name> {
  if (!Object.hasOwn(commands, name)) throw new UserError('bad-request', `There is no command named "${name}".`);
  const parsed = commands[name].input.safeParse(input);
  if (parsed.success) return parsed.data as Input<Name>;
  throw new UserError('bad-request', `The input of ${name} is not valid.`, { hint: z.prettifyError(parsed.error) });
}
