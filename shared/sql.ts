import type { DataType } from './data-type.ts';

/** Nested as the SQL is, so that building a query never copies the list. */
type Files = string | readonly Files[];

/** A query or a piece of one, with the files that it reads. Only this module makes one, so nothing reaches the engine unquoted. */
class Sql {
  readonly #text: string;
  readonly #files: Files | null;

  constructor(text: string, files: Files | null = null) {
    this.#text = text;
    this.#files = files;
  }

  static composed(text: string, pieces: readonly SqlValue[]): Sql {
    const files: Files[] = [];
    for (const piece of pieces) if (piece instanceof Sql && piece.#files !== null) files.push(piece.#files);
    return new Sql(text, files.length > 1 ? files : files[0]);
  }

  get text(): string {
    return this.#text;
  }

  /** Every path in it that `sqlPath` made. */
  get files(): ReadonlySet<string> {
    return new Set(([this.#files ?? []] as unknown[]).flat(Infinity) as string[]);
  }
}

export type { Sql };

export type SqlValue = Sql | string | number | bigint | boolean | null;

/** Builds SQL. Every interpolated string, number, boolean or null becomes a literal. */
export function sql(parts: TemplateStringsArray, ...values: SqlValue[]): Sql {
  let text = parts[0] ?? '';
  values.forEach((value, index) => {
    text += textOf(value) + (parts[index + 1] ?? '');
  });
  return Sql.composed(text, values);
}

export function sqlName(name: string): Sql {
  return new Sql(`"${name.replaceAll('"', '""')}"`);
}

export function sqlList(values: readonly SqlValue[], separator: Sql = sql`, `): Sql {
  return Sql.composed(values.map(textOf).join(separator.text), values);
}

/** For a list of any length. The engine makes a join of it, after which the rows are in no particular order. */
export function joinedIn(value: Sql, list: readonly SqlValue[]): Sql {
  return sql`(${value} IN (SELECT unnest([${sqlList(list)}])))`;
}

// DuckDB's `nullif` and `array_to_string` are macros that repeat their first argument, so nested calls double the work
// at each level. Written out, the repeat can be seen and dealt with: see `emit-value.ts`.

export function nullIf(value: Sql, other: SqlValue): Sql {
  return sql`CASE WHEN ${value} = ${other} THEN NULL ELSE ${value} END`;
}

/** Skips nulls, and gives null if there is nothing else. */
export function joinArray(texts: Sql, separator: string): Sql {
  return sql`CASE WHEN len(${texts}) = 0 THEN '' ELSE list_aggregate(${texts}, 'string_agg', ${separator}) END`;
}

/** A path for DuckDB's readers, which would otherwise expand it as a glob. Not for COPY TO. */
export function sqlPath(path: string): Sql {
  return new Sql(quote(path.replace(/[*?[]/g, '[$&]')), path);
}

/**
 * The engine's type for ours. Instants are plain timestamps in UTC, so no time zone takes part in a query,
 * and are `zoned` only on their way into a file.
 */
export function sqlType(type: DataType, instants: 'plain' | 'zoned' = 'plain'): Sql {
  switch (type.kind) {
    case 'null':
    case 'string':
      return sql`VARCHAR`;
    case 'integer':
      return sql`INTEGER`;
    case 'long':
      return sql`BIGINT`;
    case 'decimal':
      return sql`DECIMAL(${type.precision}, ${type.scale})`;
    case 'double':
      return sql`DOUBLE`;
    case 'boolean':
      return sql`BOOLEAN`;
    case 'date':
      return sql`DATE`;
    case 'time':
      return sql`TIME`;
    case 'timestamp':
      if (type.instant && instants === 'zoned') return type.nanoseconds ? sql`TIMESTAMPTZ_NS` : sql`TIMESTAMPTZ`;
      return type.nanoseconds ? sql`TIMESTAMP_NS` : sql`TIMESTAMP`;
    case 'array':
      return sql`${sqlType(type.element, instants)}[]`;
    case 'record':
      return sql`STRUCT(${sqlList(type.fields.map((field) => sql`${sqlName(field.name)} ${sqlType(field.type, instants)}`))})`;
  }
}

function textOf(value: SqlValue): string {
  if (value instanceof Sql) return value.text;
  if (value === null) return 'NULL';
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  // In brackets, a negative number cannot turn a minus before it into a comment.
  return value < 0 ? `(${value})` : String(value);
}

function quote(value: string): string {
  const quoted = `'${value.replaceAll("'", "''")}'`;
  // A NUL would end the statement's text.
  return value.includes('\0') ? `(${quoted.replaceAll('\0', "' || chr(0) || '")})` : quoted;
}

/** Starts those of the engine's errors whose text is our own. */
export const REFUSAL_MARK = 'Refused: ';

/** Stops the query, in a row that reaches it, with a message of one line that the user sees. */
export function refusal(message: string): Sql {
  return sql`error(${REFUSAL_MARK + message})`;
}
