import { types } from '#shared/data-type.ts';
import type { Context } from '#shared/language/check/context.ts';
import {
  compute,
  literal,
  read,
  type Column,
  type Definition,
  type Relation,
  type RelationOf,
} from '#shared/language/plan.ts';

// A witness is a set of columns that says which row of an earlier relation a row was made from.

/** A row of a dataset. Both are null where the row had no partner there. */
type RowWitness = Readonly<{ dataset: Column; ordinal: Column }>;

/** A group. Its keys may be null, so `present` tells whether there was one. */
export type GroupWitness = Readonly<{ of: RelationOf<'group' | 'pivot'>; present: Column; keys: readonly Column[] }>;

export type Witnessed = Readonly<{ relation: Relation; rows: readonly RowWitness[]; groups: readonly GroupWitness[] }>;

/** The same rows, with witnesses for the nearest scans and groups beneath them. */
export function withWitnesses(context: Context, relation: Relation): Witnessed {
  const constant = (value: number): Definition => context.define(literal(String(value), types.long));
  switch (relation.op) {
    case 'values':
      return { relation, rows: [], groups: [] };
    case 'scan': {
      const dataset = constant(relation.dataset);
      const rows = relation.order.map(({ column }) => ({ dataset: dataset.column, ordinal: column }));
      return { relation: compute(relation, [dataset]), rows, groups: [] };
    }
    case 'group':
    case 'pivot': {
      const present = constant(1);
      const groups = [{ of: relation, present: present.column, keys: keysOf(relation) }];
      return { relation: compute(relation, [present]), rows: [], groups };
    }
    case 'join': {
      const left = withWitnesses(context, relation.left);
      // These only filter, and take nothing from a partner.
      if (relation.kind === 'semi' || relation.kind === 'anti')
        return { ...left, relation: { ...relation, left: left.relation } };
      const right = withWitnesses(context, relation.right);
      return {
        relation: { ...relation, left: left.relation, right: right.relation },
        rows: [...left.rows, ...right.rows],
        groups: [...left.groups, ...right.groups],
      };
    }
    case 'union':
      return unitedWitnesses(context, relation);
    default: {
      const input = withWitnesses(context, relation.input);
      return { ...input, relation: { ...relation, input: input.relation } };
    }
  }
}

export function keysOf(relation: GroupWitness['of']): readonly Column[] {
  return relation.op === 'group' ? relation.keys.map(({ column }) => column) : relation.keys;
}

/** A union defines all its columns anew. Its branches share those that witness rows, so that 200 inputs need only two. */
function unitedWitnesses(context: Context, union: RelationOf<'union'>): Witnessed {
  const inputs = union.branches.map(({ input }) => withWitnesses(context, input));
  const branches = inputs.map(({ relation }, index) => ({
    input: relation,
    definitions: [...(union.branches[index]?.definitions ?? [])],
  }));
  const unite = (like: Column, columnIn: (input: Witnessed) => Column | undefined): Column => {
    const column = context.newColumn(like.type);
    inputs.forEach((input, index) => {
      const own = columnIn(input);
      branches[index]?.definitions.push({ column, value: own ? read(own) : literal(null, like.type) });
    });
    return column;
  };
  const [longest] = inputs.toSorted((a, b) => b.rows.length - a.rows.length);
  const rows = (longest?.rows ?? []).map(({ dataset, ordinal }, place) => ({
    dataset: unite(dataset, (input) => input.rows[place]?.dataset),
    ordinal: unite(ordinal, (input) => input.rows[place]?.ordinal),
  }));
  const groups = inputs.flatMap((own) => {
    const passed = (column: Column): Column => unite(column, (input) => (input === own ? column : undefined));
    return own.groups.map(({ of, present, keys }) => ({ of, present: passed(present), keys: keys.map(passed) }));
  });
  return { relation: { ...union, branches }, rows, groups };
}

export function witnessColumns({ rows, groups }: Witnessed): Column[] {
  return [
    ...rows.flatMap(({ dataset, ordinal }) => [dataset, ordinal]),
    ...groups.flatMap(({ present, keys }) => [present, ...keys]),
  ];
}
