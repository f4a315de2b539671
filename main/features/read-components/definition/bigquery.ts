import { MAX_DECIMAL_DIGITS, types, type DataType } from '#shared/data-type.ts';
import type { Span } from '#shared/errors.ts';
import { groupCount } from '#shared/language/functions/patterns.ts';
import { ScriptError } from '#shared/language/script-error.ts';
import type { Expression, Name } from '#shared/language/syntax.ts';
import { didYouMean } from '#shared/names.ts';

// BigQuery's types and functions, in terms of the script language's.

const NUMERIC_SCALE = 9;
const numeric: DataType = { kind: 'decimal', precision: MAX_DECIMAL_DIGITS, scale: NUMERIC_SCALE, padded: false };

const TYPE_NAMES: readonly (readonly [DataType, ...string[]])[] = [
  [types.string, 'string', 'varchar', 'text'],
  [types.long, 'int', 'int64', 'integer', 'bigint', 'smallint', 'long'],
  [types.double, 'float64', 'float', 'double'],
  [numeric, 'numeric', 'decimal'],
  [types.boolean, 'bool', 'boolean'],
  [types.date, 'date'],
  [types.time, 'time'],
  [types.timestamp, 'datetime'],
  [types.instant, 'timestamp'],
];

export function typeNamed(text: string, span: Span): DataType {
  const [, name = text, precision, scale = '0'] =
    /^(numeric|decimal)\((\d+)(?:,(\d+))?\)$/i.exec(text.replaceAll(' ', '')) ?? [];
  const [type] = TYPE_NAMES.find(([, ...names]) => names.includes(name.toLowerCase())) ?? [];
  if (type === undefined) {
    const hint = didYouMean(
      text,
      TYPE_NAMES.flatMap(([, ...names]) => names),
    );
    throw new ScriptError(
      span,
      `There is no type "${text}".`,
      hint ?? `The types are ${TYPE_NAMES.map(([, first]) => first).join(', ')}.`,
    );
  }
  if (precision === undefined) return type;
  if (Number(precision) < Math.max(1, Number(scale)) || Number(precision) > MAX_DECIMAL_DIGITS)
    throw new ScriptError(span, `A decimal has 1 to ${MAX_DECIMAL_DIGITS} digits, and no more places than digits.`);
  return { kind: 'decimal', precision: Number(precision), scale: Number(scale), padded: true };
}

/** Builds the language's expressions, all at the place of the one that they stand for. */
class Builder {
  readonly span: Span;

  constructor(span: Span) {
    this.span = span;
  }

  call(name: string, ...args: Part[]): Expression {
    return {
      kind: 'call',
      name: { text: name, span: this.span },
      args: args.map((part) => this.#of(part)),
      span: this.span,
    };
  }

  /** Null if any part is. */
  join(...parts: Part[]): Expression {
    return parts.reduce<Expression>(
      (left, part) => ({ kind: 'binary', operator: '||', left, right: this.call('to_string', part), span: this.span }),
      this.#of(''),
    );
  }

  /** Through text, so that a day that does not exist is reported like any other failed conversion. */
  day(year: Part, month: Part, day: Part): Expression {
    return this.join(year, '-', month, '-', day);
  }

  #of(part: Part): Expression {
    if (typeof part === 'number') return { kind: 'number', text: String(part), span: this.span };
    return typeof part === 'string' ? { kind: 'string', value: part, span: this.span } : part;
  }
}

type Part = Expression | string | number;

export function castTo(value: Expression, type: DataType, span: Span): Expression {
  const build = new Builder(span);
  if (type.kind === 'decimal') return build.call('to_decimal', value, type.scale);
  if (type.kind !== 'timestamp') return build.call(`to_${type.kind}`, value);
  return build.call(type.instant ? 'from_zone' : 'to_zone', build.call('to_timestamp', value), 'UTC');
}

type Translation = (
  build: Builder,
  ...args: [Expression, Expression, Expression, Expression, Expression, Expression]
) => Expression;

const same = (name: string, ...counts: number[]): Record<number, Translation> =>
  Object.fromEntries(counts.map((count) => [count, (build, ...args) => build.call(name, ...args)]));
const SEVERAL = Array.from({ length: 20 }, (_, index) => index + 1);

/** By the number of arguments. */
const FUNCTIONS: Readonly<Record<string, Readonly<Record<number, Translation>>>> = {
  REGEXP_EXTRACT: { 2: (build, text, pattern) => build.call('regex_extract', pattern, text, onlyGroup(pattern)) },
  REGEXP_CONTAINS: { 2: (build, text, pattern) => build.call('regex_contains', pattern, text) },
  CONCAT: Object.fromEntries(SEVERAL.map((count) => [count, (build, ...parts) => build.join(...parts)])),
  DATE: {
    1: (build, value) => build.call('to_date', value),
    3: (build, year, month, day) => build.call('to_date', build.day(year, month, day)),
  },
  DATETIME: {
    1: ({ span }, value) => castTo(value, types.timestamp, span),
    6: (build, year, month, day, hour, ...rest) => {
      const clock = rest.flatMap((part) => [':', build.call('lpad', part, 2, '0')]);
      return build.call('to_timestamp', build.join(build.day(year, month, day), ' ', hour, ...clock));
    },
  },
  TIMESTAMP: {
    1: ({ span }, value) => castTo(value, types.instant, span),
    2: (build, value, zone) => build.call('from_zone', build.call('to_timestamp', value), zone),
  },
  PARSE_DATE: { 2: (build, format, text) => build.call('to_date', text, datePattern(format)) },
  PARSE_DATETIME: { 2: (build, format, text) => build.call('to_timestamp', text, datePattern(format)) },
  PARSE_TIMESTAMP: {
    2: (build, format, text) => build.call('from_zone', build.call('to_timestamp', text, datePattern(format)), 'UTC'),
  },
  LOWER: same('lower', 1),
  UPPER: same('upper', 1),
  TRIM: same('trim', 1),
  REPLACE: same('replace', 3),
  NULLIF: same('nullif', 2),
  IFNULL: same('coalesce', 2),
  COALESCE: same('coalesce', ...SEVERAL),
  IF: { 3: ({ span }, when, result, otherwise) => ({ kind: 'case', branches: [{ when, result }], otherwise, span }) },
};

export function callOf({ text: name, span: nameSpan }: Name, args: readonly Expression[], span: Span): Expression {
  const forms = FUNCTIONS[name];
  if (forms === undefined) {
    const names = ['CAST', 'SAFE_CAST', ...Object.keys(FUNCTIONS)];
    throw new ScriptError(
      nameSpan,
      `A load_expr has no function ${name}.`,
      didYouMean(name, names) ?? `It has ${names.join(', ')}.`,
    );
  }
  const translate = forms[args.length] as ((build: Builder, ...given: Expression[]) => Expression) | undefined;
  if (translate) return translate(new Builder(span), ...args);
  const counts = Object.keys(forms);
  const wanted = counts.length > 2 ? `${counts[0]} to ${counts.at(-1)}` : counts.join(' or ');
  throw new ScriptError(span, `${name} takes ${wanted} argument${wanted === '1' ? '' : 's'}, not ${args.length}.`);
}

function writtenOut(argument: Expression, what: string): string {
  if (argument.kind !== 'string') throw new ScriptError(argument.span, `The ${what} must be written out, in quotes.`);
  return argument.value;
}

function onlyGroup(pattern: Expression): number {
  const count = groupCount({ type: types.string, literal: writtenOut(pattern, 'pattern') });
  if (count > 1)
    throw new ScriptError(pattern.span, 'The pattern may capture one group at most.', 'Write the others as (?:…).');
  return count;
}

const FORMAT_ELEMENTS: Readonly<Record<string, string>> = {
  '%Y': 'yyyy',
  '%y': 'yy',
  '%m': 'MM',
  '%d': 'dd',
  '%e': 'd',
  '%b': 'MMM',
  '%B': 'MMMM',
  '%H': 'HH',
  '%I': 'hh',
  '%M': 'mm',
  '%S': 'ss',
  '%p': 'a',
  '%z': 'Z',
  '%F': 'yyyy-MM-dd',
  '%T': 'HH:mm:ss',
  '%%': '%',
};

function datePattern(format: Expression): Expression {
  const value = writtenOut(format, 'format').replace(/%[^]?|[A-Za-z']+/g, (piece) => {
    if (!piece.startsWith('%')) return `'${piece.replaceAll("'", "''")}'`;
    const letters = FORMAT_ELEMENTS[piece];
    if (letters !== undefined) return letters;
    throw new ScriptError(
      format.span,
      `${piece} is not a part of a date.`,
      `The parts are ${Object.keys(FORMAT_ELEMENTS).join(' ')}.`,
    );
  });
  return { kind: 'string', value, span: format.span };
}
