import { z } from 'zod';
import type { StagedFile } from '#main/ingest/staged-file.ts';

export const PROPERTIES_KEY = 'colophon.properties';
export const ATTRIBUTE_PROPERTIES_KEY = 'colophon.attribute_properties';

/** JSON texts from a file's metadata. */
export type EmbeddedTexts = Readonly<{
  dataset: string | undefined;
  /** An object from attribute names to their properties. */
  attributes: string | undefined;
}>;

type Column = Readonly<{ name: string; sourceName: string; properties: string | undefined }>;

/** A schema for entries, since a schema for records would drop a key named `__proto__`. */
const entriesOf = <T>(value: z.ZodType<T>): z.ZodType<[string, T][]> =>
  z.preprocess(
    (input) => (typeof input === 'object' && input !== null && !Array.isArray(input) ? Object.entries(input) : null),
    z.array(z.tuple([z.string().min(1), value])),
  );
const propertyEntries = entriesOf(z.string());
const attributeEntries = entriesOf(propertyEntries);

export function embeddedProperties(
  texts: EmbeddedTexts,
  columns: readonly Column[],
): Pick<StagedFile, 'properties' | 'notes'> {
  let unreadable = false;
  const parse = <T>(schema: z.ZodType<T[]>, text: string | undefined): T[] => {
    try {
      return text === undefined ? [] : schema.parse(JSON.parse(text));
    } catch {
      unreadable = true;
      return [];
    }
  };
  const byAttribute = new Map(parse(attributeEntries, texts.attributes));
  const owners = [
    { attribute: null, entries: parse(propertyEntries, texts.dataset) },
    ...columns.map(({ name, sourceName, properties }) => ({
      attribute: name,
      entries: [...new Map([...(byAttribute.get(sourceName) ?? []), ...parse(propertyEntries, properties)])],
    })),
  ];
  return {
    properties: owners.flatMap(({ attribute, entries }) => entries.map(([key, value]) => ({ attribute, key, value }))),
    notes: unreadable ? ['Some properties in the file are not JSON objects of strings, and were left out.'] : [],
  };
}
