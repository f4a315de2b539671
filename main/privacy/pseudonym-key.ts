import { randomBytes } from 'node:crypto';
import { KEYED_DIGEST } from '#shared/language/functions/disguises.ts';
import { sql } from '#shared/sql.ts';
import type { Engine } from '#main/engine/engine.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import type { Workspace } from '#main/store/workspace/workspace.ts';

const KEY_BYTES = 32;
const SHA256_BLOCK_BYTES = 64;

/** Every save calls this, so a key is never used before it is on disk, and every backup has it. */
export function ensureKey(catalog: Catalog): void {
  catalog.run("INSERT OR IGNORE INTO settings VALUES ('pseudonym key', ?)", randomBytes(KEY_BYTES).toString('hex'));
}

function keyOf(catalog: Catalog): string | undefined {
  return catalog.first<{ value: string }>("SELECT value FROM settings WHERE key = 'pseudonym key'")?.value;
}

/** Lets the engine compute pseudonyms: HMAC as in RFC 2104, which DuckDB lacks, over its own SHA-256. */
export async function lendKey(workspace: Workspace, engine: Engine): Promise<void> {
  const key = (await workspace.read(keyOf)) ?? (await workspace.write(keyOf));
  if (key === undefined) throw new Error('The write hook makes the key.');
  const block = Buffer.concat([Buffer.from(key, 'hex')], SHA256_BLOCK_BYTES);
  const padded = (byte: number): string => Buffer.from(block.map((own) => own ^ byte)).toString('hex');
  const inner = sql`unhex(sha256(unhex(${padded(0x36)}) || encode(message)))`;
  await engine.define(
    sql`CREATE OR REPLACE MACRO ${KEYED_DIGEST}(message) AS sha256(unhex(${padded(0x5c)}) || ${inner})`,
  );
}
