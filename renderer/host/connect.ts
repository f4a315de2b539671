import { BRIDGE_NAME, type ElectronBridge } from '#shared/protocol/electron-bridge.ts';
import { connectBrowser } from './browser-host.ts';
import { connectElectron } from './electron-host.ts';
import type { Host } from './host.ts';

declare global {
  interface Window {
    readonly [BRIDGE_NAME]?: ElectronBridge<File>;
  }
}

/** Connects the page to whatever it runs in. Call it once. Rejects with a `UserError`. */
export async function connect(): Promise<Host> {
  const bridge = window[BRIDGE_NAME];
  return bridge ? connectElectron(bridge) : connectBrowser();
}
