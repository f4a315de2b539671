import { UserError, notFound } from '#shared/errors.ts';
import type { Actor } from './actor.ts';
import type { Catalog } from '#main/store/catalog/catalog.ts';
import { normalName } from '#main/store/catalog/clean-name.ts';
import { findUser, listUsers, userFor } from '#main/store/catalog/users.ts';

/** Who is using this process. Rights are looked up for each command, so a change to them takes effect at once. */
export class Session {
  readonly account: string;
  #actingAs: string | null = null;

  constructor(account: string) {
    this.account = account;
  }

  actor(catalog: Catalog): Actor {
    const own = userFor(catalog, this.account);
    const other = own.role === 'admin' && this.#actingAs !== null ? userFor(catalog, this.#actingAs) : undefined;
    return { ...(other ?? own), account: this.account };
  }

  /** With null, or one's own name, the account has its own rights again. */
  actAs(catalog: Catalog, wanted: string | null): void {
    const name = wanted === null ? this.account : normalName(wanted);
    if (name !== this.account) {
      if (userFor(catalog, this.account).role !== 'admin')
        throw new UserError('forbidden', 'Only an admin can act as another user.');
      if (findUser(catalog, name) === undefined) {
        throw notFound('user', name, listUsers(catalog));
      }
    }
    this.#actingAs = name === this.account ? null : name;
  }
}
