import { columnsIn, type Definition, type Relation, type RelationOf, type Value } from '#shared/language/plan.ts';
import { sql } from '#shared/sql.ts';
import { emitIn, readyFor, withDefinitions } from './emit-value.ts';
import { emitJoin } from './emit-join.ts';
import { emitFilter } from './emit-filter.ts';
import { dependsOnOrder, emitGroup } from './emit-group.ts';
import { emitValues } from './emit-values.ts';
import { emitWindow, streams, windowReads } from './emit-window.ts';
import type { EmitContext } from './emit-context.ts';
import { emitDistinct } from './emit-distinct.ts';
import { emitMatch, matchReads } from './emit-match.ts';
import { emitPivot } from './emit-pivot.ts';
import {
  idsIn,
  extend,
  idsOf,
  unsorted,
  partOver,
  POSITION,
  selectFrom,
  type Cell,
  type Part,
  type Use,
} from '#main/engine/part.ts';
import { partsUpTo, rowsOf } from '#main/engine/row-order.ts';

type Wanted = ReadonlySet<number>;

/** The relation as at least one part. Each has the wanted columns that the relation defines, and its order keys if it has yet to be sorted. */
export async function emitRelation(
  relation: Relation,
  columns: Iterable<number>,
  use: Use,
  context: EmitContext,
): Promise<Part[]> {
  const wanted = new Set(columns);
  const kept = new Set(wanted);
  if (use !== 'unordered') for (const { column } of relation.order) kept.add(column.id);
  // A step that keeps its input's order passes on the keys that come, and asks for none itself.
  const keepsOrder = ['compute', 'filter', 'unnest'].includes(relation.op);
  return (await emitStep(relation, keepsOrder ? wanted : kept, use, context)).map((part) => keeping(part, kept));
}

function keeping(part: Part, wanted: Wanted): Part {
  const cells = new Map<number, Cell>();
  for (const [id, cell] of part.cells) if (id === POSITION || wanted.has(id)) cells.set(id, cell);
  return { ...part, cells };
}

async function emitStep(relation: Relation, wanted: Wanted, use: Use, context: EmitContext): Promise<Part[]> {
  switch (relation.op) {
    case 'scan':
      return context.scan(relation.dataset, new Map([...relation.fields].filter(([id]) => wanted.has(id))), use);
    case 'values':
      return [emitValues(relation)];
    case 'compute':
      return emitCompute(relation.input, relation.definitions, wanted, use, context);
    case 'unnest':
      return emitUnnest(relation, wanted, use, context);
    case 'window': {
      const { input } = relation;
      const definitions = relation.definitions.filter(({ column }) => wanted.has(column.id));
      if (definitions.length === 0) return emitRelation(input, wanted, use, context);
      const inOrder = use !== 'unordered' || streams(relation, definitions);
      const order = inOrder || dependsOnOrder(definitions) ? input.order.map(({ column }) => column) : [];
      const needed = [...wanted, ...idsOf([...windowReads(relation, definitions), ...order])];
      const parts = await emitRelation(input, needed, inOrder ? 'ordered' : 'unordered', context);
      return [emitWindow(relation, definitions, parts, inOrder, context.engine.settings)];
    }
    case 'union': {
      // A branch may hold columns that are also read beside the union, as when a label is joined with itself.
      const own = new Set(
        relation.branches[0]?.definitions.map(({ column }) => column.id).filter((id) => wanted.has(id)),
      );
      const branches = relation.branches.map(({ input, definitions }) =>
        emitCompute(input, definitions, own, use, context),
      );
      return (await Promise.all(branches)).flat().map((part) => keeping(part, own));
    }
    case 'filter': {
      const { input, condition } = relation;
      const parts = await emitRelation(input, alsoReading(wanted, [condition]), use, context);
      return emitFilter(condition, parts, context.engine, context.signal);
    }
    case 'distinct': {
      const needed = [...wanted, ...idsOf([...relation.keys, ...relation.order.map(({ column }) => column)])];
      return [emitDistinct(relation, await emitRelation(relation.input, needed, 'unordered', context))];
    }
    case 'pivot': {
      const cells = relation.cells.filter(({ column }) => wanted.has(column.id));
      const needed = idsOf([...relation.keys, relation.subject, ...cells.map(({ from }) => from)]);
      return [emitPivot(relation, cells, await emitRelation(relation.input, needed, 'unordered', context))];
    }
    case 'join': {
      if (relation.closeness) {
        const needed = [...wanted, ...idsOf([...matchReads(relation), ...relation.order.map(({ column }) => column)])];
        const sideOf = (side: Relation): Promise<Part[]> => emitRelation(side, needed, 'unordered', context);
        return [await emitMatch(relation, await sideOf(relation.left), await sideOf(relation.right), context)];
      }
      const needed = alsoReading(wanted, [relation.condition]);
      // Only a join with properties leaves each part to itself.
      const joinUse = use === 'incremental' ? 'ordered' : use;
      const left = await emitRelation(relation.left, needed, relation.right.op === 'values' ? use : joinUse, context);
      return emitJoin(
        relation,
        left,
        await emitRelation(relation.right, needed, 'unordered', context),
        joinUse,
        context.engine,
        context.signal,
      );
    }
    case 'group': {
      const { input, keys } = relation;
      const aggregates = relation.aggregates.filter(({ column }) => wanted.has(column.id));
      const order = dependsOnOrder(aggregates) ? input.order.map(({ column }) => column.id) : [];
      const needed = alsoReading(
        order,
        [...keys, ...aggregates].map(({ value }) => value),
      );
      return [
        emitGroup(
          relation,
          aggregates,
          await emitRelation(input, needed, 'unordered', context),
          context.inlinedLengths,
        ),
      ];
    }
    case 'sort': {
      const parts = await emitRelation(relation.input, wanted, 'unordered', context);
      return use === 'unordered' ? parts : [unsorted(parts)];
    }
    case 'limit':
      return emitLimit(relation, wanted, context);
  }
}

function alsoReading(wanted: Iterable<number>, values: readonly Value[]): Set<number> {
  return new Set([...wanted, ...values.flatMap(columnsIn).map((column) => column.id)]);
}

/** Takes in the computing steps that come just before it. */
async function emitCompute(
  first: Relation,
  all: readonly Definition[],
  wanted: Wanted,
  use: Use,
  context: EmitContext,
): Promise<Part[]> {
  const needed = new Set(wanted);
  const definitions: Definition[] = [];
  const take = (step: readonly Definition[]): void => {
    for (const definition of step.toReversed()) {
      if (!needed.delete(definition.column.id)) continue;
      definitions.push(definition);
      for (const column of columnsIn(definition.value)) needed.add(column.id);
    }
  };
  take(all);
  let input = first;
  for (; input.op === 'compute'; input = input.input) take(input.definitions);
  definitions.reverse();
  return (await emitRelation(input, needed, use, context)).map((part) =>
    withDefinitions(part, definitions, context.inlinedLengths),
  );
}

async function emitUnnest(
  { input, arrays }: RelationOf<'unnest'>,
  wanted: Wanted,
  use: Use,
  context: EmitContext,
): Promise<Part[]> {
  const used = arrays.filter(({ column }) => wanted.has(column.id));
  const places = arrays.slice(-1);
  const parts = await emitRelation(
    input,
    alsoReading(
      wanted,
      [...used, ...places].map(({ value }) => value),
    ),
    use,
    context,
  );
  // The last array numbers the places. One array is needed to make the rows, even if none is read.
  const needsPlaces = used.length === 0 || (use !== 'unordered' && parts.some((part) => !part.sorted));
  const definitions = [...new Set(needsPlaces ? [...used, ...places] : used)];
  const values = definitions.map(({ value }) => value);
  return parts.map((unready) => {
    const part = readyFor(unready, values);
    return {
      ...extend(
        part,
        definitions.map(({ column, value }) => [column.id, sql`unnest(${emitIn(part, value).sql})`]),
      ),
      rowCount: null,
    };
  });
}

/** The first rows of each part in turn, until there are enough. */
async function emitLimit(
  { input, count, order }: RelationOf<'limit'>,
  wanted: Wanted,
  context: EmitContext,
): Promise<Part[]> {
  const all = await emitRelation(input, wanted, 'preview', context);
  const ids = idsIn(all).filter((id) => wanted.has(id));
  const parts = partsUpTo(all, { offset: 0, limit: count });
  const heads: Part[] = [];
  let limit = count;
  for (const part of parts) {
    const counting = sql`SELECT count(*) FROM (${selectFrom(part, [])} LIMIT ${limit})`;
    const found = part.rowCount ?? (part === parts.at(-1) ? null : await context.engine.count(counting, context));
    const rowCount = found === null ? null : Math.min(found, limit);
    const rows = rowsOf(part, ids, order, { offset: 0, limit });
    if (rowCount !== 0 || heads.length === 0)
      heads.push(partOver(rows, ids, { sorted: true, rowCount, extent: part.extent }));
    limit -= rowCount ?? 0;
    if (limit === 0) break;
  }
  return heads;
}
