import type { DataType } from '../../data-type.ts';
import type { Sql } from '../../sql.ts';
import type { RowSet } from './row-set.ts';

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
  | 'time'
  /** A single value counts as an array of one. A function's arrays and elements are widened to one element type. */
  | 'array'
  | 'element'
  /** An array, with its elements as text. */
  | 'texts'
  /** A lambda, or a function's name. */
  | 'function'
  /** Written out in the script. */
  | 'constant'
  | 'regex'
  /** Written out in the script, in Java's letters. */
  | 'date-pattern';

/** What is known of an argument before any row is read. `literal` is the text of a written-out value. */
export type ArgumentShape = Readonly<{ type: DataType; literal?: string }>;
export type Argument = ArgumentShape & Readonly<{ sql: Sql }>;

type Parameter = Readonly<{ name: string; accepts: Accepts; optional: boolean; repeats: boolean }>;

/** `result` is the value as JSON Lines prints it. An aggregate's example runs over `x` = 1, 2, 2 and null. */
export type Example = Readonly<{ source: string; result: unknown }>;

/** An array as its length and the element at each place, so that EXPLODE need not build it. */
export type Series = Readonly<{
  count: (args: readonly (Argument | undefined)[]) => Sql;
  nth: (args: readonly (Argument | undefined)[], place: Sql, element: DataType) => Sql;
}>;

export type Implementation = Readonly<{
  /** What is wrong with these arguments, beyond their types. */
  fault(args: readonly ArgumentShape[]): string | undefined;
  returns(args: readonly ArgumentShape[]): DataType;
  toSql: (args: readonly Argument[], type: DataType, rows: RowSet) => Sql;
  /** For a conversion: whether some value of its first argument could turn into null. */
  canFail(args: readonly ArgumentShape[]): boolean;
  /** The one argument that does the same as all the elements of a spread array. */
  spread?: (array: Sql, element: DataType) => Sql;
  ordered?: boolean;
  /** A window function that needs only the rows before its own. */
  streams?: boolean;
  /** The row that a window function takes its value from. An aggregate has none, and reads its whole frame. */
  takesFrom?: 'own row' | 'neighbour' | 'nearest value';
  /** What an aggregate gives for no rows, unless that is null. */
  ifEmpty?: Sql;
  /** An aggregate that builds a list of its values, which is too costly to do again for each row of a window. */
  collects?: boolean;
  series?: Series;
  /** Its result depends on the workspace's pseudonym key. */
  usesKey?: boolean;
}>;

export type FunctionDefinition = Readonly<{
  name: string;
  signature: string;
  summary: string;
  parameters: readonly Parameter[];
  /** It stands in GROUP or WINDOW. */
  aggregate: boolean;
  /** It stands in WINDOW alone. */
  window: boolean;
  examples: readonly Example[];
  /** Null where the checker does the work, because the arguments are not all values. */
  implementation: Implementation | null;
}>;

type Specs = Readonly<Record<string, Accepts | `${Accepts}${'?' | '...' | '...?'}`>>;
type Named<Params extends Specs, Value> = {
  [Key in keyof Params]: Params[Key] extends `${string}...${string}`
    ? readonly Value[]
    : Params[Key] extends `${string}?`
      ? Value | undefined
      : Value;
};

type Description<Params extends Specs> = Readonly<{
  name: string;
  summary: string;
  /** In order. `?` marks an optional parameter, and `...` a last one that takes several values. */
  params: Params;
  aggregate?: true;
  window?: true;
  examples: readonly Example[];
}>;

export function describeFunction(entry: Description<Specs>): FunctionDefinition {
  const { name, summary, aggregate = false, window = false } = entry;
  const parameters = Object.entries(entry.params).map(([key, spec]) => ({
    name: key,
    accepts: spec.replace(/[?.]+$/, '') as Accepts,
    optional: spec.endsWith('?'),
    repeats: spec.includes('...'),
  }));
  const shown = parameters.map((p) => (p.repeats ? `${p.name}, …` : p.optional ? `[${p.name}]` : p.name));
  const signature = `${name}(${shown.join(', ')})`;
  return { name, signature, summary, parameters, aggregate, window, examples: entry.examples, implementation: null };
}

/** A function's whole definition: the checker, SQL, completion, help, reference page and tests all read it. */
export function defineFunction<const Params extends Specs>(
  entry: Description<Params> &
    Pick<
      Implementation,
      'spread' | 'ordered' | 'streams' | 'takesFrom' | 'ifEmpty' | 'collects' | 'series' | 'usesKey'
    > & {
      fault?: (args: Named<Params, ArgumentShape>) => string | undefined;
      returns: DataType | ((args: Named<Params, ArgumentShape>) => DataType);
      toSql: (args: Named<Params, Argument>, type: DataType, rows: RowSet) => Sql;
      canFail?: (args: Named<Params, ArgumentShape>) => boolean;
    },
): FunctionDefinition {
  const { returns, spread, ordered, streams, takesFrom, ifEmpty, collects, series, usesKey } = entry;
  const description = describeFunction(entry);
  const named = <Value>(args: readonly Value[]): Named<Params, Value> =>
    Object.fromEntries(
      description.parameters.map(({ name, repeats }, index) => [name, repeats ? args.slice(index) : args[index]]),
    ) as Named<Params, Value>;
  const implementation: Implementation = {
    fault: (args) => entry.fault?.(named(args)),
    returns: (args) => (typeof returns === 'function' ? returns(named(args)) : returns),
    toSql: (args, type, rows) => entry.toSql(named(args), type, rows),
    canFail: (args) => entry.canFail?.(named(args)) ?? false,
    spread,
    ordered,
    streams,
    takesFrom,
    ifEmpty,
    collects,
    series,
    usesKey,
  };
  return { ...description, implementation };
}

export function alias(name: string, original: FunctionDefinition): FunctionDefinition {
  const renamed = (text: string): string => name + text.slice(original.name.length);
  return {
    ...original,
    name,
    signature: renamed(original.signature),
    summary: `The same as ${original.name}.`,
    examples: original.examples.map(({ source, result }) => ({ source: renamed(source), result })),
  };
}

/** From a table of sources and their results. */
export function examples(results: Readonly<Record<string, unknown>>): Example[] {
  return Object.entries(results).map(([source, result]) => ({ source, result }));
}

/** For a `constant` parameter. */
export function wholeBetween(
  argument: ArgumentShape | undefined,
  what: string,
  least: number,
  most: number,
): string | undefined {
  if (argument === undefined) return undefined;
  const value = Number(argument.literal);
  const fits = ['integer', 'long'].includes(argument.type.kind) && value >= least && value <= most;
  return fits ? undefined : `${what} must be a whole number from ${least} to ${most}.`;
}
