import { UserError } from '#shared/errors.ts';
import { isCleared, type Level } from '#shared/features/privacy.ts';
import type { User } from '#shared/features/users.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { requireDataset, type Attribute, type Dataset } from '#main/store/catalog/datasets.ts';
import { levelsOf } from './levels.ts';
import { EVER } from './provenance.ts';

/** Whose rights a command runs with. `account` is who is really there: another name when an admin acts as someone. */
export type Actor = User & Readonly<{ account: string }>;

/** `what` starts the message. */
export function aboveClearance(
  what: string,
  level: Level,
  { name, clearance }: Pick<User, 'name' | 'clearance'>,
): string {
  return `${what} is ${level}, above the clearance of ${name}, which is ${clearance}.`;
}

/**
 * The attributes that the user may see in every readable version of the dataset. For writes and history, which read
 * stored rows without passing the `Gate`.
 */
export function clearedAttributes(catalog: Catalog, actor: User, dataset: Dataset): readonly Attribute[] {
  if (actor.clearance === 'P4') return dataset.attributes;
  const levels = levelsOf(catalog);
  const floor = levels.floorOf(dataset.id, EVER).level;
  if (!isCleared(actor.clearance, floor)) {
    throw new UserError('forbidden', aboveClearance(`What decided the rows of "${dataset.name}"`, floor, actor));
  }
  return dataset.attributes.filter(({ id }) => isCleared(actor.clearance, levels.of(id, EVER).level));
}

export function requireCleared(
  catalog: Catalog,
  actor: User,
  dataset: Dataset,
  needed: readonly Attribute[] = dataset.attributes,
): void {
  const cleared = new Set(clearedAttributes(catalog, actor, dataset).map(({ id }) => id));
  const lacking = needed.find(({ id }) => !cleared.has(id));
  if (lacking === undefined) return;
  const { level } = levelsOf(catalog).of(lacking.id, EVER);
  throw new UserError(
    'forbidden',
    aboveClearance(`This needs "${lacking.name}" of "${dataset.name}", which`, level, actor),
  );
}

/** A connection's files hold the same values as the datasets that were read from them. */
export function requireClearedForFiles(catalog: Catalog, actor: User, uris: readonly string[]): void {
  if (actor.clearance === 'P4') return;
  const readers = catalog.all<{ id: number }>(
    `SELECT DISTINCT d.id FROM source_files JOIN writes USING (write_index) JOIN datasets d ON d.id = dataset_id
     WHERE deleted_at IS NULL AND uri IN (SELECT value FROM json_each(?))`,
    JSON.stringify(uris),
  );
  for (const { id } of readers) requireCleared(catalog, actor, requireDataset(catalog, id));
}
