import { sql, type Sql } from './sql.ts';

// Patterns for stored text are written so that JavaScript and the engine's RE2 read them alike.

const SPACES = ' \t\r\n\u00A0';

export function padded(pattern: string): string {
  return `[${SPACES}]*(?:${pattern})[${SPACES}]*`;
}

export function trimmed(text: Sql): Sql {
  return sql`trim(${text}, ${SPACES})`;
}

export function matches(text: Sql, pattern: string): Sql {
  return sql`regexp_full_match(${text}, ${pattern})`;
}

export function wholeMatch(pattern: string): RegExp {
  return new RegExp(`^(?:${pattern})$`);
}
