import { Decoder, Encoder } from '@msgpack/msgpack';
import type { Port } from './port.ts';

/** What a browser's WebSocket and that of `ws` have in common. */
type Socket = {
  binaryType: string;
  send(data: Uint8Array<ArrayBuffer>): void;
  close(): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close', listener: () => void): void;
};

/** A port over an open WebSocket, one MessagePack value a frame. */
export function socketPort(socket: Socket): Port {
  const encoder = new Encoder({ ignoreUndefined: true });
  const decoder = new Decoder();
  socket.binaryType = 'arraybuffer';

  /** Undefined for a frame that is not MessagePack, which the receiver refuses like any malformed message. */
  function decode(data: unknown): unknown {
    try {
      return data instanceof ArrayBuffer ? decoder.decode(data) : undefined;
    } catch {
      return undefined;
    }
  }

  return {
    send: (message) => socket.send(encoder.encode(message)),
    onMessage: (listener) => socket.addEventListener('message', ({ data }) => listener(decode(data))),
    onClose: (listener) => socket.addEventListener('close', listener),
    close: () => socket.close(),
  };
}
