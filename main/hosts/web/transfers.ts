import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Scratch } from '#main/app.ts';
import type { FileRef } from '#shared/features/import.ts';
import { exportSlot, type ExportSlot } from '#shared/protocol/web-routes.ts';
import { safeFileName } from '../safe-file-name.ts';

const withPath = exportSlot.pick({ path: true });

/** Files on their way from or to the browser, in a temporary folder that only this user can read. */
export class Transfers {
  readonly #scratch = new Scratch(tmpdir());
  readonly #exports = new Map<string, string>();

  static async create(): Promise<Transfers> {
    const transfers = new Transfers();
    // A server that was killed leaves its files behind.
    await transfers.#scratch.removeAbandoned();
    return transfers;
  }

  async receive(name: string, bytes: Readable): Promise<FileRef> {
    const { path } = await this.#reserve(name);
    try {
      await pipeline(bytes, createWriteStream(path, { highWaterMark: 1 << 20 }));
    } catch (error) {
      await rm(path, { force: true });
      throw error;
    }
    return { path, uri: `upload:///${encodeURIComponent(basename(path))}` };
  }

  async reserveExport(name: string): Promise<ExportSlot> {
    const slot = await this.#reserve(name);
    this.#exports.set(slot.id, slot.path);
    return slot;
  }

  exportPath(id: string): string | undefined {
    return this.#exports.get(id);
  }

  /** Whether a command's input names the path of an export. */
  isExport(input: unknown): boolean {
    const path = withPath.safeParse(input).data?.path;
    return [...this.#exports.values()].some((reserved) => reserved === path);
  }

  async remove(): Promise<void> {
    await this.#scratch[Symbol.asyncDispose]();
  }

  /** A folder for each file, so that it keeps its name. */
  async #reserve(name: string): Promise<ExportSlot> {
    const id = randomUUID();
    const folder = join(await this.#scratch.path(), id);
    await mkdir(folder);
    return { id, path: join(folder, safeFileName(name)) };
  }
}
