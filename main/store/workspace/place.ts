import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Catalog } from '#main/store/catalog/catalog.ts';

export type Place = Readonly<{ address: string; inode: string }>;

export function placeOf(folder: string): Place {
  const inode = String(statSync(folder, { bigint: true, throwIfNoEntry: false })?.ino);
  return { address: `${hostname()} ${folder}`, inode };
}

export function recordPlace(catalog: Catalog, folder: string): void {
  catalog.run("INSERT OR REPLACE INTO settings VALUES ('place', ?)", JSON.stringify(placeOf(folder)));
}

export function hasMoved(catalog: Catalog, folder: string): boolean {
  const recorded = catalog.first<{ value: string }>("SELECT value FROM settings WHERE key = 'place'");
  return isElsewhere(JSON.parse(recorded?.value ?? '{}') as Partial<Place>, folder);
}

/** Both must differ: a Mac's host name follows its network, and some file systems number their files anew at each mount. */
export function isElsewhere(before: Partial<Place>, folder: string): boolean {
  const now = placeOf(folder);
  return before.address !== now.address && before.inode !== now.inode;
}
