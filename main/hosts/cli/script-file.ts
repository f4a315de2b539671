import { createReadStream } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { cancelled, UserError } from '#shared/errors.ts';

/** Far beyond any script. It stops a data file that was named by mistake from being read whole. */
const MAX_SCRIPT_MEGABYTES = 4;

const causes: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder',
  EACCES: 'may not be read by this user',
};

/** Reads a script from a file, or with `-` from standard input. */
export async function readScript(path: string, signal: AbortSignal, what = 'script'): Promise<string> {
  const refuse = (cause: string, hint?: string): UserError =>
    new UserError('bad-file', `The ${what} ${path === '-' ? 'on standard input' : `"${path}"`} ${cause}.`, { hint });

  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream: AsyncIterable<Buffer> = addAbortSignal(signal, path === '-' ? process.stdin : createReadStream(path));
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_SCRIPT_MEGABYTES << 20) break;
    }
  } catch (error) {
    if (signal.aborted) throw cancelled();
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw refuse(causes[code] ?? `could not be read: ${message}`);
  }
  if (size > MAX_SCRIPT_MEGABYTES << 20) throw refuse(`is larger than ${MAX_SCRIPT_MEGABYTES} MB`);

  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const script = legacyHookDecode(Buffer.concat(chunks), 'utf-8');
  // A garbled accent in a string would silently match nothing.
  if (script.includes('\ufffd') || script.includes('\0')) throw refuse('is not UTF-8 text', 'Save it as UTF-8.');
  return script.replace(/\r\n?/g, '\n');
}
