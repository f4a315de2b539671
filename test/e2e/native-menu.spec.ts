import type { Page } from '@playwright/test';
import { WebSocket } from 'ws';
import type { MenuAction } from '#shared/protocol/menu.ts';
import { BRIDGE_NAME } from '#shared/protocol/electron-bridge.ts';
import { socketPort } from '#shared/protocol/socket-port.ts';
import { webRoutes } from '#shared/protocol/web-routes.ts';
import { expect, test } from './fixtures.ts';
import { button } from './pages.ts';

/** Reloads the page with a bridge like the preload's, which relays to `serve`. Gives a way to choose from the menu. */
async function withBridge(page: Page) {
  const { host, origin, search } = new URL(page.url());
  const socket = new WebSocket(`ws://${host}${webRoutes.socket}${search}`, { origin });
  await new Promise((opened) => socket.once('open', opened));
  const port = socketPort(socket);
  const emit = (type: string, detail: unknown) =>
    page.evaluate((event) => void dispatchEvent(new CustomEvent(event.type, event)), { type, detail });
  // Replies may still arrive while the page closes.
  port.onMessage((message) => void emit('reply', message).catch(() => {}));
  await page.exposeFunction('relay', port.send);
  await page.addInitScript((name) => {
    const on = (type: string) => (listener: (detail: unknown) => void) => {
      const controller = new AbortController();
      addEventListener(type, (event) => listener((event as CustomEvent).detail), { signal: controller.signal });
      return () => controller.abort();
    };
    const connect = () => ({ send: Reflect.get(window, 'relay'), onMessage: on('reply'), onClose: on('closed') });
    Reflect.set(window, name, { connect, onMenu: on('menu'), onOpen: on('opened') });
  }, BRIDGE_NAME);
  await page.reload();
  return (action: MenuAction) => emit('menu', action);
}

test('the native menu does nothing while a dialog is open', async ({ app: { page }, electronPath }) => {
  test.skip(electronPath !== undefined, 'The real bridge cannot be replaced');
  const choose = await withBridge(page);
  await expect(button(page, 'Open the example')).toBeVisible();
  await choose('new-project');
  await page.getByLabel('Name').fill('Half typed');

  await choose('show-jobs');
  await choose('command-palette');
  await expect(page.getByLabel('Name')).toHaveValue('Half typed');
  await button(page, 'Cancel').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Datasets');

  await choose('show-jobs');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Jobs');
});
