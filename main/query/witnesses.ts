import { types } from '#shared/data-type.ts';
import type { Context } from '#shared/language/check/context.ts';
import { implementationOf } from '#shared/language/functions/index.ts';
import {
  ascending,
  binary,
  type Value,
  compute,
  literal,
  read,
  type Column,
  type Definition,
  type Relation,
  type RelationOf,
  type Operation,
} from '#shared/language/plan.ts';
import { sql } from '#shared/sql.ts';

// A witness is a set of columns that says which row of an earlier relation a row was made from.

/** A row of a dataset. Both are null where the row had no partner there. */
type RowWitness = Readonly<{ dataset: Column; ordinal: Column }>;

/** The rows that a window function reads from, numbered by `position` so that each frame is one stretch of them. */
export type Frames = Readonly<{ op: 'frames'; rows: Relation; position: Column; definition: Definition }>;

/**
 * A group, or a frame, whose keys are its first and last position. Keys may be null, so `present` tells whether there
 * was one.
 */
type GroupWitness = Readonly<{
  of: RelationOf<'group' | 'pivot'> | Frames;
  present: Column;
  keys: readonly Column[];
}>;

export type Witnessed = Readonly<{ relation: Relation; rows: readonly RowWitness[]; groups: readonly GroupWitness[] }>;

/** A script's context, and the IDs of the columns that the traced value was computed from. */
type Tracing = Readonly<{ context: Context; columns: ReadonlySet<number> }>;

/** The same rows, with witnesses for the nearest scans and groups beneath them, and for the frames on the way. */
export function withWitnesses(tracing: Tracing, relation: Relation): Witnessed {
  const { context } = tracing;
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
      const left = withWitnesses(tracing, relation.left);
      // These only filter, and take nothing from a partner.
      if (relation.kind === 'semi' || relation.kind === 'anti')
        return { ...left, relation: { ...relation, left: left.relation } };
      const right = withWitnesses(tracing, relation.right);
      return {
        relation: { ...relation, left: left.relation, right: right.relation },
        rows: [...left.rows, ...right.rows],
        groups: [...left.groups, ...right.groups],
      };
    }
    case 'union':
      return unitedWitnesses(tracing, relation);
    case 'window':
      return windowWitnesses(tracing, relation, constant(1));
    default: {
      const input = withWitnesses(tracing, relation.input);
      return { ...input, relation: { ...relation, input: input.relation } };
    }
  }
}

function windowWitnesses(tracing: Tracing, window: RelationOf<'window'>, present: Definition): Witnessed {
  const { context, columns } = tracing;
  const input = withWitnesses(tracing, window.input);
  const number = context.define({
    kind: 'call',
    operation: implementationOf('row_number'),
    args: [],
    type: types.long,
  });
  const within = [...window.keys.map(ascending), ...window.within];
  const numbered = (rows: Relation): Relation => ({
    ...window,
    input: rows,
    keys: [],
    within,
    frame: null,
    definitions: [number],
  });
  const definitions = [...window.definitions];
  const frames = window.definitions.flatMap((definition): GroupWitness[] => {
    const ends = columns.has(definition.column.id) ? endsOf(definition.value, read(number.column)) : [];
    if (ends.length === 0) return [];
    const of = { op: 'frames', rows: numbered(window.input), position: number.column, definition } as const;
    return [{ of, present: present.column, keys: ends.map((end) => context.columnOf(end, definitions)) }];
  });
  const relation = compute({ ...window, input: numbered(input.relation), definitions }, [present]);
  return { ...input, relation, groups: [...input.groups, ...frames] };
}

/** The positions of the first and last row that a window function reads, or none if it gives only its own row's place. */
function endsOf(value: Value, position: Value): Value[] {
  if (value.kind !== 'call') return [];
  const { operation, args } = value;
  const over = (how: Operation, ...given: Value[]): Value => ({
    kind: 'call',
    operation: { ...how, ordered: true },
    args: given,
    type: types.long,
  });
  if (operation.takesFrom === undefined)
    return [over(implementationOf('min'), position), over(implementationOf('max'), position)];
  const [taken, ...settings] = args;
  if (operation.takesFrom === 'own row' || taken === undefined) return [];
  const ifFilled = binary(taken, position, types.long, (own, at) => sql`CASE WHEN ${own} IS NOT NULL THEN ${at} END`);
  const only = over(operation, operation.takesFrom === 'neighbour' ? position : ifFilled, ...settings);
  return [only, only];
}

export function keysOf(relation: RelationOf<'group' | 'pivot'>): readonly Column[] {
  return relation.op === 'group' ? relation.keys.map(({ column }) => column) : relation.keys;
}

/** A union defines all its columns anew. Its branches share those that witness rows, so that 200 inputs need only two. */
function unitedWitnesses(tracing: Tracing, union: RelationOf<'union'>): Witnessed {
  const inputs = union.branches.map(({ input }) => withWitnesses(tracing, input));
  const branches = inputs.map(({ relation }, index) => ({
    input: relation,
    definitions: [...(union.branches[index]?.definitions ?? [])],
  }));
  const unite = (like: Column, columnIn: (input: Witnessed) => Column | undefined): Column => {
    const column = tracing.context.newColumn(like.type);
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
