import { types } from '#shared/data-type.ts';
import { UserError } from '#shared/errors.ts';
import type { SchemaChange, WriteResult } from '#shared/features/history.ts';
import { countOf, listNames } from '#shared/names.ts';
import type { Change, Transaction } from '#main/commit/transaction.ts';
import { requireFilled, requireKey } from '#main/store/tables/keys.ts';
import type { Segment } from '#main/store/tables/segments.ts';
import type { TableState } from '#main/store/tables/table-state.ts';
import { cleanName } from '#main/store/catalog/clean-name.ts';
import {
  attributeId,
  keyAttributes,
  requireAttribute,
  type Attribute,
  type Dataset,
} from '#main/store/catalog/datasets.ts';
import { newDecimal, retype } from './change-type.ts';
import { MAX_COLUMNS } from '#main/ingest/problems/limits.ts';

type Alteration = Readonly<{
  summary: string;
  attributes?: readonly Attribute[];
  added?: Omit<Attribute, 'id'>;
  key?: readonly number[];
  /** The same files, to be read in another way. */
  segments?: readonly Segment[];
}>;

/** A write of its own, which touches no row. */
export async function alterSchema(
  change: SchemaChange,
  state: TableState,
  transaction: Transaction,
): Promise<Change<WriteResult>> {
  const { dataset } = state;
  const {
    summary,
    attributes = dataset.attributes,
    added,
    key = dataset.key,
    segments,
  } = await alterationFor(change, state, transaction);
  return (commit) => {
    const all = added
      ? [...attributes, { id: attributeId(commit.catalog, dataset.id, added.name), ...added }]
      : attributes;
    const after = { ...dataset, attributes: all, key };
    return commit.write(dataset.id, { kind: 'schema', summary, after, segments, replaces: segments && 'segments' });
  };
}

async function alterationFor(change: SchemaChange, state: TableState, transaction: Transaction): Promise<Alteration> {
  const { dataset } = state;
  const find = (name: string): Attribute => requireAttribute(dataset, name);
  const replacing = (changed: Attribute): Attribute[] =>
    dataset.attributes.map((old) => (old.id === changed.id ? changed : old));
  switch (change.kind) {
    case 'add': {
      if (dataset.attributes.length >= MAX_COLUMNS)
        throw new UserError(
          'refused',
          `"${dataset.name}" has ${countOf(MAX_COLUMNS, 'attribute')}, which is the limit.`,
        );
      const name = freeAttributeName(dataset, change.name, null);
      const type = change.type === 'decimal' ? newDecimal : types[change.type];
      return { summary: `Added "${name}"`, added: { name, type, untyped: false, typeChosen: true, handMade: true } };
    }
    case 'rename': {
      const old = find(change.attribute);
      const name = freeAttributeName(dataset, change.name, old);
      return { summary: `Renamed "${old.name}" to "${name}"`, attributes: replacing({ ...old, name }) };
    }
    case 'remove':
      return removal(find(change.attribute), state);
    case 'reorder':
      return {
        summary: 'Reordered the attributes',
        attributes: [...new Set([...change.attributes.map(find), ...dataset.attributes])],
      };
    case 'require': {
      const old = find(change.attribute);
      if (change.required) await requireFilled(state, [old], transaction);
      const summary = `Made "${old.name}" ${change.required ? 'required' : 'optional'}`;
      return { summary, attributes: replacing({ ...old, required: change.required || undefined }) };
    }
    case 'key': {
      const key = [...new Set(change.attributes.map(find))];
      await requireKey(state, key, transaction);
      const summary = key.length === 0 ? 'Removed the key' : `Made ${listNames(key.map(({ name }) => name))} the key`;
      return { summary, key: key.map(({ id }) => id) };
    }
    case 'type': {
      const { attribute, misfits, state: after } = await retype(state, change, transaction);
      if (misfits.count > 0 && !change.allowMisfits) {
        const message = `${countOf(misfits.count, 'value')} of "${attribute.name}" would not fit the type ${change.type}, such as ${listNames(misfits.examples)}.`;
        throw new UserError('refused', message, { hint: 'Correct them first, or allow them to read as null.' });
      }
      if (attribute.required) await requireFilled(after, [attribute], transaction);
      // "007" and "7" are two keys as text and one as numbers.
      if (dataset.key.includes(attribute.id)) await requireKey(after, keyAttributes(after.dataset), transaction);
      return {
        summary: `Changed "${attribute.name}" to ${change.type}`,
        attributes: after.dataset.attributes,
        segments: after.segments,
      };
    }
  }
}

function removal({ id, name }: Attribute, { dataset, segments }: TableState): Alteration {
  if (dataset.key.includes(id))
    throw new UserError('refused', `"${name}" is part of the key.`, { hint: 'Choose another key first.' });
  if (dataset.attributes.length === 1) throw new UserError('refused', 'A dataset needs at least one attribute.');
  return {
    summary: `Removed "${name}"`,
    attributes: dataset.attributes.filter((other) => other.id !== id),
    // Otherwise its old values and edits would come back with a later attribute of that name.
    segments: segments.map((segment) => {
      const { [id]: _removed, ...attributes } = segment.layout.attributes;
      const removed = segment.layout.edited ? [...(segment.layout.removed ?? []), id] : undefined;
      return { ...segment, layout: { ...segment.layout, attributes, removed } };
    }),
  };
}

function freeAttributeName({ attributes }: Dataset, wanted: string, own: Attribute | null): string {
  const name = cleanName(wanted, "An attribute's name");
  const holder = attributes.find((other) => other !== own && other.name.toLowerCase() === name.toLowerCase());
  if (holder === undefined) return name;
  throw new UserError('conflict', `There is already an attribute named "${holder.name}".`);
}
