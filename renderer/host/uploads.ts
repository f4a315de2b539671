import { create } from 'zustand';
import { UserError } from '#shared/errors.ts';
import { fileRef, type FileRef } from '#shared/features/import.ts';

export type Upload = Readonly<{
  id: number;
  /** The file that is on its way. */
  name: string;
  /** Of the bytes of all the files that were chosen together. */
  fraction: number;
  cancel: () => void;
}>;

/** A browser must copy files to the app before it can read them. Under Electron this stays empty. */
export const useUploads = create<{ uploads: readonly Upload[] }>(() => ({ uploads: [] }));
let lastId = 0;

export async function upload(files: readonly File[], addressOf: (file: File) => string): Promise<FileRef[]> {
  const id = ++lastId;
  const controller = new AbortController();
  const total = files.reduce((sum, { size }) => sum + size, 0);
  const show = (...own: Upload[]): void =>
    useUploads.setState(({ uploads }) => ({
      uploads: [...uploads.filter((other) => other.id !== id), ...own].toSorted((a, b) => a.id - b.id),
    }));
  const uploaded: FileRef[] = [];
  let done = 0;
  try {
    // In turn, because a browser fails requests once a few thousand are waiting.
    for (const file of files) {
      const report = (sent: number): void =>
        show({ id, name: file.name, fraction: (done + sent) / (total || 1), cancel: () => controller.abort() });
      report(0);
      uploaded.push(fileRef.parse(JSON.parse(await send(file, addressOf(file), controller.signal, report))));
      done += file.size;
    }
    return uploaded;
  } finally {
    show();
  }
}

/** `fetch` cannot say how much it has sent. */
function send(file: File, address: string, signal: AbortSignal, onSent: (bytes: number) => void): Promise<string> {
  const request = new XMLHttpRequest();
  const abort = (): void => request.abort();
  signal.addEventListener('abort', abort);
  return new Promise<string>((resolve, reject) => {
    request.upload.addEventListener('progress', ({ loaded }) => onSent(loaded));
    request.addEventListener('load', () =>
      request.status === 200 ? resolve(request.responseText) : reject(new UserError('refused', request.responseText)),
    );
    request.addEventListener('abort', () => reject(new UserError('cancelled', 'The upload was cancelled.')));
    request.addEventListener('error', () =>
      reject(
        new UserError('bad-file', `"${file.name}" could not be read.`, {
          hint: 'Check that it is a file, not a folder, and that Colophon is still running.',
        }),
      ),
    );
    request.open('POST', address);
    request.send(file);
  }).finally(() => signal.removeEventListener('abort', abort));
}
