import type { Span } from '../errors.ts';
import type { TimeUnit } from './functions/time-units.ts';

export type Name = Readonly<{ text: string; span: Span }>;

export type BinaryOperator =
  'OR' | 'AND' | '==' | '!=' | '<' | '<=' | '>' | '>=' | 'LIKE' | '||' | '+' | '-' | '*' | '/' | '%';
export type UnaryOperator = 'NOT' | '-' | 'IS NULL' | 'IS EMPTY';

export type Expression = Readonly<{ span: Span }> &
  Readonly<
    | { kind: 'string'; value: string }
    | { kind: 'number'; text: string }
    | { kind: 'boolean'; value: boolean }
    | { kind: 'null' }
    | { kind: 'column'; qualifier: Name | null; name: Name }
    /** `a.b` is a column, as `a` may be an alias. This is any later step, such as `a.b.c` or `get(a, 0).b`. */
    | { kind: 'field'; record: Expression; name: Name }
    | { kind: 'call'; name: Name; args: readonly Expression[] }
    | { kind: 'unary'; operator: UnaryOperator; operand: Expression }
    | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression }
    | { kind: 'in'; value: Expression; options: readonly Expression[] }
    | { kind: 'lambda'; parameters: readonly Name[]; body: Expression }
    | { kind: 'spread'; array: Expression }
    | { kind: 'case'; branches: readonly CaseBranch[]; otherwise: Expression | null }
  >;

export type CaseBranch = Readonly<{ when: Expression; result: Expression }>;

export type NamedExpression = Readonly<{ kind: 'expression'; expression: Expression; alias: Name | null }>;
/** Columns that are there already: one by name, all of them, or those whose properties meet a condition. */
export type ColumnChoice =
  | ExpressionOf<'column'>
  | Readonly<{ kind: 'star'; qualifier: Name | null; span: Span }>
  | Readonly<{ kind: 'by-property'; condition: Expression; span: Span }>;
export type SelectItem = NamedExpression | Exclude<ColumnChoice, { kind: 'column' }>;

export type PivotBranch = Readonly<{ values: readonly Expression[] | null; outputs: readonly NamedExpression[] }>;
export type Recoding = Readonly<{ from: string | null; to: string | null; span: Span }>;

export type TableSource = Readonly<{ span: Span }> &
  Readonly<{ kind: 'dataset'; name: Name } | { kind: 'metadata'; datasets: readonly Name[] }>;

export type SortItem = Readonly<{ expression: Expression; descending: boolean; nullsFirst: boolean }>;

/** `distance` is null for UNBOUNDED, and 0 for CURRENT ROW. */
export type FrameBound = Readonly<{ distance: string | null; timeUnit: TimeUnit | null; follows: boolean }>;
export type WindowFrame = Readonly<{ unit: 'rows' | 'range'; start: FrameBound; end: FrameBound; span: Span }>;

export type JoinKind = 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti';

export type StatementBody = Readonly<
  | { kind: 'select'; items: readonly SelectItem[] }
  | { kind: 'filter'; condition: Expression }
  | { kind: 'use'; source: TableSource }
  | { kind: 'join'; join: JoinKind; source: TableSource; alias: Name | null; condition: Expression }
  | { kind: 'group'; aggregates: readonly NamedExpression[]; keys: readonly NamedExpression[] }
  | { kind: 'order'; keys: readonly SortItem[] }
  | { kind: 'limit'; count: number }
  | { kind: 'sample'; size: number; isPercent: boolean; seed: number }
  | { kind: 'lookup'; source: TableSource; alias: Name | null; condition: Expression }
  | { kind: 'match'; source: TableSource; alias: Name | null; condition: Expression; closeness: readonly SortItem[] }
  | { kind: 'distinct'; keys: readonly SelectItem[] | null }
  | { kind: 'flatten'; columns: readonly ExpressionOf<'column'>[] }
  | { kind: 'union'; sources: readonly TableSource[] }
  | { kind: 'rows'; rows: readonly (readonly NamedExpression[])[] }
  | { kind: 'merge'; keys: readonly NamedExpression[] }
  | {
      kind: 'pivot';
      columns: readonly Expression[];
      branches: readonly PivotBranch[];
      keys: readonly NamedExpression[];
    }
  | {
      kind: 'pivot-for';
      aggregates: readonly NamedExpression[];
      subject: Expression;
      /** Null for those in the data. */
      values: readonly NamedExpression[] | null;
      keys: readonly NamedExpression[];
    }
  | {
      kind: 'unpivot-columns';
      columns: readonly ColumnChoice[];
      except: readonly ColumnChoice[];
      name: Name;
      value: Name;
    }
  | { kind: 'unpivot'; rows: readonly (readonly NamedExpression[])[] }
  | { kind: 'explode'; outer: boolean; item: NamedExpression }
  | {
      kind: 'window';
      items: readonly NamedExpression[];
      keys: readonly Expression[];
      order: readonly SortItem[];
      frame: WindowFrame | null;
    }
  | { kind: 'drop'; columns: readonly ColumnChoice[] }
  | { kind: 'rename'; pairs: readonly Readonly<{ from: ExpressionOf<'column'>; to: Name }>[] }
  | { kind: 'apply'; change: Expression; columns: readonly ColumnChoice[] }
  | { kind: 'split'; column: ExpressionOf<'column'>; separator: Name; names: readonly Name[] }
  | { kind: 'fill'; columns: readonly ColumnChoice[]; value: Expression }
  | { kind: 'fill-along'; columns: readonly ColumnChoice[]; upwards: boolean; keys: readonly Expression[] }
  | { kind: 'replace'; piece: Name; replacement: Name; columns: readonly ColumnChoice[] }
  | { kind: 'recode'; column: ExpressionOf<'column'>; pairs: readonly Recoding[] }
  | { kind: 'unlink' }
  | { kind: 'checkpoint' }
  | { kind: 'block'; statements: readonly Statement[] }
>;

export type Statement = StatementBody &
  Readonly<{
    span: Span;
    label: Name | null;
    /** The span of `pkmanagement.manual`, which leaves `tamr_id` as it is. */
    manualIds: Span | null;
  }>;
export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;
export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export function spanning(first: Span, last: Span): Span {
  return { from: first.from, to: last.to };
}
