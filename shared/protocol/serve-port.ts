import type { Client } from '../client.ts';
import type { CommandName, Input } from '../commands.ts';
import { UserError } from '../errors.ts';
import { asUserError } from './as-user-error.ts';
import { EVENT_WINDOW, hasEffect, isCommandName, request, type Reply } from './messages.ts';
import type { Port } from './port.ts';

/** Holds a command back while too many of its events are unacknowledged. */
class EventWindow {
  #unacknowledged = 0;
  #lifted = false;
  #waiting: (() => void)[] = [];

  sent(): Promise<void> | undefined {
    this.#unacknowledged += 1;
    if (this.#lifted || this.#unacknowledged < EVENT_WINDOW) return undefined;
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  acknowledged(): void {
    this.#unacknowledged -= 1;
    if (this.#unacknowledged < EVENT_WINDOW) this.#release();
  }

  /** For when the reader has gone and will acknowledge nothing more. */
  lift(): void {
    this.#lifted = true;
    this.#release();
  }

  #release(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}

type RunningCall = Readonly<{ name: CommandName; controller: AbortController; window: EventWindow }>;

/** Answers the calls that arrive on a port. When it closes, reads are cancelled; writes and exports go on. */
export function servePort(app: Client, port: Port): void {
  const running = new Map<number, RunningCall>();
  let isOpen = true;

  function send(message: Reply): void {
    if (isOpen) port.send(message);
  }

  async function answer(id: number, name: string, input: unknown): Promise<void> {
    try {
      if (!isCommandName(name)) throw new UserError('bad-request', `There is no command named "${name}".`);
      const call = { name, controller: new AbortController(), window: new EventWindow() };
      running.set(id, call);
      const result = await app.call(name, input as Input<CommandName>, {
        signal: call.controller.signal,
        onEvent(event) {
          send({ kind: 'event', id, event });
          return call.window.sent();
        },
      });
      send({ kind: 'result', id, result });
    } catch (error) {
      send({ kind: 'failure', id, failure: asUserError(error).failure });
    } finally {
      running.delete(id);
    }
  }

  const unsubscribe = app.subscribe((notice) => send({ kind: 'notice', notice }));

  port.onMessage((data) => {
    const message = request.safeParse(data).data;
    if (!message) return port.close();
    const call = running.get(message.id);
    switch (message.kind) {
      case 'call':
        return call ? port.close() : void answer(message.id, message.name, message.input);
      case 'acknowledge':
        return call?.window.acknowledged();
      case 'cancel':
        call?.controller.abort();
        return call?.window.lift();
    }
  });

  port.onClose(() => {
    isOpen = false;
    unsubscribe();
    for (const call of running.values()) {
      if (!hasEffect(call.name)) call.controller.abort();
      call.window.lift();
    }
  });
}
