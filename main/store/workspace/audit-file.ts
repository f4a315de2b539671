import { createReadStream } from 'node:fs';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { appendLines, isReadOnly, nullIfMissing, remove } from '#main/system/files.ts';

export const AUDIT_FILE = 'audit.jsonl';

/**
 * The audit log's file. A write's entries are set aside before its save and added after it, so that the log has them
 * if and only if the save happened, wherever the process dies.
 */
export class AuditFile {
  readonly path: string;
  readonly pendingPath: string;

  constructor(path: string) {
    this.path = path;
    this.pendingPath = `${path}.pending`;
  }

  async append(lines: string): Promise<void> {
    await appendLines(this.path, lines).catch((error: unknown) => {
      if (!isReadOnly(error)) throw error;
    });
  }

  async setAside(lines: string, seal: string): Promise<void> {
    const start = (await stat(this.path).catch(nullIfMissing))?.size ?? 0;
    await writeFile(this.pendingPath, `${seal}\n${start}\n${lines}`, { mode: 0o600 });
  }

  /** Adds what was set aside for the save with this seal, and drops what was set aside for any other. */
  async settle(seal: string): Promise<void> {
    const pending = await readFile(this.pendingPath, 'utf8').catch(nullIfMissing);
    if (pending === null) return;
    const [intended, start, ...lines] = pending.split('\n');
    if (intended === seal && lines.length > 0) {
      const since = await text(createReadStream(this.path, { start: Number(start) })).catch(nullIfMissing);
      const logged = new Set(since?.split('\n'));
      const missing = lines.slice(0, -1).filter((line) => !logged.has(line));
      if (missing.length > 0) await this.append(`${missing.join('\n')}\n`);
    }
    await remove(this.pendingPath);
  }
}
