import {
  columnsIn,
  type Definition,
  type Relation,
  type RelationOf,
  type ScanField,
  type Value,
} from '#shared/language/plan.ts';
import { sql, sqlList } from '#shared/sql.ts';
import { emitIn, readyFor, withDefinitions } from './emit-value.ts';
import { emitJoin } from './emit-join.ts';
import { emitValues } from './emit-values.ts';
import type { Engine } from './engine.ts';
import {
  cellName,
  idsIn,
  merge,
  partOver,
  POSITION,
  rowsOf,
  selectFrom,
  totalExtent,
  totalRows,
  unionAll,
  type Cell,
  type Part,
  type Use,
} from './part.ts';

export type EmitContext = Readonly<{
  /** At least one part, holding these fields under these column IDs. */
  scan(dataset: number, fields: ReadonlyMap<number, ScanField>, use: Use): Promise<Part[]>;
  /** Evaluates what is constant. */
  engine: Engine;
  signal: AbortSignal;
}>;

type Wanted = ReadonlySet<number>;

/** The relation as at least one part. Each has the wanted columns that the relation defines, and its order keys if they matter. */
export async function emitRelation(
  relation: Relation,
  columns: Iterable<number>,
  use: Use,
  context: EmitContext,
): Promise<Part[]> {
  const wanted = new Set(columns);
  if (use !== 'unordered') for (const { column } of relation.order) wanted.add(column.id);
  const parts = await emitStep(relation, wanted, use, context);
  return parts.map((part) => keeping(part, wanted));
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
      return (await emitRelation(input, alsoReading(wanted, [condition]), use, context)).map((unready) => {
        const part = readyFor(unready, [condition]);
        return { ...part, where: [...part.where, emitIn(part, condition).sql], rowCount: null };
      });
    }
    case 'join': {
      const needed = alsoReading(wanted, [relation.condition]);
      const left = await emitRelation(relation.left, needed, use, context);
      return emitJoin(
        relation,
        left,
        await emitRelation(relation.right, needed, 'unordered', context),
        use,
        context.engine,
        context.signal,
      );
    }
    case 'group':
      return [await emitGroup(relation, wanted, context)];
    case 'sort': {
      const parts = await emitRelation(relation.input, wanted, 'unordered', context);
      return use === 'unordered' ? parts : [merge(parts)];
    }
    case 'limit':
      return [await emitLimit(relation, wanted, context)];
  }
}

function alsoReading(wanted: Iterable<number>, values: readonly Value[]): Set<number> {
  return new Set([...wanted, ...values.flatMap(columnsIn).map((column) => column.id)]);
}

async function emitCompute(
  input: Relation,
  all: readonly Definition[],
  wanted: Wanted,
  use: Use,
  context: EmitContext,
): Promise<Part[]> {
  const needed = new Set(wanted);
  const definitions: Definition[] = [];
  for (const definition of all.toReversed()) {
    if (!needed.delete(definition.column.id)) continue;
    definitions.push(definition);
    for (const column of columnsIn(definition.value)) needed.add(column.id);
  }
  definitions.reverse();
  return (await emitRelation(input, needed, use, context)).map((part) => withDefinitions(part, definitions));
}

async function emitGroup(
  { input, keys, aggregates }: RelationOf<'group'>,
  wanted: Wanted,
  context: EmitContext,
): Promise<Part> {
  const outputs = [...keys, ...aggregates.filter(({ column }) => wanted.has(column.id))];
  const values = outputs.map(({ value }) => value);
  const part = merge(await emitRelation(input, alsoReading([], values), 'unordered', context));
  const selected = outputs.map(({ column, value }) => sql`${emitIn(part, value).sql} AS ${cellName(column.id)}`);
  const groupBy = keys.length === 0 ? sql`()` : sqlList(keys.map((_, index) => index + 1));
  const query = sql`${selectFrom(part, [...selected, sql`count(*)`])} GROUP BY ${groupBy}`;
  const ids = outputs.map(({ column }) => column.id);
  return partOver(query, ids, {
    sorted: keys.length === 0,
    rowCount: keys.length === 0 ? 1 : null,
    extent: part.extent,
  });
}

async function emitLimit(
  { input, count, order }: RelationOf<'limit'>,
  wanted: Wanted,
  context: EmitContext,
): Promise<Part> {
  const all = await emitRelation(input, wanted, 'preview', context);
  const parts = all.filter((_, index) => index === 0 || (totalRows(all.slice(0, index)) ?? 0) < count);
  const ids = idsIn(parts).filter((id) => wanted.has(id));
  const heads = parts.map((part) => rowsOf(part, ids, order, { offset: 0, limit: count }));
  const total = totalRows(parts);
  const query = sql`SELECT * FROM (${unionAll(heads)}) LIMIT ${count}`;
  return partOver(query, ids, {
    sorted: true,
    rowCount: total === null ? null : Math.min(total, count),
    extent: totalExtent(parts),
  });
}
