import { EventEmitter } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import type { MessagePort } from 'node:worker_threads';
import type { BrowserWindowConstructorOptions, MenuItemConstructorOptions } from 'electron';
import { vi } from 'vitest';
import manifest from '#package' with { type: 'json' };
import type { ElectronBridge } from '#shared/protocol/electron-bridge.ts';
import { root } from '#test/support/command-line.ts';

type Handler = (...args: unknown[]) => unknown;

/** Like MessagePortMain, it wraps each message in an event and holds them until it is started. */
function mainPort(port: MessagePort) {
  const wrapper = Object.assign(new EventEmitter(), {
    start: () => port.on('message', (data) => wrapper.emit('message', { data })),
    postMessage: (message: unknown) => port.postMessage(message),
    close: () => port.close(),
  });
  port.on('close', () => wrapper.emit('close'));
  return wrapper;
}

/** The part of Electron's main-process module that the app uses. */
function mainModule(hasLock: boolean) {
  const handlers = new Map<string, Handler>();
  const windows: BrowserWindow[] = [];
  class BrowserWindow extends EventEmitter {
    options: BrowserWindowConstructorOptions;
    url = '';
    toPage = new EventEmitter();
    webContents = Object.assign(new EventEmitter(), {
      send: (channel: string, ...args: unknown[]) => this.toPage.emit(channel, {}, ...args),
      setWindowOpenHandler: vi.fn(),
      reload: vi.fn(),
    });
    focus = vi.fn();
    restore = vi.fn();
    isMinimized = () => true;
    isDestroyed = () => false;
    loadURL = async (url: string) => void (this.url = url);
    constructor(options: BrowserWindowConstructorOptions) {
      super();
      this.options = options;
      windows.push(this);
    }
  }
  const electron = {
    app: Object.assign(new EventEmitter(), {
      isPackaged: true,
      requestSingleInstanceLock: () => hasLock,
      whenReady: async () => {},
      quit: vi.fn(),
      exit: vi.fn(),
    }),
    BrowserWindow,
    dialog: { showOpenDialog: vi.fn(), showSaveDialog: vi.fn(), showErrorBox: vi.fn() },
    ipcMain: Object.assign(new EventEmitter(), { handle: handlers.set.bind(handlers) }),
    Menu: { buildFromTemplate: (template: MenuItemConstructorOptions[]) => template, setApplicationMenu: vi.fn() },
    protocol: { registerSchemesAsPrivileged: vi.fn(), handle: vi.fn() },
    session: {
      defaultSession: {
        setPermissionCheckHandler: vi.fn(),
        setPermissionRequestHandler: vi.fn(),
        setSpellCheckerEnabled: vi.fn(),
      },
    },
  };
  return { electron, handlers, windows };
}

/** Copies the built app to where `electron` means the double. Under node_modules, Vitest leaves it to Node to load. */
function install(folder: string, exported: string[]) {
  const modules = join(folder, 'node_modules');
  const installed = join(modules, manifest.name);
  for (const entry of ['package.json', 'dist']) cpSync(join(root, entry), join(installed, entry), { recursive: true });
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(root, 'node_modules', name), join(modules, name), 'junction');
  }
  mkdirSync(join(modules, 'electron'));
  writeFileSync(join(modules, 'electron', 'package.json'), '{ "exports": "./index.mjs" }');
  writeFileSync(join(modules, 'electron', 'index.mjs'), `export const { ${exported.join()} } = electronDouble;`);
  return join(installed, manifest.main);
}

/** Runs the real main bundle against the double. */
export async function launchMain(folder: string, { hasLock = true } = {}) {
  const { electron, handlers, windows } = mainModule(hasLock);
  vi.stubGlobal('electronDouble', electron);
  await import(pathToFileURL(install(folder, Object.keys(electron))).href);
  if (hasLock) await vi.waitUntil(() => windows[0]);

  /** Runs the real preload bundle as a sandbox would: with no Node globals, and only `electron` to require. */
  function loadPage(url?: string) {
    const window = windows[0]!;
    const event = { sender: window.webContents, senderFrame: { parent: null, url: url ?? window.url } };
    const exposed: Record<string, ElectronBridge<File>> = {};
    const rendererModule = {
      contextBridge: { exposeInMainWorld: (name: string, api: ElectronBridge<File>) => (exposed[name] = api) },
      ipcRenderer: Object.assign(window.toPage, {
        invoke: async (channel: string, ...args: unknown[]) => handlers.get(channel)!(event, ...args),
        postMessage(channel: string, message: unknown, ports: MessagePort[]) {
          electron.ipcMain.emit(channel, { ...event, ports: ports.map(mainPort) }, message);
        },
      }),
      webUtils: { getPathForFile: ({ name }: File) => (existsSync(join(folder, name)) ? join(folder, name) : '') },
    };
    runInNewContext(readFileSync(window.options.webPreferences!.preload!, 'utf8'), {
      MessageChannel,
      require: (name: string) => ({ electron: rendererModule })[name],
    });
    return exposed.colophon!;
  }

  function clickMenu(label: string) {
    const menus: { submenu?: { label?: string; click(): void }[] }[] =
      electron.Menu.setApplicationMenu.mock.lastCall![0];
    const items = menus.flatMap(({ submenu }) => submenu ?? []);
    items.find((item) => item.label === label)!.click();
  }

  async function quit() {
    electron.app.emit('will-quit', { preventDefault() {} });
    await vi.waitUntil(() => electron.app.exit.mock.calls.length > 0, 20_000);
  }

  return { electron, windows, loadPage, clickMenu, quit };
}
