import { portClient } from '#shared/protocol/port-client.ts';
import type { Port } from '#shared/protocol/port.ts';
import type { Host } from './host.ts';

export function portConnection(port: Port): Pick<Host, 'client' | 'onDisconnect'> {
  const listeners = new Set<() => void>();
  port.onClose(() => listeners.forEach((listener) => listener()));
  return {
    client: portClient(port),
    onDisconnect(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
