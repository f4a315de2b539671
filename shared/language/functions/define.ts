import type { DataType } from '../../data-type.ts';
import type { Sql } from '../../sql.ts';

/** What a parameter takes. The checker converts each argument to fit, or reports it. */
export type Accepts =
  | 'any'
  /** Anything but an array or record. */
  | 'scalar'
  /** Other scalars are given as their text. */
  | 'string'
  | 'boolean'
  | 'number'
  | 'whole'
  /** A date or a timestamp. */
  | 'moment'
  /** Widened to one type with the function's other `same` arguments. */
  | 'same'
  | 'regex'
  /** Written out in the script, in Java's letters. */
  | 'date-pattern';

/** What is known of an argument before any row is read. `literal` is the text of a written-out value. */
export type ArgumentShape = Readonly<{ type: DataType; literal?: string }>;
export type Argument = ArgumentShape & Readonly<{ sql: Sql }>;

export type Parameter = Readonly<{ name: string; accepts: Accepts; optional: boolean; repeats: boolean }>;

/** `result` is the value as JSON Lines prints it. An aggregate's example runs over `x` = 1, 2, 2 and null. */
export type Example = Readonly<{ source: string; result: unknown }>;

export type FunctionDefinition = Readonly<{
  name: string;
  signature: string;
  summary: string;
  parameters: readonly Parameter[];
  aggregate: boolean;
  returns(args: readonly ArgumentShape[]): DataType;
  toSql(args: readonly Argument[], type: DataType): Sql;
  /** For a conversion: whether some value of its first argument could turn into null. */
  canFail(args: readonly ArgumentShape[]): boolean;
  examples: readonly Example[];
}>;

type Specs = Readonly<Record<string, Accepts | `${Accepts}?` | `${Accepts}...`>>;
type Named<Params extends Specs, Value> = {
  [Key in keyof Params]: Params[Key] extends `${string}...`
    ? readonly Value[]
    : Params[Key] extends `${string}?`
      ? Value | undefined
      : Value;
};

/** A function's whole definition: the checker, SQL, completion, help, reference page and tests all read it. */
export function defineFunction<const Params extends Specs>(entry: {
  name: string;
  summary: string;
  /** In order. `?` marks an optional parameter, and `...` a last one that takes one value or more. */
  params: Params;
  aggregate?: true;
  returns: DataType | ((args: Named<Params, ArgumentShape>) => DataType);
  toSql: (args: Named<Params, Argument>, type: DataType) => Sql;
  canFail?: (args: Named<Params, ArgumentShape>) => boolean;
  examples: readonly Example[];
}): FunctionDefinition {
  const { name, summary, returns, examples } = entry;
  const parameters = Object.entries(entry.params).map(([key, spec]) => ({
    name: key,
    accepts: spec.replace(/[?.]+$/, '') as Accepts,
    optional: spec.endsWith('?'),
    repeats: spec.endsWith('...'),
  }));
  const named = <Value>(args: readonly Value[]): Named<Params, Value> =>
    Object.fromEntries(
      parameters.map((parameter, index) => [parameter.name, parameter.repeats ? args.slice(index) : args[index]]),
    ) as Named<Params, Value>;
  const shown = parameters.map((p) => (p.optional ? `[${p.name}]` : p.repeats ? `${p.name}, …` : p.name));
  return {
    name,
    signature: `${name}(${shown.join(', ')})`,
    summary,
    parameters,
    aggregate: entry.aggregate ?? false,
    returns: (args) => (typeof returns === 'function' ? returns(named(args)) : returns),
    toSql: (args, type) => entry.toSql(named(args), type),
    canFail: (args) => entry.canFail?.(named(args)) ?? false,
    examples,
  };
}
