import { EventEmitter } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import type { MessagePort } from 'node:worker_threads';
import type { BrowserWindowConstructorOptions, MenuItemConstructorOptions, Rectangle } from 'electron';
import { onTestFinished, vi } from 'vitest';
import manifest from '#package' with { type: 'json' };
import { connectElectron } from '#renderer/host/electron-host.ts';
import type { ElectronBridge } from '#shared/protocol/electron-bridge.ts';
import { root } from '#test/support/command-line.ts';
import { scratch } from '#test/support/scratch.ts';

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

export type Machine = {
  hasLock?: boolean;
  args?: string[];
  /** The work area of each display, the main one first. */
  displays?: Rectangle[];
  /** The main bundle of a package. It must lie under the launch's node_modules. */
  entry?: string;
  beforeReady?: (app: EventEmitter) => void;
};

/** An event that can be prevented. Returns whether it was. */
export function isPrevented(emitter: EventEmitter, name: string, details = {}, ...args: unknown[]) {
  const preventDefault = vi.fn();
  emitter.emit(name, { ...details, preventDefault }, ...args);
  return preventDefault.mock.calls.length > 0;
}

/** The part of Electron's main-process module that the app uses. */
function mainModule(profile: string, machine: Machine) {
  const { hasLock = true, displays = [{ x: 0, y: 0, width: 1920, height: 1080 }] } = machine;
  const handlers = new Map<string, Handler>();
  const windows: BrowserWindow[] = [];
  class BrowserWindow extends EventEmitter {
    options: BrowserWindowConstructorOptions;
    bounds: Rectangle;
    url = '';
    destroyed = false;
    /** What the preload has exposed to the page. */
    globals: Record<string, ElectronBridge<File>> = {};
    toPage = new EventEmitter();
    webContents = Object.assign(new EventEmitter(), {
      send: (channel: string, ...args: unknown[]) => this.toPage.emit(channel, {}, ...args),
      setWindowOpenHandler: vi.fn(),
      sendInputEvent: vi.fn(),
      executeJavaScript: vi.fn(async (code: string) => runInNewContext(code, { window: this.globals })),
      forcefullyCrashRenderer: () =>
        this.webContents.emit('render-process-gone', {}, { reason: 'killed', exitCode: 9 }),
    });
    focus = vi.fn();
    restore = vi.fn();
    show = vi.fn();
    maximize = vi.fn();
    isMinimized = () => true;
    isMaximized = () => this.maximize.mock.calls.length > 0;
    isDestroyed = () => this.destroyed;
    getNormalBounds = () => this.bounds;
    loadURL = vi.fn(async (url: string) => {
      this.url = url;
      this.globals = {};
      this.webContents.emit('did-navigate');
    });
    constructor(options: BrowserWindowConstructorOptions) {
      super();
      this.options = options;
      const { x, y, width, height } = options as Rectangle;
      this.bounds = { x, y, width, height };
      windows.push(this);
    }
    close() {
      if (this.destroyed || isPrevented(this, 'close')) return;
      this.destroyed = true;
      this.emit('closed');
    }
  }
  const distance = (a: Rectangle, b: Rectangle) => Math.hypot(a.x - b.x, a.y - b.y);
  const app = Object.assign(new EventEmitter(), {
    isPackaged: true,
    getVersion: () => manifest.version,
    getPath: (name: string) => join(profile, name),
    setAppUserModelId: vi.fn(),
    setAboutPanelOptions: vi.fn(),
    requestSingleInstanceLock: vi.fn((_data: unknown) => hasLock),
    whenReady: async () => machine.beforeReady?.(app),
    // As in Electron, a window that refuses to close calls the quit off.
    quit: vi.fn(() => {
      for (const window of windows) window.close();
      if (windows.every((window) => window.destroyed) && !isPrevented(app, 'will-quit')) app.exit();
    }),
    exit: vi.fn(),
  });
  const electron = {
    app,
    BrowserWindow,
    dialog: { showOpenDialog: vi.fn(), showSaveDialog: vi.fn(), showMessageBox: vi.fn(), showErrorBox: vi.fn() },
    ipcMain: Object.assign(new EventEmitter(), { handle: handlers.set.bind(handlers) }),
    Menu: {
      buildFromTemplate: vi.fn((template: MenuItemConstructorOptions[]) => Object.assign(template, { popup: vi.fn() })),
      setApplicationMenu: vi.fn(),
    },
    protocol: { registerSchemesAsPrivileged: vi.fn(), handle: vi.fn() },
    screen: {
      getPrimaryDisplay: () => ({ workArea: displays[0] }),
      // Electron answers with the nearest display where none matches.
      getDisplayMatching: (to: Rectangle) => ({
        workArea: displays.toSorted((a, b) => distance(a, to) - distance(b, to))[0],
      }),
    },
    session: {
      defaultSession: {
        flushStorageData: vi.fn(),
        setPermissionCheckHandler: vi.fn(),
        setPermissionRequestHandler: vi.fn(),
        setSpellCheckerEnabled: vi.fn(),
        setSpellCheckerLanguages: vi.fn(),
      },
    },
    shell: { showItemInFolder: vi.fn() },
  };
  return { electron, handlers, windows };
}

/** Copies the built app to where `electron` means the double. Under node_modules, Vitest leaves it to Node to load. */
function install(modules: string) {
  const installed = join(modules, manifest.name);
  const filter = (path: string) => path !== join(root, 'dist', 'node', 'cli');
  for (const entry of ['package.json', 'dist/node'])
    cpSync(join(root, entry), join(installed, entry), { recursive: true, filter });
  for (const entry of ['dist/preload', 'dist/renderer', 'dist/workers', 'examples'])
    symlinkSync(join(root, entry), join(installed, entry), 'junction');
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(root, 'node_modules', name), join(modules, name), 'junction');
  }
  return join(installed, manifest.main);
}

/** Runs the real main bundle against the double. Launches in one folder share their preferences and log. */
export async function launchMain(folder: string, machine: Machine = {}) {
  const profile = join(folder, 'profile');
  const { electron, handlers, windows } = mainModule(profile, machine);
  const modules = join(machine.entry ? folder : mkdtempSync(join(folder, 'launch-')), 'node_modules');
  mkdirSync(join(modules, 'electron'), { recursive: true });
  writeFileSync(join(modules, 'electron', 'package.json'), '{ "exports": "./index.mjs" }');
  writeFileSync(
    join(modules, 'electron', 'index.mjs'),
    `export const { ${Object.keys(electron).join()} } = electronDouble;`,
  );
  vi.stubGlobal('electronDouble', electron);
  const { argv } = process;
  process.argv = ['colophon', ...(machine.args ?? [])];
  // The app's handlers of last resort must not hide a test's errors.
  const lastResort = new EventEmitter();
  const on = process.on.bind(process);
  const spy = vi.spyOn(process, 'on').mockImplementation((name: string, listener: Handler) => {
    if (!/^un(caught|handled)/.test(name)) return on(name, listener);
    lastResort.on(name, listener);
    return process;
  });
  await import(pathToFileURL(machine.entry ?? install(modules)).href);
  spy.mockRestore();
  process.argv = argv;
  if (machine.hasLock !== false) await vi.waitUntil(() => windows[0]?.url, { interval: 5, timeout: 20_000 });

  /** Runs the real preload bundle as a sandbox would: with no Node globals, and only `electron` to require. */
  function loadPage(url?: string) {
    const window = windows[0]!;
    const event = { sender: window.webContents, senderFrame: { parent: null, url: url ?? window.url } };
    const exposed = window.globals;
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
    return connectElectron(exposed.colophon!);
  }

  function menuItem(label: string) {
    type Item = { label?: string; submenu?: Item[]; click(): void };
    const flatten = (items: Item[]): Item[] => items.flatMap((item) => [item, ...flatten(item.submenu ?? [])]);
    return flatten(electron.Menu.setApplicationMenu.mock.lastCall![0]).find((item) => item.label === label)!;
  }

  const exited = () => vi.waitUntil(() => electron.app.exit.mock.calls.length > 0, { interval: 5, timeout: 20_000 });
  async function quit() {
    electron.dialog.showMessageBox.mockResolvedValue({ response: 1 });
    if (!windows.every((window) => window.destroyed)) electron.app.quit();
    await exited();
  }
  onTestFinished(quit);

  return {
    electron,
    window: windows[0]!,
    lastResort,
    loadPage,
    menuItem,
    clickMenu: (label: string) => menuItem(label).click(),
    fetchPage: (url = windows[0]!.url): Promise<Response> => electron.protocol.handle.mock.lastCall![1]({ url }),
    logPath: join(profile, 'logs', 'colophon.log'),
    exited,
    quit,
  };
}

/** A launch on a new workspace, with its page loaded. */
export async function launch(machine?: Machine, cli = scratch()) {
  vi.stubEnv('COLOPHON_WORKSPACE', cli.workspace);
  const main = await launchMain(cli.folder, machine);
  return { ...main, cli, host: main.loadPage() };
}
