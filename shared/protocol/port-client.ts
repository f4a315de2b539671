import type { Client } from '../client.ts';
import type { CallOptions, CommandName, EventOf, Input, Output } from '../commands.ts';
import { cancelled, UserError } from '../errors.ts';
import type { Notice } from '../model.ts';
import { asUserError } from './as-user-error.ts';
import { hasEffect, reply, type Reply, type Request } from './messages.ts';
import type { Port } from './port.ts';

type CallReply = Exclude<Reply, { kind: 'notice' }>;

export const disconnected = (): UserError => new UserError('internal', 'The connection to Colophon was lost.');

/** The app at the other end of a port. */
export function portClient(port: Port): Client {
  const pending = new Map<number, (message: CallReply) => void>();
  const listeners = new Set<(notice: Notice) => void>();
  let lastId = 0;
  let isOpen = true;

  function send(message: Request): void {
    if (isOpen) port.send(message);
  }

  function call<Name extends CommandName>(
    name: Name,
    input: Input<Name>,
    { signal, onEvent }: CallOptions<Name> = {},
  ): Promise<Output<Name>> {
    if (signal?.aborted) return Promise.reject(cancelled());
    if (!isOpen) return Promise.reject(disconnected());
    const id = ++lastId;

    return new Promise((resolve, reject) => {
      function finish(): void {
        pending.delete(id);
        signal?.removeEventListener('abort', cancel);
      }

      function abandon(error: unknown): void {
        send({ kind: 'cancel', id });
        finish();
        reject(asUserError(error));
      }

      // A write may have been committed already, so the call waits for the app to say whether it was cancelled.
      function cancel(): void {
        if (hasEffect(name)) send({ kind: 'cancel', id });
        else abandon(cancelled());
      }

      async function handle(message: CallReply): Promise<void> {
        if (!pending.has(id)) return;
        if (message.kind === 'event') {
          await onEvent?.(message.event as EventOf<Name>);
          return send({ kind: 'acknowledge', id });
        }
        finish();
        if (message.kind === 'result') return resolve(message.result as Output<Name>);
        const { code, message: text, ...details } = message.failure;
        reject(new UserError(code, text, details));
      }

      // One at a time, so that a slow reader has seen every event before the call settles.
      let handled = Promise.resolve();
      pending.set(id, (message) => {
        handled = handled.then(() => handle(message)).catch(abandon);
      });
      signal?.addEventListener('abort', cancel);
      try {
        send({ kind: 'call', id, name, input });
      } catch (error) {
        abandon(error);
      }
    });
  }

  port.onMessage((data) => {
    const message = reply.safeParse(data).data;
    if (!message) port.close();
    else if (message.kind === 'notice') for (const listener of listeners) listener(message.notice);
    else pending.get(message.id)?.(message);
  });

  port.onClose(() => {
    isOpen = false;
    for (const [id, receive] of pending) receive({ kind: 'failure', id, failure: disconnected().failure });
  });

  return {
    call,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
