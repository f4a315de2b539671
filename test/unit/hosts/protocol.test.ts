import { setImmediate as turn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import type { Client } from '#shared/client.ts';
import { UserError } from '#shared/errors.ts';
import type { Notice } from '#shared/model.ts';
import { EVENT_WINDOW } from '#shared/protocol/messages.ts';
import { portClient } from '#shared/protocol/port-client.ts';
import type { Port } from '#shared/protocol/port.ts';
import { servePort } from '#shared/protocol/serve-port.ts';

type Handler = (options: { signal: AbortSignal; onEvent: (event: unknown) => unknown }) => Promise<unknown>;

const view = { source: { kind: 'dataset', dataset: 'd' } } as const;
const print = { view, format: 'csv' } as const;

/** Both ends of the protocol around an app whose every command is `handler`. Messages take one microtask. */
function connect(handler: Handler) {
  const closeListeners: (() => void)[] = [];
  const receivers: ((message: unknown) => void)[] = [];
  const end = (side: number): Port => ({
    send: (message) => queueMicrotask(() => receivers[1 - side]?.(structuredClone(message))),
    onMessage: (listener) => (receivers[side] = listener),
    onClose: (listener) => closeListeners.push(listener),
    close: () => closeListeners.splice(0).forEach((listener) => listener()),
  });
  const subscribers = new Set<(notice: Notice) => void>();
  const app = {
    call: (_name: string, _input: unknown, options: Parameters<Handler>[0]) => handler(options),
    subscribe(listener: (notice: Notice) => void) {
      subscribers.add(listener);
      return () => subscribers.delete(listener);
    },
  };
  servePort(app as Client, end(0));
  const port = end(1);
  return { client: portClient(port), port, subscribers };
}

function streaming(count: number) {
  const state = { sent: 0, ended: false, aborted: false };
  const handler: Handler = async ({ onEvent, signal }) => {
    while (state.sent < count && !signal.aborted) await onEvent(state.sent++);
    Object.assign(state, { ended: true, aborted: signal.aborted });
    return 'done';
  };
  return { state, handler };
}

const never = () => new Promise<void>(() => {});

test('a stalled reader holds the command back, and then gets every event in order before the result', async () => {
  const { state, handler } = streaming(100);
  const seen: unknown[] = [];
  let resume = () => {};
  const stall = new Promise<void>((resolve) => (resume = resolve));
  const result = connect(handler).client.call('rows.print', print, {
    async onEvent(event) {
      await stall;
      seen.push(event);
    },
  });
  await turn();
  expect(state.sent).toBe(EVENT_WINDOW);
  resume();
  expect(await result).toBe('done');
  expect(seen).toEqual([...Array(100).keys()]);
});

test('a failure keeps its code, hint and script', async () => {
  const problems = [{ severity: 'error', span: { from: 0, to: 1 }, message: 'Wrong.' }] as const;
  const thrown = new UserError('bad-script', 'No.', { hint: 'Try again.', script: { source: 'x', problems } });
  const error = await connect(() => Promise.reject(thrown))
    .client.call('dataset.list', {})
    .catch((error) => error);
  expect(error).toBeInstanceOf(UserError);
  expect(error.failure).toEqual(thrown.failure);
});

test('cancelling a read rejects at once and stops a command that waits for its reader', async () => {
  const { state, handler } = streaming(100);
  const controller = new AbortController();
  const result = connect(handler).client.call('rows.print', print, { signal: controller.signal, onEvent: never });
  await turn();
  controller.abort();
  await expect(result).rejects.toMatchObject({ failure: { code: 'cancelled' } });
  await turn();
  expect(state).toEqual({ sent: EVENT_WINDOW, ended: true, aborted: true });
});

test('a write that was cancelled too late reports that it succeeded', async () => {
  const controller = new AbortController();
  const { client } = connect(({ signal }) => new Promise((done) => signal.addEventListener('abort', () => done('ok'))));
  const result = client.call('project.run', { project: 'p' }, { signal: controller.signal });
  controller.abort();
  expect(await result).toBe('ok');
});

test('a reader that throws fails its call and stops the command', async () => {
  const { state, handler } = streaming(100);
  const onEvent = () => Promise.reject(new Error('Cannot draw.'));
  await expect(connect(handler).client.call('rows.print', print, { onEvent })).rejects.toThrow('Cannot draw.');
  await turn();
  expect(state.aborted).toBe(true);
});

test.each([
  { name: 'rows.print', aborted: true },
  { name: 'import.run', aborted: false },
  { name: 'export.run', aborted: false },
  { name: 'draft.save', aborted: false },
] as const)('when the port closes, $name is aborted: $aborted', async ({ name, aborted }) => {
  const { state, handler } = streaming(100);
  const { client, port } = connect(handler);
  client.call(name, print as never, { onEvent: never }).catch(() => {});
  await turn();
  port.close();
  await turn();
  expect(state).toEqual({ sent: aborted ? EVENT_WINDOW : 100, ended: true, aborted });
});

test('a closed port fails the waiting calls and later ones', async () => {
  const { client, port } = connect(never);
  const waiting = client.call('dataset.list', {});
  port.close();
  await expect(waiting).rejects.toThrow('connection');
  await expect(client.call('dataset.list', {})).rejects.toThrow('connection');
});

test('notices reach subscribers, and the app is left alone once the port closes', async () => {
  const { client, port, subscribers } = connect(never);
  const listener = vi.fn();
  client.subscribe(listener);
  for (const notify of subscribers) notify({ kind: 'changed' });
  await turn();
  expect(listener.mock.calls).toEqual([[{ kind: 'changed' }]]);
  port.close();
  expect(subscribers.size).toBe(0);
});

test('an unknown command is refused, and a malformed message closes the port', async () => {
  const handler = vi.fn(never);
  const { client, port, subscribers } = connect(handler);
  await expect(client.call('toString' as 'job.list', {})).rejects.toMatchObject({ failure: { code: 'bad-request' } });
  port.send({ kind: 'call', id: 'one' });
  await turn();
  expect(subscribers.size).toBe(0);
  expect(handler).not.toHaveBeenCalled();
});
