import { crc32 } from 'node:zlib';
import { UserError } from '#shared/errors.ts';

// A saved catalog ends with the time of the save and a checksum. SQLite ignores what follows its last page.

const TIME_BYTES = 24;
const SEAL_BYTES = TIME_BYTES + 8;

/** The catalog cannot be read, but its copy may be sound. */
export class DamagedCatalog extends UserError {
  constructor(message = 'The catalog of this workspace, workspace.sqlite, is damaged.') {
    super('bad-workspace', message, {
      hint: 'It has been left as it is. Run "colophon recover", or reload the window, to see what can be brought back.',
    });
  }
}

function sealFor(database: Uint8Array, savedAt: string): string {
  return savedAt + crc32(savedAt, crc32(database)).toString(16).padStart(8, '0');
}

export function sealed(database: Uint8Array): Buffer {
  return Buffer.concat([database, Buffer.from(sealFor(database, new Date().toISOString()))]);
}

/** Tells one save from every other. */
export function sealOf(file: Buffer): string {
  return file.subarray(-SEAL_BYTES).toString('latin1');
}

export function timeOfSave(file: Buffer): string {
  return sealOf(file).slice(0, TIME_BYTES);
}

export function isIntact(file: Buffer): boolean {
  return sealOf(file) === sealFor(file.subarray(0, -SEAL_BYTES), timeOfSave(file));
}

export function unsealed(file: Buffer): Buffer {
  if (!isIntact(file)) throw new DamagedCatalog();
  return file.subarray(0, -SEAL_BYTES);
}
