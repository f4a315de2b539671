import { z } from 'zod';
import { didYouMean, listNames } from '#shared/names.ts';

/** Mappings are read as Maps, to keep their order whatever their keys. A bare name is short for `name:`. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const error = (issue: z.core.$ZodRawIssue): string | undefined => {
    if (issue.code !== 'unrecognized_keys') return undefined;
    const [key = ''] = issue.keys;
    return `"${key}" is not a setting here. ${didYouMean(key, Object.keys(shape)) ?? `Use ${listNames(Object.keys(shape))}.`}`;
  };
  return z.preprocess(
    (value): unknown => {
      if (value instanceof Map) return Object.fromEntries(value);
      return typeof value === 'string' && 'name' in shape ? { name: value } : value;
    },
    z.strictObject(shape, { error }),
  );
}

/** A key with nothing after it is as good as none. */
export function orNone<Schema extends z.ZodType>(schema: Schema, none: () => unknown): z.ZodType<z.output<Schema>> {
  return z.preprocess((value) => (value === undefined || value === null || value === '' ? none() : value), schema);
}

export const byName = <Value>(value: z.ZodType<Value>): z.ZodType<Map<string, Value>> =>
  orNone(z.map(z.string(), value), () => new Map());
export const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> => orNone(z.array(item), () => []);

/** For a schema of an object that commands take too. */
export function plain<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.preprocess((value): unknown => (value instanceof Map ? Object.fromEntries(value) : value), schema);
}

export function unlessEmpty<Items extends Iterable<unknown>>(items: Items): Items | undefined {
  return Array.from(items).length > 0 ? items : undefined;
}
