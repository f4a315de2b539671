import { sql, type Sql } from '../sql.ts';

// These values are promised to stay the same in every release, so they use md5 and not the engine's own hash.

export function identityOf(seed: Sql, serial: Sql): Sql {
  return sql`(${seed} || CAST(${serial} AS VARCHAR))`;
}

export function internalIdOf(identity: Sql): Sql {
  return sql`CAST(CAST(md5(${identity}) AS UUID) AS VARCHAR)`;
}

/** One record has another `tamr_id` in each project, and as each input of a project. */
export function inputSalt(projectSalt: string, dataset: number): string {
  return `${projectSalt}${dataset}:`;
}

export function tamrIdOf(salt: string, identity: Sql): Sql {
  return sql`md5(${salt} || ${identity})`;
}

export function rowNumberOf(ordinal: Sql): Sql {
  return sql`CAST(${ordinal} + 1 AS VARCHAR)`;
}
