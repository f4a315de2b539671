import type { Span } from '../../errors.ts';
import { groupBy } from '../../group-by.ts';
import { isSystemAttribute } from '../hidden-columns.ts';
import { mergeSources, noSources, type Column, type Sources } from '../plan.ts';
import type { Expression, Statement } from '../syntax.ts';
import type { Context } from './context.ts';

/** A part of a checked script, with the columns that its constants meet. */
export type ConstantUse = Readonly<{
  /** 0 for the main script, and N for input script N. */
  script: number;
  span: Span;
  statement: Span;
  reads: readonly Column[];
  defines: readonly Column[];
  /** Those of both, and for new columns what decided the rows that they are made in. */
  sources: Sources;
  /** Later steps may name columns after its values. */
  namesColumns: boolean;
}>;

type Step = Context['steps'][number];
type Part = Pick<ConstantUse, 'span' | 'defines'>;

/** Each item of a SELECT, each test of a condition, and any other statement whole. */
export function constantUses({ steps, references, pivots }: Context): ConstantUse[] {
  const referencesIn = groupBy(references, ({ frame }) => frame);
  const uses = steps.flatMap((step) => {
    const { statement, frame, before } = step;
    const own = (referencesIn.get(frame) ?? []).filter(({ span }) => isWithin(span, statement.span));
    return partsOf(step).map(({ span, defines }): ConstantUse => {
      const reads = own.filter((one) => isWithin(one.span, span)).map(({ column }) => column);
      const floor = defines.length > 0 && before ? before.rowSources : noSources;
      const sources = mergeSources([floor, ...[...reads, ...defines].map((column) => column.sources)]);
      const namesColumns = statement.kind === 'pivot-for' || statement.kind === 'pivot';
      return { script: frame.number, span, statement: statement.span, reads, defines, sources, namesColumns };
    });
  });
  // A PIVOT that waits for its values is no step yet, and nor is what follows it.
  const waiting = pivots.map(({ frame, span, sources }): ConstantUse => {
    const from = steps.findLast((step) => step.frame === frame && step.statement.span.to <= span.from)?.statement.span
      .to;
    const rest = { from: from ?? 0, to: frame.source.length };
    return { script: frame.number, span: rest, statement: rest, reads: [], defines: [], sources, namesColumns: true };
  });
  return [...uses, ...waiting];
}

function isWithin(inner: Span, outer: Span): boolean {
  return outer.from <= inner.from && inner.to <= outer.to;
}

function partsOf({ statement, frame, before, after }: Step): Part[] {
  if (['block', 'use', 'union', 'limit', 'sample'].includes(statement.kind)) return [];
  if ('condition' in statement) {
    const closeness = statement.kind === 'match' ? statement.closeness.map(({ expression }) => expression) : [];
    return [...testsOf(statement.condition), ...closeness].map(({ span }) => ({ span, defines: [] }));
  }
  if (statement.kind === 'select') {
    return statement.items.flatMap((item) => {
      if (item.kind !== 'expression') return [];
      const { expression, alias } = item;
      const name = alias?.text ?? frame.source.slice(expression.span.from, expression.span.to).replace(/\s+/g, ' ');
      const column = expression.kind === 'column' ? undefined : after.columns.get(name);
      return column ? { span: expression.span, defines: [column] } : [];
    });
  }
  const earlier = new Set(Array.from(before?.columns.values() ?? [], ({ id }) => id));
  const defines = [...after.columns].filter(([name, { id }]) => !earlier.has(id) && !isSystemAttribute(name));
  return [{ span: statement.span, defines: defines.map(([, column]) => column) }];
}

function testsOf(condition: Expression): Expression[] {
  const isLogical = condition.kind === 'binary' && (condition.operator === 'AND' || condition.operator === 'OR');
  return isLogical ? [...testsOf(condition.left), ...testsOf(condition.right)] : [condition];
}

/** Their numbers are places, lengths and widths, which say nothing about a value. */
const SHAPING_FUNCTIONS = new Set(
  'left right substring round bin mask get array.slice lag lead ntile percentile'.split(' '),
);

/** Where those numbers start in a script, the numbers of a window's frame, and limits on the size of a group. */
export function shapeArguments({ steps }: Context, script: number): number[] {
  const within = (node: unknown): number[] => {
    if (typeof node !== 'object' || node === null) return [];
    const expression = node as Expression;
    const isShaping = expression.kind === 'call' && SHAPING_FUNCTIONS.has(expression.name.text.toLowerCase());
    const own = isShaping ? expression.args.slice(1).filter(({ kind }) => kind === 'number') : [];
    return [...own.map(({ span }) => span.from), ...Object.values(node).flatMap(within)];
  };
  const inFrame = (statement: Statement): number[] => {
    const { from = 0, to = 0 } = (statement.kind === 'window' ? statement.frame?.span : undefined) ?? {};
    return Array.from({ length: to - from }, (_, index) => from + index);
  };
  const own = steps.filter(({ frame }) => frame.number === script);
  const statements = new Set(own.map(({ statement }) => statement));
  return [...[...statements].flatMap((statement) => [...within(statement), ...inFrame(statement)]), ...sizeLimits(own)];
}

const COUNTING_FUNCTIONS = new Set(['count', 'count_distinct']);
const LIMITING_OPERATORS = new Set(['<', '<=', '>', '>=']);

/** As in `FILTER group_size >= 5`, where that is a count. Whoever gets an extract needs to know its k. */
function sizeLimits(steps: readonly Step[]): number[] {
  const counts = new Set(
    steps.flatMap(({ statement, after }) => {
      const items =
        statement.kind === 'window' ? statement.items : statement.kind === 'group' ? statement.aggregates : [];
      return items.flatMap(({ expression, alias }) => {
        const isCount = expression.kind === 'call' && COUNTING_FUNCTIONS.has(expression.name.text.toLowerCase());
        return isCount && alias ? (after.columns.get(alias.text)?.id ?? []) : [];
      });
    }),
  );
  return steps.flatMap(({ statement, before }) =>
    (statement.kind === 'filter' ? testsOf(statement.condition) : []).flatMap((test) => {
      if (test.kind !== 'binary' || !LIMITING_OPERATORS.has(test.operator)) return [];
      const { left, right } = test;
      const column = left.kind === 'column' && !left.qualifier ? before?.columns.get(left.name.text) : undefined;
      return column && counts.has(column.id) && right.kind === 'number' ? right.span.from : [];
    }),
  );
}
